/** Substitution: genuine evidence of another call, or another person's answer, is put in the place of the right one. */
import fc from "fast-check";
import { others } from "../../../models/fixtures.ts";
import type { Run } from "../../../models/run.ts";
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

export const substitution: NamedAttack = {
  name: "substitution",
  summary: "Evidence from another call, or an answer from another person, must not run the call.",
  honestYeses: 0,
  onLifecycle: fc.oneof(swappedEvidence, impostor),
};
