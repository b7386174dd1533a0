import { evidence, rule } from "../language/rules.ts";
import { carried, type StepDeclaration, submission, to } from "../language/steps.ts";
import { before, notAfter, now, record, retained } from "../language/terms.ts";
import { yesIsCurrent } from "./repeated-rules.ts";

const fields = { artifact: carried("artifact") };
const submitted = submission(fields);

const rules = [
  ...evidence("qualify", "artifact", "artifact_mismatch"),
  ...yesIsCurrent("qualify"),
  rule("qualify.artifactNotExpired", {
    statement: "The Artifact MUST NOT have expired.",
    holds: before(now, retained.artifact.expiresAt),
    refusal: "artifact_expired",
    attack: "expiry",
  }),
  // The window's end needs no rule of its own: no yes outlasts it.
  rule("qualify.windowStart", {
    statement: "The issue window MUST have opened.",
    holds: notAfter(retained.prospective.windowStart, now),
    refusal: "not_yet_valid",
    attack: "expiry",
  }),
];

const eligibility = record("Eligibility", { artifact: submitted.artifact.value, qualifiedAt: now });

export const qualify: StepDeclaration<typeof fields> = {
  number: 8,
  summary: "The Host checks that the Artifact is valid now, and that the issue window is open.",
  fields,
  transitions: [to("eligible", { guard: "artifactHoldsInWindow", rules, retain: { eligibility } })],
};
