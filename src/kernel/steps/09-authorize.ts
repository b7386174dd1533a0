import { accept, type Result, refuse } from "../../protocol/refusals.ts";
import { isGenuine, isSame, originOf, seal } from "../controlled.ts";
import { isSamePolicy } from "../policy.ts";
import type { Authorization, Eligibility, PolicyDecision, Snapshots } from "../values.ts";
import type { Terms } from "./03-freeze.ts";

/** What is submitted to {@link authorize}. */
export interface AuthorizeSubmission extends Terms {
  readonly decision: PolicyDecision;
  readonly eligibility: Eligibility;
}

/** Step 9. Repeats the frozen checks, and issues the Authorization that was agreed to. */
export function authorize(
  retained: Eligibility,
  submitted: AuthorizeSubmission,
  live: Snapshots,
): Result<Authorization> {
  const origin = originOf(retained, "Eligibility");
  const { decision, eligibility, authorizationId, replayId, generation, expiresAt, maxLifetime } = submitted;
  const frozen = retained.artifact.yes.challenge.prospective;

  if (!isGenuine(decision, origin)) return refuse("not_genuine");
  if (!isSame(decision, frozen.requirement.decision)) return refuse("decision_mismatch");
  if (!isGenuine(eligibility, origin)) return refuse("not_genuine");
  if (!isSame(eligibility, retained)) return refuse("eligibility_mismatch");
  if (authorizationId !== frozen.authorizationId) return refuse("terms_mismatch");
  if (replayId !== frozen.replayId) return refuse("terms_mismatch");
  if (generation !== frozen.generation) return refuse("terms_mismatch");
  if (expiresAt !== frozen.expiresAt) return refuse("terms_mismatch");
  if (maxLifetime !== frozen.maxLifetime) return refuse("terms_mismatch");
  if (live.registry !== decision.registry) return refuse("stale_registry");
  if (!isSamePolicy(live.policy, decision.policy)) return refuse("stale_policy");

  const issuedAt = eligibility.qualifiedAt;
  const end = Math.min(expiresAt, issuedAt + maxLifetime);
  const fields = { decision, eligibility, authorizationId, replayId, generation, issuedAt, expiresAt: end };
  return accept(seal(origin, "Authorization", fields));
}
