import { evidence } from "../language/rules.ts";
import { carried, type StepDeclaration, submission, to } from "../language/steps.ts";
import { record } from "../language/terms.ts";

const fields = { authorization: carried("authorization") };
const submitted = submission(fields);

const rules = evidence("bind", "authorization", "authorization_mismatch");

const consumptionBinding = record("ConsumptionBinding", {
  authorization: submitted.authorization.value,
  consumptionId: submitted.authorization.value.decision.consumptionId,
});

export const bind: StepDeclaration<typeof fields> = {
  number: 10,
  summary: "The Host ties the finished Authorization to the call's Consumption ID, under which it will be consumed.",
  fields,
  transitions: [to("bound", { guard: "isOwnAuthorization", rules, retain: { consumptionBinding } })],
};
