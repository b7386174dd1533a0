import type { Rule } from "../language/rules.ts";
import { evidence, rule } from "../language/rules.ts";
import { carried, field, type StepDeclaration, submission, to } from "../language/steps.ts";
import { min, plus, record, retained, same } from "../language/terms.ts";
import { snapshotsAreCurrent } from "./repeated-rules.ts";

const frozen = retained.prospective;

const fields = {
  decision: carried("decision"),
  eligibility: carried("eligibility"),
  authorizationId: field("name", "The Authorization's identity", frozen.authorizationId),
  replayId: field("name", "Its replay identity", frozen.replayId),
  generation: field("integer", "Its generation", frozen.generation),
  expiresAt: field("time", "When it ends at the latest", frozen.expiresAt),
  maxLifetime: field("integer", "How many seconds it lasts at most", frozen.maxLifetime),
};
const submitted = submission(fields);

function asFrozen(term: "authorizationId" | "replayId" | "generation" | "expiresAt" | "maxLifetime"): Rule {
  return rule(`authorize.${term}`, {
    statement: `The \`${term}\` MUST be the one that was frozen.`,
    holds: same<unknown>(submitted[term], frozen[term]),
    refusal: "terms_mismatch",
    attack: "substitution",
  });
}

const rules = [
  ...evidence("authorize", "decision", "decision_mismatch"),
  ...evidence("authorize", "eligibility", "eligibility_mismatch"),
  asFrozen("authorizationId"),
  asFrozen("replayId"),
  asFrozen("generation"),
  asFrozen("expiresAt"),
  asFrozen("maxLifetime"),
  ...snapshotsAreCurrent("authorize"),
];

const issuedAt = submitted.eligibility.value.qualifiedAt;
const authorization = record("Authorization", {
  decision: submitted.decision.value,
  eligibility: submitted.eligibility.value,
  authorizationId: submitted.authorizationId,
  replayId: submitted.replayId,
  generation: submitted.generation,
  issuedAt,
  expiresAt: min(submitted.expiresAt, plus(issuedAt, submitted.maxLifetime)),
});

export const authorize: StepDeclaration<typeof fields> = {
  number: 9,
  summary:
    "The Host checks that the frozen terms, the tool and the policy are unchanged, and issues the Authorization that was agreed to.",
  fields,
  transitions: [to("authorized", { guard: "termsAreAsFrozen", rules, retain: { authorization } })],
};
