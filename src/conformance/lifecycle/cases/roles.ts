/** Each person who has a part in a call, and each who has none, with each of the other fields of an identity wrong. */
import { others } from "../../../../models/fixtures.ts";
import type { Run, TimedStep } from "../../../../models/run.ts";
import type { Case } from "../../case.ts";
import type { StepProfile } from "../conditions.ts";
import { probed, stepsOpenTo } from "../probing.ts";
import { conversationsOf, familyCase } from "../sweep.ts";
import { people } from "../variations/kinds.ts";
import { type PlannedStep, withField } from "../variations/variation.ts";

const { subject: _, ...elsewhere } = others;

function inEveryRole(attempt: PlannedStep): TimedStep[] {
  const { move } = attempt;
  if (!("subject" in move.submitted)) return [];
  const answers = move.step === "respond" ? [move, withField(move, "response", "negative")] : [move];
  const wrong = Object.entries(elsewhere).filter(([field]) => field in move.submitted);
  const roles = people(attempt);
  const from = (subjects: readonly string[]): TimedStep[] =>
    [...new Set(subjects)].flatMap((subject) => answers.map((answer) => withField(answer, "subject", subject)));
  // An outsider, whose role comes last, is refused whatever else is wrong.
  const insiders = from(roles.slice(0, -1).flat());
  return [
    ...from(roles.flat()),
    ...insiders.flatMap((theirs) => wrong.map(([field, value]) => withField(theirs, field, value))),
  ];
}

/** The case in which everyone tries to see, answer and withdraw some calls, at the first chance, the last, and each answer. */
export function roleCase(starts: () => readonly Run[], profile: StepProfile): Case {
  const probes = (next: PlannedStep): TimedStep[] =>
    (["require", "respond", "consume"].includes(next.move.step) ? stepsOpenTo(next) : [next]).flatMap(inEveryRole);
  return familyCase(
    "substitution",
    "combined/every-role",
    "The caller, each approver and an outsider must each have just their own rights, and their namesakes in another tenant none.",
    conversationsOf(() => starts().map((start) => probed(start, { probes })), profile),
  );
}
