import { evidence, rule } from "../language/rules.ts";
import { carried, field, type StepDeclaration, submission, to } from "../language/steps.ts";
import { before, min, now, plus, record, same } from "../language/terms.ts";
import { snapshotsAreCurrent } from "./repeated-rules.ts";

const fields = {
  decision: carried("decision"),
  authorizationId: field("name", "The Authorization's identity"),
  replayId: field("name", "Its replay identity"),
  generation: field("integer", "Its generation"),
  expiresAt: field("time", "When it ends at the latest"),
  maxLifetime: field("integer", "How many seconds it lasts at most"),
};
const submitted = submission(fields);

const expiresAt = min(submitted.expiresAt, plus(now, submitted.maxLifetime));

const rules = [
  ...evidence("authorizeDirect", "decision", "decision_mismatch"),
  rule("authorizeDirect.verdict", {
    statement: "The decision's verdict MUST be `allow`.",
    holds: same(submitted.decision.value.verdict, "allow"),
    refusal: "wrong_verdict",
    attack: "reordering",
  }),
  rule("authorizeDirect.lifetime", {
    statement: "The Authorization MUST expire later than the time at which it is issued.",
    holds: before(now, expiresAt),
    refusal: "invalid_lifetime",
    attack: "expiry",
  }),
  ...snapshotsAreCurrent("authorizeDirect"),
];

const authorization = record("Authorization", {
  decision: submitted.decision.value,
  eligibility: null,
  authorizationId: submitted.authorizationId,
  replayId: submitted.replayId,
  generation: submitted.generation,
  issuedAt: now,
  expiresAt,
});

export const authorizeDirect: StepDeclaration<typeof fields> = {
  number: 9,
  summary: "The Host issues an Authorization for a call that needs no confirmation.",
  fields,
  transitions: [to("authorized", { guard: "isOwnCurrentAllow", rules, retain: { authorization } })],
};
