import { accept, type Result, refuse } from "../../protocol/refusals.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import { isGenuine, isSame, originOf, seal } from "../controlled.ts";
import { isSamePolicy } from "../policy.ts";
import { before, notAfter } from "../time.ts";
import type { Permit, Reference, Snapshots } from "../values.ts";
import { isSatisfied } from "./repeated-rules.ts";

/** What is submitted to {@link consume}. */
export interface ConsumeSubmission {
  readonly reference: Reference;
  /** The extensions' verdict, asked for again. */
  readonly escalation: unknown;
}

/**
 * Step 12. Makes the last checks. The Permit counts only if the caller then wins the claim on the call's end:
 * a pure function cannot know that it is the first. `Lifecycle.consume` does both.
 */
export function consume(
  retained: Reference,
  { reference, escalation }: ConsumeSubmission,
  live: Snapshots,
  now: EpochSeconds,
): Result<Permit> {
  const origin = originOf(retained, "Reference");
  const { decision, issuedAt, expiresAt } = retained.authorization;

  if (!isGenuine(reference, origin)) return refuse("not_genuine");
  if (!isSame(reference, retained)) return refuse("reference_mismatch");
  if (!notAfter(issuedAt, now)) return refuse("not_yet_valid");
  if (!before(now, expiresAt)) return refuse("authorization_expired");
  if (live.registry !== decision.registry) return refuse("stale_registry");
  if (!isSamePolicy(live.policy, decision.policy)) return refuse("stale_policy");
  if (!isSatisfied(escalation, decision)) return refuse("escalated");

  return accept(seal(origin, "Permit", { reference }));
}
