import { accept, type Result, refuse } from "../../protocol/refusals.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import type { Authority } from "../boundary.ts";
import { isGenuine, isSame, originOf, seal } from "../controlled.ts";
import { nameSet, quorumOf } from "../policy.ts";
import { isSameMac } from "../secret.ts";
import { before, notAfter } from "../time.ts";
import type { AuthorityEvidence, Challenge, Endorsement, PresentationEvidence } from "../values.ts";

/** What the Host's own check finds in a signature that verifies under an enrolled key. The Authority has no say in it. */
export interface Signature {
  /** Names the public key itself, so that a key which is enrolled twice has one name. */
  readonly key: string;
  /** The subject for whom that key is enrolled. */
  readonly keyHolder: string;
  /** The binding of the facts that the signed statement is about. */
  readonly digest: string;
  /** The approver that the statement names, and the response in it. */
  readonly subject: string;
  readonly response: unknown;
}

/** What is submitted to {@link respond}: an answer, who gave it, and who vouches for that. */
export interface RespondSubmission {
  readonly challenge: Challenge;
  readonly presentation: PresentationEvidence;
  readonly authority: Authority;
  readonly tenant: string;
  readonly subject: string;
  readonly session: string;
  readonly delegation: string | null;
  /** `affirmative`, `negative` or `dismissed`. Anything else is refused. */
  readonly response: unknown;
  /** When the yes ends, if it makes the quorum. Any other answer ignores it. */
  readonly expiresAt: EpochSeconds;
  /** A yes needs one if policy says `signed`. A no ignores it. */
  readonly signature?: Signature | undefined;
}

/**
 * Step 6. Records an approver's answer. Only an explicit yes yields evidence: an Endorsement while the quorum needs
 * more, and then AuthorityEvidence. A no yields the call's end.
 *
 * The kernel checks no cryptography. Give it a `signature` only if your own check has verified that under an enrolled
 * key.
 *
 * @param endorsement is the last that the Host retained for this question, if it has one.
 * @throws TypeError if that Endorsement is for another question.
 */
export function respond(
  retained: PresentationEvidence,
  submitted: RespondSubmission,
  now: EpochSeconds,
  endorsement?: Endorsement,
): Result<AuthorityEvidence | Endorsement | "declined" | "dismissed"> {
  const origin = originOf(retained, "PresentationEvidence");
  const { challenge, presentation, authority, tenant, subject, session, delegation, response, expiresAt } = submitted;
  const { prospective } = retained.challenge;
  const { principal, policy } = prospective.requirement.decision;
  const { signature } = submitted;
  if (endorsement) checkRetained(endorsement, retained.challenge);
  const { signers: earlier = [], keys: earlierKeys = [] } = endorsement ?? {};

  // A no is held to the same rules as a yes, or anyone could end someone else's call.
  if (!isGenuine(challenge, origin)) return refuse("not_genuine");
  if (!isSame(challenge, retained.challenge)) return refuse("challenge_mismatch");
  if (!isGenuine(presentation, origin)) return refuse("not_genuine");
  if (!isSame(presentation, retained)) return refuse("presentation_mismatch");
  if (!origin.boundary.hasEstablished(authority)) return refuse("authority_not_genuine");
  if (authority.role !== "confirmation") return refuse("not_confirmation_authority");
  if (tenant !== principal.tenant) return refuse("tenant_mismatch");
  if (subject !== retained.subject) return refuse("subject_mismatch");
  if (session !== principal.session) return refuse("session_mismatch");
  if (delegation !== principal.delegation) return refuse("delegation_mismatch");
  if (!notAfter(retained.presentedAt, now)) return refuse("not_yet_valid");
  if (!before(now, retained.challenge.expiresAt)) return refuse("challenge_expired");

  if (response === "negative") return accept("declined");
  if (response === "dismissed") return accept("dismissed");

  if (response !== "affirmative") return refuse("not_affirmative");
  if (earlier.includes(subject)) return refuse("already_agreed");

  if (policy.signed && typeof signature?.key !== "string") return refuse("signature_required");
  if (signature) {
    if (signature.keyHolder !== subject) return refuse("signature_mismatch");
    if (!isSameMac(signature.digest, retained.challenge.facts.binding)) return refuse("signature_mismatch");
    if (signature.subject !== subject) return refuse("signature_mismatch");
    if (signature.response !== "affirmative") return refuse("signature_mismatch");
    if (earlierKeys.includes(signature.key)) return refuse("key_already_used");
  }

  const signers = nameSet([...earlier, subject]);
  if (signers.length < quorumOf(policy)) {
    const keys = nameSet(signature ? [...earlierKeys, signature.key] : earlierKeys);
    const fields = { presentation, previous: endorsement ?? null, signers, confirmedAt: now };
    return accept(seal(origin, "Endorsement", { ...fields, ...(keys.length > 0 && { keys }) }));
  }

  if (!before(now, expiresAt)) return refuse("invalid_lifetime");
  if (!before(prospective.windowStart, expiresAt)) return refuse("invalid_lifetime");
  if (!notAfter(expiresAt, prospective.windowEnd)) return refuse("invalid_lifetime");

  const fields = { challenge, presentation, tenant, subject, session, delegation, confirmedAt: now, expiresAt };
  return accept(
    seal(origin, "AuthorityEvidence", {
      ...fields,
      ...(endorsement && { endorsement }),
      ...(signature && { key: signature.key }),
    }),
  );
}

function checkRetained(retained: Endorsement, question: Challenge): void {
  const origin = originOf(retained, "Endorsement");
  if (!isGenuine(question, origin) || !isSame(retained.presentation.challenge, question))
    throw new TypeError("expected the Endorsement that this Host retained for this question");
}
