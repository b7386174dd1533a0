/** A comparison that more than one step makes. */
import type { PolicyDecision } from "../values.ts";

/** Whether the extensions ask for nothing, or for the confirmation that this call needs anyway. */
export function isSatisfied(escalation: unknown, decision: PolicyDecision): boolean {
  return escalation === "allow" || escalation === decision.verdict;
}
