/** A page for each rule: what it demands, how it refuses, the attack that its removal allows, and its cases. */
import { attacks, order, type Rule } from "../../../models/language/rules.ts";
import type { Model } from "../../../models/model.ts";
import type { ListedCase } from "../../conformance/selection.ts";
import { refusals } from "../../protocol/refusals.ts";
import { classes, classText } from "../../verify/purposes/purposes.ts";
import { brokenPromise, invariantNamed, stallRows } from "../../verify/trace/attack.ts";
import { workersInWords } from "../../verify/trace/narrate.ts";
import { type Block, blocks, code, codeBlock, list, page, prose, table } from "../markdown.ts";
import { conditionText } from "../notation.ts";
import { outline, type StepOutline } from "../outline.ts";
import type { Purposes, Removal } from "../purpose.ts";
import { invariantLink, stepLink } from "../spec/links.ts";
import { stories, tell } from "../stories/stories.ts";
import { exampleRun } from "../stories/world.ts";
import { explorerLink, traceTable } from "../trace.ts";
import { caseTable } from "./case-pages.ts";
import { entryOf, type PageTree } from "./contents.ts";

const spec = "../spec/";

/** The index of rules, with their pages by step. */
export function rulePages(model: Model, purposes: Purposes, cases: readonly ListedCase[]): PageTree {
  const steps = outline(model).filter(({ rules }) => rules.length > 0);
  const count = (name: string): number =>
    model.rules.filter(({ id }) => (purposes.get(id)?.class ?? "unclassed") === name).length;
  const legend = Object.entries(classes).map(([name, [label, meaning]]) => [label, `${count(name)}`, meaning]);
  const index = page(
    "rules/README.md",
    "Rules",
    `There are ${model.rules.length} rules. To class one, the search takes it away and looks for what then goes wrong. A rule's page shows the shortest attack that was found on each invariant that it guards. The rule ${code(order.id)} is the shape of the chart itself.`,
    table(
      ["Class", "Rules", "Meaning"],
      legend.filter(([, rules]) => rules !== "0"),
    ),
    steps.map(({ title, rules }) =>
      blocks(
        `## ${title}`,
        table(
          ["Rule", "Requirement", "Class"],
          rules.map(({ id, statement }) => [code(id), statement, classText(purposes.get(id))]),
        ),
      ),
    ),
  );
  const pageOf = (rule: Omit<Rule, "holds">, ...body: Block[]): PageTree =>
    entryOf(
      page(
        `rules/${rule.id}.md`,
        rule.id,
        `> ${rule.statement}`,
        ...body,
        "## Conformance cases",
        caseTable(cases.filter(({ rules }) => rules.includes(rule.id))) || "No case names this rule.",
      ),
    );
  const children = steps.map((step) => ({
    title: step.title,
    children: step.rules.map((rule) => pageOf(rule, ...ruleBody(model, purposes, step, rule))),
  }));
  const skipped = tell(model, stories.skip);
  const ordering = pageOf(
    order,
    list(refusalFacts(order)),
    `No guard holds this rule, so it cannot be switched off: it is [the statechart](${spec}lifecycle.md) itself.`,
    traceTable(skipped),
    explorerLink("Step through it in the explorer", skipped),
  );
  return { ...entryOf(index), children: [ordering, ...children] };
}

function refusalFacts({ refusal, attack }: Omit<Rule, "holds">): string[] {
  return [
    `**Refuses with** ${code(refusal)}.  ${refusals[refusal]}`,
    `**Stands against** ${attack}.  ${attacks[attack]}`,
  ];
}

function ruleBody(model: Model, purposes: Purposes, step: StepOutline, rule: Rule): Block[] {
  const purpose = purposes.get(rule.id);
  // An attack on an earlier invariant says more about a rule than a shorter one on a later.
  const [main, ...others] = model.invariants.flatMap(
    ({ id }) => purpose?.removals.filter(({ invariant }) => invariant === id) ?? [],
  );
  const shadow = purpose?.shadowed && "It is *shadowed*: no move can break it without breaking another rule too.";
  return [
    codeBlock("condition", conditionText(rule.holds)),
    list([
      `**Checked at** ${stepLink(step, spec)}.  ${step.summary}`,
      ...refusalFacts(rule),
      `**Class** ${classes[purpose?.class ?? "unclassed"].join(". ")}`,
    ]),
    shadow,
    purpose?.reason,
    "## Without it",
    main
      ? removalSection(model, main)
      : `No attack is on record. ${explorerLink("Switch it off in the explorer", exampleRun(model, [rule.id]))}, and search for one.`,
    ...others.map((removal) => blocks(`### ${headingOf(model, removal)}`, removalSection(model, removal))),
  ];
}

function headingOf(model: Model, { invariant }: Removal): string {
  return `Another attack, on “${invariantNamed(model, invariant).title}”`;
}

function removalSection(model: Model, removal: Removal): string {
  const { invariant, run } = removal;
  const [stuck] = stallRows(run, removal);
  return blocks(
    `These moves break ${invariantLink(invariantNamed(model, invariant), spec)}. They make this false: *${brokenPromise(model, removal)}*`,
    traceTable(run, invariant),
    stuck && `After that, ${prose(stuck.detail)}${stuck.outcome && `: it is ${stuck.outcome}`}.`,
    list(workersInWords(run.world, run.moves).map((line) => `Worker${/^\w+,/.test(line) ? "s" : ""} ${prose(line)}`)),
    explorerLink("Step through it in the explorer", run),
  );
}
