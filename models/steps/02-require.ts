import { evidence, rule } from "../language/rules.ts";
import { carried, type StepDeclaration, submission, to } from "../language/steps.ts";
import { record, same } from "../language/terms.ts";

const fields = { decision: carried("decision") };
const submitted = submission(fields);

const rules = [
  ...evidence("require", "decision", "decision_mismatch"),
  rule("require.verdict", {
    statement: "The decision's verdict MUST be `confirm`.",
    holds: same(submitted.decision.value.verdict, "confirm"),
    refusal: "wrong_verdict",
    attack: "reordering",
  }),
];

const requirement = record("Requirement", { decision: submitted.decision.value });

export const require: StepDeclaration<typeof fields> = {
  number: 2,
  summary: "The Host records that this call needs a person's yes.",
  fields,
  transitions: [to("required", { guard: "isOwnDecisionToConfirm", rules, retain: { requirement } })],
};
