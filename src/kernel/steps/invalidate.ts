import { accept, type Result, refuse } from "../../protocol/refusals.ts";
import { originOf } from "../controlled.ts";
import { isSamePolicy } from "../policy.ts";
import type { PolicyDecision, Snapshots } from "../values.ts";
import { isSatisfied } from "./repeated-rules.ts";

/** What has changed under a decision, as the code with which `consume` would refuse it. */
export type Staleness = "stale_registry" | "stale_policy" | "escalated";

/** Finds that what a decision rested on has changed, and says what. */
export function invalidate(
  retained: PolicyDecision,
  { escalation }: { readonly escalation: unknown },
  live: Snapshots,
): Result<Staleness> {
  originOf(retained, "PolicyDecision");

  if (!isSamePolicy(live.policy, retained.policy)) return accept("stale_policy");
  if (live.registry !== retained.registry) return accept("stale_registry");
  if (!isSatisfied(escalation, retained)) return accept("escalated");

  return refuse("not_stale");
}
