import { evidence, rule } from "../language/rules.ts";
import { carried, field, type StepDeclaration, submission, to } from "../language/steps.ts";
import {
  all,
  among,
  any,
  before,
  type Condition,
  count,
  firstOutside,
  including,
  live,
  not,
  notAfter,
  now,
  oneOf,
  plus,
  record,
  retained,
  same,
  stored,
  unclaimed,
} from "../language/terms.ts";
import { hasNotEnded } from "./repeated-rules.ts";

const { principal, policy } = retained.decision;
const { signers, keys } = retained.endorsement;
const mustBeSigned = same(policy.signed, "yes");

const honestSignature = record("Signature", {
  key: firstOutside(live.keys, keys),
  keyHolder: retained.presentation.subject,
  facts: retained.facts,
  subject: retained.presentation.subject,
  response: "affirmative",
});

const fields = {
  challenge: carried("challenge"),
  presentation: carried("presentation"),
  authority: field(
    "Authority",
    "Who vouches for the answer",
    record("Authority", { host: retained.call.host, role: "confirmation" }),
  ),
  tenant: field("name", "The tenant of the person who answers", principal.tenant),
  subject: field("name", "The person who answers", retained.presentation.subject),
  session: field("name", "The conversation that the answer is for", principal.session),
  delegation: field("name", "The delegation that the answer is for", principal.delegation),
  response: field("name", "`affirmative`, `negative` or `dismissed`", "affirmative"),
  expiresAt: field(
    "time",
    "When the yes ends, if it makes the quorum; otherwise ignored",
    retained.prospective.windowEnd,
  ),
  signature: {
    ...field(
      "Signature",
      "The approver's signature, if one came that verifies. The Authority cannot make one",
      honestSignature,
    ),
    onlyIf: mustBeSigned,
  },
};
const submitted = submission(fields);
const { signature } = submitted;

// A no is held to the same rules as a yes, or anyone could end someone else's call.
const forAnyAnswer = [
  ...evidence("respond", "challenge", "challenge_mismatch"),
  ...evidence("respond", "presentation", "presentation_mismatch"),
  rule("respond.authority", {
    statement: "The answer MUST come through an Authority that this Host established.",
    holds: same(submitted.authority.host, retained.call.host),
    refusal: "authority_not_genuine",
    attack: "forgery",
  }),
  rule("respond.role", {
    statement: "That Authority MUST be the Confirmation Authority: a login is not an answer.",
    holds: same(submitted.authority.role, "confirmation"),
    refusal: "not_confirmation_authority",
    attack: "non-affirmative",
  }),
  rule("respond.tenant", {
    statement: "The answer MUST come from the call's tenant.",
    holds: same(submitted.tenant, principal.tenant),
    refusal: "tenant_mismatch",
    attack: "substitution",
  }),
  rule("respond.subject", {
    statement: "The answer MUST come from the approver who was shown that presentation.",
    holds: same(submitted.subject, retained.presentation.subject),
    refusal: "subject_mismatch",
    attack: "substitution",
  }),
  rule("respond.session", {
    statement: "The answer MUST be for the call's session.",
    holds: same(submitted.session, principal.session),
    refusal: "session_mismatch",
    attack: "substitution",
  }),
  rule("respond.delegation", {
    statement: "The answer MUST be for the call's delegation.",
    holds: same(submitted.delegation, principal.delegation),
    refusal: "delegation_mismatch",
    attack: "substitution",
  }),
  rule("respond.notEarly", {
    statement: "The answer MUST NOT come before the presentation.",
    holds: notAfter(retained.presentation.presentedAt, now),
    refusal: "not_yet_valid",
    attack: "expiry",
  }),
  rule("respond.notExpired", {
    statement: "The answer MUST come before the Challenge expires.",
    holds: before(now, retained.challenge.expiresAt),
    refusal: "challenge_expired",
    attack: "expiry",
  }),
  hasNotEnded("respond"),
];

const forAnyYes = [
  rule("respond.affirmative", {
    statement: "Only the exact response `affirmative` MAY count as a yes.",
    holds: same(submitted.response, "affirmative"),
    refusal: "not_affirmative",
    attack: "non-affirmative",
  }),
  rule("respond.distinct", {
    statement: "A yes MUST NOT come from an approver whose yes is already counted.",
    holds: not(among(submitted.subject, signers)),
    refusal: "already_agreed",
    attack: "replay",
  }),
];

function ofAnySignature(holds: Condition): Condition {
  return any(same(signature, null), holds);
}

// A no needs no signature: an Authority that lies could as well keep a yes from the Host.
const forItsSignature = [
  rule("respond.signed", {
    statement: "Where policy demands it, a yes MUST bear a signature that verifies under an enrolled key.",
    holds: any(not(mustBeSigned), not(same(signature.key, null))),
    refusal: "signature_required",
    attack: "forgery",
  }),
  rule("respond.keyHolder", {
    statement: "A signature's key MUST be enrolled for the approver who answers.",
    holds: ofAnySignature(same(signature.keyHolder, submitted.subject)),
    refusal: "signature_mismatch",
    attack: "substitution",
  }),
  rule("respond.signedFacts", {
    statement: "A signed statement MUST be about the facts that the Challenge binds.",
    holds: ofAnySignature(same(signature.facts, retained.challenge.facts)),
    refusal: "signature_mismatch",
    attack: "substitution",
  }),
  rule("respond.signedSubject", {
    statement: "A signed statement MUST name the approver who answers.",
    holds: ofAnySignature(same(signature.subject, submitted.subject)),
    refusal: "signature_mismatch",
    attack: "substitution",
  }),
  rule("respond.signedResponse", {
    statement: "The response in a signed statement MUST be `affirmative`.",
    holds: ofAnySignature(same(signature.response, "affirmative")),
    refusal: "signature_mismatch",
    attack: "non-affirmative",
  }),
  rule("respond.distinctKey", {
    statement: "A signature's key MUST NOT have signed a yes that is already counted.",
    holds: not(among(signature.key, keys)),
    refusal: "key_already_used",
    attack: "replay",
  }),
];

const forAnEndorsement = [
  rule("respond.seat", {
    statement: "Another Endorsement MUST NOT have been stored since this worker read the call.",
    holds: notAfter(count(stored.seat.signers), count(signers)),
    refusal: "seat_taken",
    attack: "replay",
  }),
];

const forTheLastYes = [
  rule("respond.lifetime", {
    statement: "A yes MUST expire later than the time at which it is given.",
    holds: before(now, submitted.expiresAt),
    refusal: "invalid_lifetime",
    attack: "expiry",
  }),
  rule("respond.windowStart", {
    statement: "A yes MUST expire later than the start of the issue window.",
    holds: before(retained.prospective.windowStart, submitted.expiresAt),
    refusal: "invalid_lifetime",
    attack: "expiry",
  }),
  rule("respond.windowEnd", {
    statement: "A yes MUST NOT expire later than the end of the issue window.",
    holds: notAfter(submitted.expiresAt, retained.prospective.windowEnd),
    refusal: "invalid_lifetime",
    attack: "expiry",
  }),
  rule("respond.unanswered", {
    statement: "The call MUST NOT already have the yes that makes its quorum, and MUST NOT have lapsed.",
    holds: unclaimed("answer"),
    refusal: "already_answered",
    attack: "replay",
  }),
];

const endorsement = record("Endorsement", {
  presentation: submitted.presentation.value,
  previous: retained.endorsement,
  signers: including(signers, submitted.subject),
  keys: including(keys, signature.key),
  confirmedAt: now,
});

const yes = record("AuthorityEvidence", {
  challenge: submitted.challenge.value,
  presentation: submitted.presentation.value,
  endorsement: retained.endorsement,
  tenant: submitted.tenant,
  subject: submitted.subject,
  session: submitted.session,
  delegation: submitted.delegation,
  key: signature.key,
  confirmedAt: now,
  expiresAt: submitted.expiresAt,
});

const isNo = oneOf(submitted.response, ["negative", "dismissed"]);
const fallsShort = before(plus(count(signers), 1), policy.quorum);

export const respond: StepDeclaration<typeof fields> = {
  number: 6,
  summary:
    "The Confirmation Authority records an approver's answer. Only an explicit yes yields evidence, and only the yes that makes the quorum lets the call go on.",
  fields,
  transitions: [
    to("affirmed", {
      guard: "yesMakesQuorum",
      when: all(not(isNo), not(fallsShort)),
      rules: [...forAnyAnswer, ...forAnyYes, ...forItsSignature, ...forTheLastYes],
      retain: { yes },
      claim: { answer: record("Answer", { yes }) },
    }),
    to("endorsed", {
      guard: "yesFallsShortOfQuorum",
      when: all(not(isNo), fallsShort),
      rules: [...forAnyAnswer, ...forAnyYes, ...forItsSignature, ...forAnEndorsement],
      claim: { seat: endorsement },
    }),
    to("declined", {
      guard: "approverSaidNo",
      when: same(submitted.response, "negative"),
      rules: forAnyAnswer,
      claim: { end: "declined" },
    }),
    to("dismissed", {
      guard: "approverDismissed",
      when: same(submitted.response, "dismissed"),
      rules: forAnyAnswer,
      claim: { end: "dismissed" },
    }),
  ],
};
