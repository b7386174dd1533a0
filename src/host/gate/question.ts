/** Asking a person, and what the agent is told meanwhile. */
import { randomUUID } from "node:crypto";
import { attempt } from "../../extensions/attempt.ts";
import type { PolicyDecision } from "../../kernel/index.ts";
import type { Lifecycle } from "../lifecycle/lifecycle.ts";
import { again } from "../lifecycle/records.ts";
import { paramsOf, type Registered } from "../tools/registry.ts";
import { termsUntil } from "./execution.ts";
import { grace, type Host } from "./host.ts";
import { isOverQuota } from "./quota.ts";
import { type CheckResult, told } from "./results.ts";

/** The decision, once all is stored; `lost` to another worker; or `full`, if the caller has too many questions open. */
export type Asking = Promise<PolicyDecision | "lost" | "full">;

/** Steps 2 to 4. */
export async function ask(host: Host, lifecycle: Lifecycle, decision: PolicyDecision): Asking {
  const now = host.now();
  const expiresAt = now + host.ttl;
  const windowEnd = expiresAt + grace;
  const requirement = again(lifecycle.require({ decision }));
  const prospective = again(lifecycle.freeze({ requirement, windowStart: now, windowEnd, ...termsUntil(windowEnd) }));
  if (!(await lifecycle.challenge({ prospective, challengeId: randomUUID(), expiresAt }, now)).ok) return "lost";
  if ((await isOverQuota(host, decision.principal)) && (await lifecycle.withdraw("host", now)).ok) return "full";
  host.announce(lifecycle, { type: "asked", approver: decision.policy.approver, expiresAt });
  return decision;
}

/** The call as the model may see it while it waits. */
export async function waiting(host: Host, registered: Registered, decision: PolicyDecision): Promise<CheckResult> {
  const { tool } = registered;
  const params = paramsOf(registered, decision.arguments);
  let preview = tool.description;
  if (tool.preview) {
    const made = await attempt(() => tool.preview?.(params), host.policyTimeout);
    if (made.ok && typeof made.value === "string") preview = made.value;
    else if (made.ok) host.blame(registered, "the preview is not text", undefined);
    else host.blame(registered, `the preview ${made.fault}`, made.cause);
  }
  const { status, message } = told("confirmation_required");
  return { status, command: decision.tool, params, preview, message };
}
