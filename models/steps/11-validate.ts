import { evidence, rule } from "../language/rules.ts";
import { carried, field, type StepDeclaration, submission, to } from "../language/steps.ts";
import { record, retained, same } from "../language/terms.ts";
import { authorizationIsCurrent } from "./repeated-rules.ts";

const fields = {
  authorization: carried("authorization"),
  consumptionBinding: carried("consumptionBinding"),
  scope: field("Scope", "The scope that the executor will use", retained.decision.scope),
};
const submitted = submission(fields);

const rules = [
  ...evidence("validate", "authorization", "authorization_mismatch"),
  ...evidence("validate", "consumptionBinding", "consumption_binding_mismatch"),
  rule("validate.scope", {
    statement: "The scope MUST be exactly the one that was decided: no wider, and no narrower.",
    holds: same(submitted.scope, retained.decision.scope),
    refusal: "scope_mismatch",
    attack: "substitution",
  }),
  ...authorizationIsCurrent("validate"),
];

const reference = record("Reference", {
  authorization: submitted.authorization.value,
  consumptionBinding: submitted.consumptionBinding.value,
  scope: submitted.scope,
});

export const validate: StepDeclaration<typeof fields> = {
  number: 11,
  summary: "The Host compares the Authorization with what it retained. This changes nothing, and can be repeated.",
  fields,
  transitions: [to("validated", { guard: "authorizationIsValid", rules, retain: { reference } })],
};
