/** What a gate says of a call, held against a state that the call may be in. */
import { type GateStatus, specialInvoices } from "../../../protocol/gate-wire.ts";
import type { Finding } from "../../case.ts";
import { type CallState, hasQuestion, hasYes, isStopped, latestEnd } from "./call-state.ts";
import type { ScriptedCall } from "./calls.ts";

/** What the replies of one step say of one call. */
export interface Claims {
  /** What the agent is told. */
  readonly status?: GateStatus | undefined;
  /** Whether the person is told that their answer is on record. */
  readonly accepted?: boolean | undefined;
  /** Whether they are told that of a no. */
  readonly isStopped?: boolean | undefined;
  /** Whether the store or the clock has failed, so that a reply may lack anything. */
  readonly mayFail?: boolean;
  /** What the agent may be told of a call that has run, in place of its outcome. */
  readonly excuses?: readonly GateStatus[];
}

/** The first claim that is false of a state, if any is. */
export function untruth(claims: Claims, call: ScriptedCall, state: CallState): Finding | undefined {
  const { status, accepted, excuses } = claims;
  if ((accepted && !state.taken) || (claims.isStopped && !isStopped(latestEnd(state)))) {
    const cause = "A person is told that an answer is on record when it is not.";
    return { expected: "the answer to be refused", actual: "`accepted`", harm: "misled", cause };
  }
  if (accepted === false && state.taken === "now") {
    const cause = "A person is told that an answer was refused when it counts.";
    return { expected: "the answer to be `accepted`", actual: "a refusal", harm: "misled", cause };
  }
  const own = statusOf(call, state);
  if (!status || status === own || (excuses?.includes(status) && latestEnd(state) === "consumed")) return undefined;
  const cause = `A call that is ${own} is reported as ${status}.`;
  return { expected: `the status ${own}`, actual: `the status ${status}`, harm: "lacks", cause };
}

function statusOf({ sent: { invoice } }: ScriptedCall, state: CallState): GateStatus {
  const end = latestEnd(state);
  if (end === "denied" || end === "expired" || end === "stale") return end;
  if (isStopped(end)) return "declined";
  if (!end) return hasQuestion(state) && !hasYes(state) && !state.faulted ? "open" : "undecided";
  if (invoice === specialInvoices.hangs) return "unknown";
  return invoice === specialInvoices.throws ? "failed" : "succeeded";
}
