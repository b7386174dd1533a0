import { evidence, rule } from "../language/rules.ts";
import { carried, field, type StepDeclaration, submission, to } from "../language/steps.ts";
import { record, unclaimed } from "../language/terms.ts";
import { authorizationIsCurrent, isSatisfied, snapshotsAreCurrent } from "./repeated-rules.ts";

const fields = {
  reference: carried("reference"),
  escalation: field("name", "The extensions' verdict, asked for again", "allow"),
};
const submitted = submission(fields);

const rules = [
  ...evidence("consume", "reference", "reference_mismatch"),
  ...authorizationIsCurrent("consume"),
  ...snapshotsAreCurrent("consume"),
  rule("consume.escalation", {
    statement: "The extensions MUST NOT deny the call, nor demand a confirmation that was never given.",
    holds: isSatisfied(submitted.escalation),
    refusal: "escalated",
    attack: "staleness",
  }),
  rule("consume.unclaimed", {
    statement: "The call MUST NOT have been consumed, or have ended in any other way.",
    holds: unclaimed("end"),
    refusal: "already_ended",
    attack: "replay",
  }),
];

const permit = record("Permit", { reference: submitted.reference.value });

export const consume: StepDeclaration<typeof fields> = {
  number: 12,
  summary:
    "The Host atomically claims the call's `end` slot, which can be filled only once. Only the worker that wins may execute.",
  fields,
  transitions: [
    to("consumed", { guard: "isCurrentAndUnclaimed", rules, retain: { permit }, claim: { end: "consumed" } }),
  ],
};
