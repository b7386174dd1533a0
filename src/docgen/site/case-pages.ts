/** A page for each conformance case, and an index for each profile. */
import type { Model } from "../../../models/model.ts";
import { groupBy } from "../../conformance/group-by.ts";
import type { ListedCase } from "../../conformance/selection.ts";
import { blocks, code, codeBlock, codes, list, page, prose, table } from "../markdown.ts";
import { invariantLink } from "../spec/links.ts";
import { entryOf, type PageTree } from "./contents.ts";

/** The path of a case's page. */
export function casePath(id: string): string {
  return `cases/${id.replaceAll("/", ".")}.md`;
}

/** Cases, with what each tries. */
export function caseTable(cases: readonly ListedCase[]): string {
  return table(
    ["Case", "What is tried"],
    cases.map(({ id, summary }) => [code(id), prose(summary)]),
  );
}

/** The index of cases, with their pages by profile. */
export function casePages(model: Model, cases: readonly ListedCase[]): PageTree {
  const profiles = [...groupBy(cases, ({ profile }) => profile)].map(([name, own]) => {
    return { name, own, kinds: groupBy(own, ({ attack }) => attack) };
  });
  const index = page(
    "cases/README.md",
    "Conformance cases",
    `${code("countersign conform")} runs these ${cases.length} cases against an implementation. Each attack differs from an honest run in one way, and that honest run must succeed.`,
    table(
      ["Profile", "Cases", "Kinds"],
      profiles.map(({ name, own, kinds }) => [`[${name}](${name}.md)`, `${own.length}`, [...kinds.keys()].join(", ")]),
    ),
  );
  const children = profiles.map(({ name, own, kinds }) => {
    const sections = [...kinds].map(([kind, ofKind]) => blocks(`## ${kind}`, caseTable(ofKind)));
    return {
      title: name,
      page: page(`cases/${name}.md`, `The ${name} cases`, sections),
      unlisted: own.map((each) => casePage(model, each)),
    };
  });
  return { ...entryOf(index), children };
}

function casePage(
  model: Model,
  { id, summary, level, rules, invariant: number, trace, explorer }: ListedCase,
): PageTree {
  const invariant = model.invariants.find((each) => each.number === number);
  const facts = [
    `**Level** ${level}`,
    ...(rules.length > 0 ? [`**Rules** ${codes(rules)}`] : []),
    ...(invariant ? [`**Invariant** ${invariantLink(invariant, "../spec/")}`] : []),
  ];
  const heading = id.replaceAll("/", " / ");
  return {
    title: id,
    page: page(
      casePath(id),
      heading,
      `> ${prose(summary)}`,
      list(facts),
      trace &&
        blocks(
          "## What a conforming implementation does",
          table(
            ["#", "Move", "What comes of it"],
            trace().map(({ op, detail, outcome }, index) => [
              `${index + 1}`,
              `${code(op)} ${prose(detail)}`,
              prose(outcome),
            ]),
          ),
        ),
      explorer && `[Step through it in the explorer](../explorer.html${explorer()}&move=refused)`,
      "## Run it",
      codeBlock("text", `countersign conform --filter ${id} -- ./your-adapter`),
    ),
  };
}
