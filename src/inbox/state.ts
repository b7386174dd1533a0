/** Where a call stands, in plain words. They come from the record, so no link can make a page say otherwise. */
import type { AskedCall, History } from "../host/index.ts";
import { type Content, html, time } from "./html.ts";

/** A few words, and a sentence that says whether the call ran. */
export interface StatusText {
  readonly tone: "waiting" | "good" | "bad" | "quiet";
  readonly label: string;
  readonly detail: Content;
}

const neverRuns = "It did not run, and never will.";

const finalStates = {
  succeeded: { tone: "good", label: "Ran and succeeded", detail: "The call ran, once." },
  failed: { tone: "bad", label: "Ran and failed", detail: "It was started, and its tool failed." },
  unknown: { tone: "bad", label: "Outcome unknown", detail: "It started, and may have had its effect." },
  pruned: { tone: "quiet", label: "Was started", detail: "Its outcome is no longer on record." },
  declined: { tone: "quiet", label: "Declined", detail: neverRuns },
  dismissed: { tone: "quiet", label: "Dismissed", detail: neverRuns },
  withdrawn: { tone: "quiet", label: "Taken back", detail: neverRuns },
  denied: { tone: "quiet", label: "Denied by policy", detail: neverRuns },
  edited: { tone: "quiet", label: "Replaced by an edit", detail: "It never runs in this form." },
  stale: { tone: "quiet", label: "Voided by a change", detail: neverRuns },
  expired: { tone: "quiet", label: "Expired", detail: neverRuns },
  running: { tone: "waiting", label: "Running", detail: "It is too late to stop it here." },
  ready: { tone: "waiting", label: "Not yet run", detail: "The call may run." },
  confirmation_required: { tone: "waiting", label: "Waiting", detail: "The call waits for its approvers." },
} as const satisfies Record<History["status"], StatusText>;

/** For someone who has only the call's history: its caller, or anyone after pruning. */
export function stateByStatus(status: History["status"]): StatusText {
  return finalStates[status];
}

/** For one of the call's approvers. */
export function stateOf(call: AskedCall, subject: string): StatusText {
  const { status, at, agreed, quorum } = call;
  const deadline = time(at, "deadline");
  if (status === "confirmation_required") {
    const progress = quorum > 1 && `${agreed.length} of ${quorum} agreed. `;
    const label = awaits(call, subject) ? "Needs your answer" : "You said yes, and others must too";
    return { tone: "waiting", label, detail: html`${progress}Closes ${deadline}.` };
  }
  if (status === "ready") {
    const detail = html`The yes expires ${deadline}.`;
    return { tone: "good", label: "Approved, not yet run", detail };
  }
  if (status !== "expired") return finalStates[status];
  return agreed.length < quorum
    ? { tone: "quiet", label: "Expired without approval", detail: neverRuns }
    : { tone: "quiet", label: "Approved, but expired unused", detail: neverRuns };
}

/** Whether a call waits for this person's answer. */
export function awaits({ status, agreed }: AskedCall, subject: string): boolean {
  return status === "confirmation_required" && !agreed.includes(subject);
}

/** Changes whenever the call's state does. It is empty once no more is expected to happen. */
export function versionOf({ status, agreed }: AskedCall): string {
  return ["confirmation_required", "ready", "running"].includes(status) ? `${status} ${agreed.length}` : "";
}
