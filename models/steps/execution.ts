import { field, type StepDeclaration, submission, to } from "../language/steps.ts";
import { not, oneOf, record, retained, same } from "../language/terms.ts";

const { reference } = retained.permit;
const { decision } = reference.authorization;

const run = record("Run", {
  consumptionId: decision.consumptionId,
  principal: decision.principal,
  tool: decision.tool,
  registry: decision.registry,
  arguments: decision.arguments,
  scope: reference.scope,
});

export const execute: StepDeclaration<Record<never, never>> = {
  summary: "The worker that holds the Permit starts the tool.",
  fields: {},
  transitions: [to("running", { guard: "holdsPermit", effect: run })],
};

const fields = { outcome: field("name", "`succeeded` or `failed`. Anything else is `unknown`", "succeeded") };
const submitted = submission(fields);

export const settle: StepDeclaration<typeof fields> = {
  summary: "The worker records how the tool ended. An unknown outcome is never retried.",
  fields,
  transitions: [
    to("succeeded", {
      guard: "toolSucceeded",
      when: same(submitted.outcome, "succeeded"),
      claim: { outcome: "succeeded" },
    }),
    to("failed", { guard: "toolFailed", when: same(submitted.outcome, "failed"), claim: { outcome: "failed" } }),
    to("unknown", {
      guard: "outcomeIsUnknown",
      when: not(oneOf(submitted.outcome, ["succeeded", "failed"])),
      claim: { outcome: "unknown" },
    }),
  ],
};
