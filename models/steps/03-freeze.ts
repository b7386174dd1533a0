import { evidence, rule } from "../language/rules.ts";
import { carried, field, type StepDeclaration, submission, to } from "../language/steps.ts";
import { before, notAfter, record } from "../language/terms.ts";

const fields = {
  requirement: carried("requirement"),
  authorizationId: field("name", "The identity of the Authorization to come"),
  replayId: field("name", "Its replay identity"),
  generation: field("integer", "Its generation"),
  windowStart: field("time", "The start of the issue window"),
  windowEnd: field("time", "The end of the issue window"),
  expiresAt: field("time", "When the Authorization ends at the latest"),
  maxLifetime: field("integer", "How many seconds it lasts at most"),
};
const submitted = submission(fields);

const rules = [
  ...evidence("freeze", "requirement", "requirement_mismatch"),
  rule("freeze.window", {
    statement: "The issue window MUST be at least one second wide.",
    holds: before(submitted.windowStart, submitted.windowEnd),
    refusal: "invalid_lifetime",
    attack: "expiry",
  }),
  rule("freeze.expiresAt", {
    statement: "The issue window MUST NOT end after the Authorization expires.",
    holds: notAfter(submitted.windowEnd, submitted.expiresAt),
    refusal: "invalid_lifetime",
    attack: "expiry",
  }),
  rule("freeze.maxLifetime", {
    statement: "The maximum lifetime MUST be at least one second.",
    holds: before(0, submitted.maxLifetime),
    refusal: "invalid_lifetime",
    attack: "expiry",
  }),
];

const prospective = record("ProspectiveAuthorization", {
  requirement: submitted.requirement.value,
  authorizationId: submitted.authorizationId,
  replayId: submitted.replayId,
  generation: submitted.generation,
  windowStart: submitted.windowStart,
  windowEnd: submitted.windowEnd,
  expiresAt: submitted.expiresAt,
  maxLifetime: submitted.maxLifetime,
});

export const freeze: StepDeclaration<typeof fields> = {
  number: 3,
  summary: "The Host fixes the identity and lifetime of the one Authorization that a yes can lead to.",
  fields,
  transitions: [to("frozen", { guard: "termsAreUsable", rules, retain: { prospective } })],
};
