import type { Scope, Verdict, Warning } from "../../protocol/values.ts";
import type { Arguments } from "../arguments.ts";
import type { Call } from "../call.ts";
import { type Origin, seal } from "../controlled.ts";
import { canonicalPolicy, hasAttainableQuorum } from "../policy.ts";
import { canonicalScope } from "../scope.ts";
import type { PolicyDecision, Snapshots } from "../values.ts";

/** What the Host has found out about a call. */
export interface Evaluation extends Snapshots {
  /** The arguments as the tool's schema parsed them. */
  readonly arguments: Arguments;
  readonly scope: Scope;
}

/** What the extensions say of a call. */
export interface Escalation {
  /** Their verdict. Anything but `allow` and `confirm` denies. */
  readonly escalation: unknown;
  readonly warnings: readonly Warning[];
}

/** The stricter of policy's verdict and the extensions'. Whatever is not understood denies. */
export function stricter(policy: unknown, escalation: unknown): Verdict {
  if (policy !== "allow" && policy !== "confirm") return "deny";
  if (escalation !== "allow" && escalation !== "confirm") return "deny";
  return policy === "allow" && escalation === "allow" ? "allow" : "confirm";
}

/**
 * Step 1. Decides about one exact call. A denial is a decision like any other, so this step refuses nothing.
 *
 * @throws TypeError if the call is another Host's.
 * @throws RangeError if policy's quorum cannot be met. `Lifecycle` asks first, and refuses with `invalid_quorum`.
 */
export function propose(
  { boundary, secret }: Origin,
  call: Call,
  { arguments: parsed, scope, registry, policy }: Evaluation,
  { escalation, warnings }: Escalation,
): PolicyDecision {
  if (call.host !== boundary.host) throw new TypeError("expected a call to this Host");
  if (!hasAttainableQuorum(policy))
    throw new RangeError("expected a quorum from 1 to the number of different approvers");

  return seal({ boundary, secret }, "PolicyDecision", {
    consumptionId: call.consumptionId,
    principal: call.principal,
    tool: call.tool,
    arguments: parsed,
    scope: canonicalScope(scope),
    registry,
    policy: canonicalPolicy(policy),
    verdict: stricter(policy.verdict, escalation),
    warnings: Object.freeze(warnings.map(({ extension, text }) => Object.freeze({ extension, text }))),
  });
}
