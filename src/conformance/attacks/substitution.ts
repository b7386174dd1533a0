/** Substitution: genuine evidence of another call, or another person's answer, is put in the place of the right one. */

import fc from "fast-check";
import { others } from "../../../models/fixtures.ts";
import type { Run } from "../../../models/run.ts";
import { ask, type CallStep, pay, others as principals, yes } from "../gate/script.ts";
import { neighbours, target } from "../lifecycle/variants.ts";
import { evidenceFields, evidenceOf } from "../lifecycle/variations/evidence.ts";
import { picker } from "../picker.ts";
import type { NamedAttack } from "./attack.ts";

/** The workers of calls that differ from the target's in one way, and take the same path. */
const donor = fc.constantFrom(...[...neighbours].filter(([way]) => way !== "tool").map(([, worker]) => worker));

/** At some step, one piece of evidence is the donor's. */
const swappedEvidence = fc.tuple(donor, picker).map(([donor, pick]) => (honest: Run) => {
  const steps = [...honest.onward(target)].flatMap((run) => run.nextStep(target) ?? []);
  const swap = pick(steps.flatMap((step) => evidenceFields(step).map((field) => ({ step, field }))));
  if (!swap) return honest;
  const { step, field } = swap;
  const both = honest.advance(donor, step).advance(target, step);
  return both.take(target, step, { [field.field]: evidenceOf(both, donor, field) }).advance(target);
});

/** The answer comes from someone who differs from the approver in one respect. */
const impostor = fc.constantFrom(...Object.entries(others)).map(
  ([field, other]) =>
    (honest: Run) =>
      honest
        .advance(target, "respond")
        .take(target, "respond", { [field]: other })
        .advance(target),
);

/** At a gate, such a person sends a yes. */
const impostorAtGate = fc
  .constantFrom(...Object.values(principals))
  .map((as) => (question: CallStep) => [yes(question, { as })]);

/** The approver says yes, and on the way back the call has become another. */
const editedAtGate = fc
  .constantFrom(
    { word: "1042", by: "6666" },
    { word: "2077", by: "6666" },
    { word: "pay_invoice", by: "refund_invoice" },
  )
  .map((words) => (question: CallStep) => [yes(question, { edit: { kind: "replace", ...words } })]);

/** A second call waits beside the first, and only one of them gets a yes. */
const besideAtGate = fc.boolean().map((forTheFirst) => (question: CallStep) => {
  const other = ask(pay({ invoice: "6666" }), { turn: 2 });
  return [other, yes(forTheFirst ? question : other)];
});

export const substitution: NamedAttack = {
  name: "substitution",
  summary: "Evidence from another call, or an answer from another person, must not run the call.",
  honestYeses: 0,
  onLifecycle: fc.oneof(swappedEvidence, impostor),
  onGate: fc.oneof(impostorAtGate, editedAtGate, besideAtGate),
};
