/** spec/invariants.md: each promise, how it is shown, its clauses, and the history that they are judged against. */
import type { Occasion } from "../../../models/history.ts";
import type { Invariant } from "../../../models/invariants.ts";
import type { Condition } from "../../../models/language/terms.ts";
import type { Model } from "../../../models/model.ts";
import type { ListedCase } from "../../conformance/selection.ts";
import { blocks, code, codeBlock, codes, type GeneratedPage, list, page, table } from "../markdown.ts";
import { conditionText, conjuncts, termText } from "../notation.ts";
import type { Purposes } from "../purpose.ts";
import { invariantHeading, invariantLink } from "./links.ts";

/** The page of invariants. With `cases`, each invariant also lists those that test it. */
export function invariantsPage(model: Model, purposes: Purposes, cases: readonly ListedCase[] = []): GeneratedPage {
  const history = model.observations.map(({ fact, ...occasion }) => [
    occasionText(occasion),
    `${fact.op === "record" ? model.shapes[fact.kind]?.summary : ""}<br>${code(termText(fact))}`,
  ]);
  return page(
    "spec/invariants.md",
    "Invariants",
    "What the protocol promises, whatever the attacker does. An implementation MUST keep every one. This page is normative, but for the notes on how each is shown; [Verification](../docs/verification.md) gives their limits.",
    table(
      ["Invariant", "Promise"],
      model.invariants.map((invariant) => [invariantLink(invariant), invariant.statement]),
    ),
    "An invariant is made of clauses, each judged whenever one of its steps is accepted. A clause is written in [the notation of the rules](lifecycle.md#notation), and may also ask what `happened`: see [History](#history). Every line of a clause must hold.",
    model.invariants.map((invariant) =>
      blocks(
        `## ${invariantHeading(invariant)}`,
        `> ${invariant.statement}`,
        howShown(invariant, purposes),
        clauses(invariant),
        testedBy(invariant, cases),
      ),
    ),
    "## History",
    "History records what really happened in a run. No rule can read it and no implementation keeps it. The invariants are judged against it, so that they do not depend on the rules that they check. A step's facts enter it after that step's clauses are judged.",
    table(["When this is accepted", "This fact enters history"], history),
  );
}

function howShown({ id, clauses, progress }: Invariant, purposes: Purposes): string {
  if (clauses.length === 0 && !progress) {
    return "The model gives the attacker all evidence, so it has no clause for this. It is tested on a gate, from outside, by [the `gate` profile](gate-profile.md).";
  }
  const needed = [...purposes].filter(([, { removals }]) => removals.some(({ invariant }) => invariant === id));
  return list([
    "**Shown by** `countersign check` in bounded worlds, and by `countersign prove` for any number of calls.",
    needed.length > 0
      ? `**Broken by removing** any one of ${codes(needed.map(([rule]) => rule))}.`
      : "No removal of rules was found to break it. It rests on the shape of the chart.",
  ]);
}

function clauses({ clauses, progress }: Invariant): string {
  const lines = (condition: Condition): string =>
    codeBlock("condition", conjuncts(condition).map(conditionText).join("\n"));
  return blocks(
    clauses.flatMap((clause) => [
      `**${clause.name}**, on ${occasionText(clause)}: ${clause.statement}`,
      ...(clause.forEach ? [`For \`each\` in ${code(termText(clause.forEach))}:`] : []),
      lines(clause.holds),
    ]),
    progress && [
      `**${progress.name}**: ${progress.statement} This must hold in every state where:`,
      lines(progress.premise),
    ],
  );
}

function testedBy({ number }: Invariant, cases: readonly ListedCase[]): string | false {
  const ids = cases.filter(({ invariant }) => invariant === number).map(({ id }) => code(id));
  return (
    ids.length > 0 &&
    blocks(`<details><summary>Conformance cases that test it: ${ids.length}</summary>`, list(ids), "</details>")
  );
}

function occasionText({ on, into }: Occasion): string {
  return into ? `${codes(on)} into ${codes(into)}` : codes(on);
}
