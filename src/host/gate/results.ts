/** What the agent's side returns. All of it is for the model to read, and none of it approves anything. */
import { decodeJson } from "../../protocol/decode.ts";
import { quote } from "../../protocol/escape.ts";
import type { Json } from "../../protocol/json.ts";
import { type Refusal, type RefusalCode, refusals } from "../../protocol/refusals.ts";
import { endingOf } from "../lifecycle/indexes.ts";
import type { End, Settlement } from "../lifecycle/records.ts";

const advice = {
  confirmation_required:
    "This call has not run. A person has been asked to approve it, and only they can. Wait for their answer; do not try it another way.",
  ready: "This call has not run yet. Nothing stands in its way.",
  running: "This call is running now. Wait for its result; do not start it again.",
  failed: "This call ran and failed. It will not run again.",
  unknown:
    "This call was started, and its outcome is unknown: it may have taken effect. Find out before proposing it again.",
  pruned: "This call was started some time ago, and its outcome is no longer on record. It will not run again.",
  denied: "This call is not permitted, and has not run. Do not try it another way.",
  declined: "The approver said no, so this call has not run. Do not propose it again unless they ask you to.",
  dismissed:
    "The approver closed the question without answering, so this call has not run. Ask what they want before proposing it again.",
  withdrawn: "This call was taken back before it ran. Do not propose it again unless you are asked to.",
  expired:
    "This call's time ran out before it could run. Nobody refused it. If it is still wanted, propose it as a new call.",
  stale:
    "Something that this call rested on has changed, so it has not run. If it is still wanted, propose it as a new call.",
  unavailable:
    "This call cannot be checked just now, and has not run. Nobody refused it: the same call can be sent again later.",
} as const;

/** What `dispatch` returns. Each `message` tells a model what happened, and what to do next. */
export type DispatchResult = {
  /** Present if an approver replaced the call with an edit. The rest of the result is then about that edit. */
  readonly edited?: { readonly by: string; readonly params?: Json };
} & (
  | {
      readonly status: "succeeded";
      /** What the tool returned, as JSON. */
      readonly value: Json;
      /** Present if that is not on record, or if what ran was an edit. */
      readonly message?: string;
    }
  | {
      readonly status: "confirmation_required";
      /** The tool's name. */
      readonly command: string;
      /** The arguments that would run, with secret fields withheld. */
      readonly params: Json;
      readonly preview: string;
      readonly message: string;
    }
  | { readonly status: "refused"; readonly refusal: RefusalCode; readonly message: string }
  | {
      readonly status: Exclude<keyof typeof advice, "confirmation_required" | "ready">;
      readonly message: string;
      /** What a person wrote with their no, as they wrote it. */
      readonly reason?: string;
      /** The value of a `ToolError`. */
      readonly value?: Json;
    }
);

/** What `check` returns: what `dispatch` would, but `ready` where it would run the tool. */
export type CheckResult =
  DispatchResult | (Pick<DispatchResult, "edited"> & { readonly status: "ready"; readonly message: string });

/** A status with its advice, and with the reason if one is known. */
export function told<Status extends keyof typeof advice>(
  status: Status,
  reason?: string,
): { readonly status: Status; readonly message: string } {
  return { status, message: reason ? `${advice[status]} Reason: ${reason}` : advice[status] };
}

/** A call that was not taken in. Nothing is stored of it. */
export function refused({ refusal, detail }: Refusal): DispatchResult {
  const next =
    refusal === "too_many_challenges"
      ? "Wait until some of those calls have run or been refused."
      : "Correct it and call again.";
  const message = `This call has not run. ${refusals[refusal]} ${detail ? `(${detail}) ` : ""}${next}`;
  return { status: "refused", refusal, message };
}

/** What a call's end says, while no outcome is on record. A person's reason is given as their own words. */
export function resultOfEnd(end: End, isPruned: boolean): DispatchResult {
  if (end.kind === "consumed") return told(isPruned ? "pruned" : "running");
  const ending = endingOf(end);
  const status = ending === "edited" ? "withdrawn" : ending;
  const { reason } = end;
  if (reason === undefined || !("by" in end) || !end.by) return told(status, reason);
  return { status, reason, message: `${advice[status]} ${quote(end.by)} wrote: ${quote(reason)}` };
}

const unrecordedValue = {
  "not JSON": "This call succeeded, but its value is not JSON and was not kept.",
  "too large": "This call succeeded, but its value is larger than 8 MiB and was not kept.",
};

/** What a tool's outcome says. */
export function resultOfSettlement({ outcome, result, value, unrecorded, by }: Omit<Settlement, "at">): DispatchResult {
  const resolved = by === undefined ? undefined : `its outcome was unknown, and a person has found that it ${outcome}.`;
  if (outcome !== "succeeded") {
    return { ...told(outcome, resolved ?? result), ...(value !== undefined && { value: decodeJson(value) }) };
  }
  if (result !== undefined) return { status: "succeeded", value: decodeJson(result) };
  const message = resolved
    ? `This call has no value on record: ${resolved}`
    : unrecordedValue[unrecorded ?? "not JSON"];
  return { status: "succeeded", value: null, message };
}
