import { accept, type Result, refuse } from "../../protocol/refusals.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import { isGenuine, isSame, originOf, seal } from "../controlled.ts";
import { isSamePolicy } from "../policy.ts";
import { before } from "../time.ts";
import type { Authorization, PolicyDecision, Snapshots } from "../values.ts";
import type { Terms } from "./03-freeze.ts";

/** What is submitted to {@link authorizeDirect}. */
export interface DirectSubmission extends Terms {
  readonly decision: PolicyDecision;
}

/** Step 9, on the direct path. Issues an Authorization for a call that needs no confirmation. */
export function authorizeDirect(
  retained: PolicyDecision,
  { decision, authorizationId, replayId, generation, expiresAt, maxLifetime }: DirectSubmission,
  live: Snapshots,
  now: EpochSeconds,
): Result<Authorization> {
  const origin = originOf(retained, "PolicyDecision");

  if (!isGenuine(decision, origin)) return refuse("not_genuine");
  if (!isSame(decision, retained)) return refuse("decision_mismatch");
  if (decision.verdict !== "allow") return refuse("wrong_verdict");
  if (!before(now, expiresAt) || !before(0, maxLifetime)) return refuse("invalid_lifetime");
  if (live.registry !== decision.registry) return refuse("stale_registry");
  if (!isSamePolicy(live.policy, decision.policy)) return refuse("stale_policy");

  const end = Math.min(expiresAt, now + maxLifetime);
  const fields = { decision, eligibility: null, authorizationId, replayId, generation, issuedAt: now, expiresAt: end };
  return accept(seal(origin, "Authorization", fields));
}
