import { accept, type Result, refuse } from "../../protocol/refusals.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import { isGenuine, isSame, originOf, seal } from "../controlled.ts";
import { approversOf } from "../policy.ts";
import { isSameMac } from "../secret.ts";
import { before, notAfter } from "../time.ts";
import type { Challenge, PresentationEvidence } from "../values.ts";

/** What the Presenter reports to {@link present}. */
export interface PresentSubmission {
  readonly challenge: Challenge;
  /** The binding of the facts that were really shown. */
  readonly digest: string;
  readonly tenant: string;
  readonly subject: string;
  /** `complete` if every fact was shown in full. */
  readonly completeness: unknown;
  /** `explicit` if the viewer had an explicit choice of yes or no. */
  readonly interaction: unknown;
}

/** Step 5. Records that an approver saw every fact, in time, and had a choice. */
export function present(
  retained: Challenge,
  { challenge, digest, tenant, subject, completeness, interaction }: PresentSubmission,
  now: EpochSeconds,
): Result<PresentationEvidence> {
  const origin = originOf(retained, "Challenge");
  const { facts } = retained;
  const { principal, policy } = retained.prospective.requirement.decision;

  if (!isGenuine(challenge, origin)) return refuse("not_genuine");
  if (!isSame(challenge, retained)) return refuse("challenge_mismatch");
  if (!isSameMac(digest, facts.binding)) return refuse("facts_mismatch");
  if (tenant !== principal.tenant) return refuse("tenant_mismatch");
  if (!approversOf(policy).includes(subject)) return refuse("subject_mismatch");
  if (completeness !== "complete") return refuse("incomplete_presentation");
  if (interaction !== "explicit") return refuse("not_explicit_choice");
  if (!notAfter(retained.issuedAt, now)) return refuse("not_yet_valid");
  if (!before(now, retained.expiresAt)) return refuse("challenge_expired");

  return accept(seal(origin, "PresentationEvidence", { challenge, facts, tenant, subject, presentedAt: now }));
}
