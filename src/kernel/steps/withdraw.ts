import { accept, type Result, refuse } from "../../protocol/refusals.ts";
import { originOf } from "../controlled.ts";
import { approversOf } from "../policy.ts";
import type { PolicyDecision } from "../values.ts";

/** Who withdraws a call: the Host itself, or a person. */
export type Withdrawer = "host" | { readonly tenant: string; readonly subject: string };

/** Takes a call back, even after a yes. Only the caller, an approver and the Host may. */
export function withdraw(retained: PolicyDecision, by: Withdrawer): Result<"withdrawn"> {
  originOf(retained, "PolicyDecision");
  const { principal, policy } = retained;

  if (by === "host") return accept("withdrawn");
  if (by.tenant !== principal.tenant) return refuse("tenant_mismatch");
  if (by.subject !== principal.subject && !approversOf(policy).includes(by.subject)) return refuse("not_a_party");

  return accept("withdrawn");
}
