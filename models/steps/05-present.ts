import { evidence, rule } from "../language/rules.ts";
import { carried, field, type StepDeclaration, submission, to } from "../language/steps.ts";
import { among, before, firstOutside, notAfter, now, record, retained, same } from "../language/terms.ts";

const { approvers } = retained.decision.policy;

const fields = {
  challenge: carried("challenge"),
  facts: field("PresentationFacts", "The digest of the facts that were really shown", retained.facts),
  tenant: field("name", "The viewer's tenant", retained.decision.principal.tenant),
  subject: field("name", "The viewer", firstOutside(approvers, retained.endorsement.signers)),
  completeness: field("name", "`complete` if every fact was shown in full", "complete"),
  interaction: field("name", "`explicit` if the viewer had an explicit choice of yes or no", "explicit"),
};
const submitted = submission(fields);

const rules = [
  ...evidence("present", "challenge", "challenge_mismatch"),
  rule("present.facts", {
    statement: "The facts shown MUST be those that the Challenge binds.",
    holds: same(submitted.facts, retained.challenge.facts),
    refusal: "facts_mismatch",
    attack: "substitution",
  }),
  rule("present.tenant", {
    statement: "The viewer MUST belong to the call's tenant.",
    holds: same(submitted.tenant, retained.decision.principal.tenant),
    refusal: "tenant_mismatch",
    attack: "substitution",
  }),
  rule("present.subject", {
    statement: "The viewer MUST be an approver that the decision names.",
    holds: among(submitted.subject, approvers),
    refusal: "subject_mismatch",
    attack: "substitution",
  }),
  rule("present.complete", {
    statement: "Every fact MUST have been shown in full.",
    holds: same(submitted.completeness, "complete"),
    refusal: "incomplete_presentation",
    attack: "non-affirmative",
  }),
  rule("present.explicit", {
    statement: "The viewer MUST have been offered an explicit choice of yes or no.",
    holds: same(submitted.interaction, "explicit"),
    refusal: "not_explicit_choice",
    attack: "non-affirmative",
  }),
  rule("present.notEarly", {
    statement: "A Challenge MUST NOT be presented before it was issued.",
    holds: notAfter(retained.challenge.issuedAt, now),
    refusal: "not_yet_valid",
    attack: "expiry",
  }),
  rule("present.notExpired", {
    statement: "A Challenge MUST be presented before it expires.",
    holds: before(now, retained.challenge.expiresAt),
    refusal: "challenge_expired",
    attack: "expiry",
  }),
];

const presentation = record("PresentationEvidence", {
  challenge: submitted.challenge.value,
  facts: submitted.facts,
  tenant: submitted.tenant,
  subject: submitted.subject,
  presentedAt: now,
});

export const present: StepDeclaration<typeof fields> = {
  number: 5,
  summary: "The Presenter reports what it showed, to whom, and how.",
  fields,
  transitions: [to("presented", { guard: "approverSawEveryFact", rules, retain: { presentation } })],
};
