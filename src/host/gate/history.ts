/** A call's story from proposal to outcome, told from its stored records. */
import type { Withdrawer } from "../../kernel/index.ts";
import { quote } from "../../protocol/escape.ts";
import type { Json } from "../../protocol/json.ts";
import { refusals } from "../../protocol/refusals.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import type { StoredCall } from "../../stores/store.ts";
import { changesOf } from "../edits/link.ts";
import { type CallStatus, type Ending, endingOf } from "../lifecycle/indexes.ts";
import { type Chain, type End, type Settlement, type Summary, summaryOf, type Yes } from "../lifecycle/records.ts";
import { paramsOf } from "../presentation/layout.ts";
import { exactly } from "../presentation/sections.ts";
import { statusOf } from "./calls.ts";
import type { CallSummary } from "./events.ts";
import { upToDate } from "./expiry.ts";
import type { Host } from "./host.ts";

/** One thing that happened to a call. */
export interface HistoryEntry {
  readonly at: EpochSeconds;
  /** `endorsed` is a yes that needed more, and `affirmed` the yes that completed the approval. */
  readonly step:
    | "proposed"
    | "asked"
    | "endorsed"
    | "affirmed"
    | "lapsed"
    | "consumed"
    | Ending
    | Settlement["outcome"];
  /** The subject who did it, if a person did. */
  readonly by?: string;
  /** One line for a person, with every name in it quoted. */
  readonly text: string;
}

/** What is on record about a call. It never holds a secret field, nor the tool's value. */
export interface History extends CallSummary {
  readonly status: CallStatus | "pruned";
  /** The arguments as they were shown, until the call is pruned. To finish the call, give its id to `resume`. */
  readonly params?: Json;
  /** The id of the call that took its place, if it was edited. */
  readonly editedTo?: string;
  /** After pruning, only who answered and how the call ended. */
  readonly entries: readonly HistoryEntry[];
}

export async function history(host: Host, id: string, reader: Withdrawer): Promise<History | undefined> {
  const { ledger } = host;
  const found = await host.find(id);
  if (!found || !mayRead(reader, summaryIn(host, found))) return undefined;
  const stored = await upToDate(host, found);
  const summary = summaryIn(host, stored);
  const status = statusOf(host, stored);
  if (!summary || !status) return undefined;

  const chain = ledger.chainOf(stored);
  const end = ledger.endOf(stored);
  const entries = [
    ...(chain ? beginning(chain, summary) : []),
    ...summary.yeses.map((yes, index) => entryOfYes(yes, index + 1, summary.quorum)),
  ];
  if (chain?.answer?.yes === null) {
    entries.push({ at: chain.answer.at, step: "lapsed", text: "The deadline passed without the approval." });
  }
  if (end) entries.push(entryOfEnd(end, summary, changesOf(host, stored)));
  entries.push(...ledger.settlementsOf(stored).map(entryOfSettlement));

  const { tool, principal, key } = summary;
  const layout = chain && host.notesOf(chain.proposal)?.layout;
  const editedTo = end?.kind === "withdrawn" && end.cause === "edited" && host.idOf(await ledger.read(end.editedTo));
  return {
    id,
    tool,
    principal,
    key,
    status,
    ...(layout !== undefined && chain && { params: paramsOf(layout, chain.proposal.decision.arguments.value) }),
    ...(editedTo && { editedTo }),
    entries,
  };
}

function summaryIn({ ledger }: Host, stored: StoredCall): Summary | undefined {
  const chain = ledger.chainOf(stored);
  return chain ? summaryOf(chain) : ledger.endOf(stored)?.summary;
}

/** The caller, the approvers and the application may read about a call. */
function mayRead(reader: Withdrawer, summary: Summary | undefined): boolean {
  if (reader === "host" || !summary) return summary !== undefined;
  const { principal, approvers } = summary;
  return (
    reader.tenant === principal.tenant && (reader.subject === principal.subject || approvers.includes(reader.subject))
  );
}

const verdicts = {
  allow: "It needs no confirmation.",
  confirm: "It needs confirmation.",
  deny: "It is not permitted.",
};

function beginning({ proposal, challenge }: Chain, { approvers, quorum }: Summary): HistoryEntry[] {
  const { at, decision, notes } = proposal;
  const { tool, principal, verdict } = decision;
  const origin = notes?.edit
    ? `${quote(notes.edit.by)} proposed ${quote(tool)}, as an edit of a call by the agent of ${quote(principal.subject)}.`
    : `The agent of ${quote(principal.subject)} proposed ${quote(tool)}.`;
  const grant = notes?.grant;
  const decided = grant
    ? `It is allowed under a grant by ${names(grant.by)} for ${quote(grant.label)}.`
    : verdicts[verdict];
  const proposed: HistoryEntry = {
    at,
    step: "proposed",
    ...(notes?.edit && { by: notes.edit.by }),
    text: `${origin} ${decided}`,
  };
  if (!challenge) return [proposed];
  const { issuedAt, expiresAt } = challenge;
  const given = `given ${exactly(expiresAt - issuedAt)} to answer`;
  const text =
    approvers.length > 1
      ? `${names(approvers)} were ${given}, and ${quorum} of them must say yes.`
      : `${names(approvers)} was ${given}.`;
  return [proposed, { at: issuedAt, step: "asked", text }];
}

function entryOfYes({ at, by, wantsGrant }: Yes, place: number, quorum: number): HistoryEntry {
  const said = `${quote(by)} said yes${wantsGrant ? ", and to a standing grant" : ""}`;
  return {
    at,
    step: place < quorum ? "endorsed" : "affirmed",
    by,
    text: quorum > 1 ? `${said} (${place} of ${quorum}).` : `${said}.`,
  };
}

function entryOfEnd(end: End, { approvers }: Summary, changes: string | undefined): HistoryEntry {
  const { at, reason } = end;
  if (end.kind === "consumed") return { at, step: "consumed", text: "The call was cleared to run, once." };
  // A no from store format 1 does not say who gave it, because only one person could.
  const isAnswer = end.kind === "declined" || end.kind === "dismissed";
  const by = ("by" in end && end.by) || (isAnswer ? approvers[0] : undefined);
  const who = by === undefined ? "The application" : quote(by);
  const step = endingOf(end);
  const texts: Readonly<Record<Ending, string>> = {
    denied: "The call was denied.",
    declined: `${who} said no.`,
    dismissed: `${who} closed the question without answering.`,
    withdrawn: `${who} took the call back.`,
    edited: `${who} replaced the call with an edit${changes ? `: ${changes}` : ""}.`,
    expired: "The call's time ran out.",
    stale: end.kind === "stale" ? refusals[end.cause] : "",
  };
  return { at, step, ...(by && { by }), text: reason ? `${texts[step]} Reason: ${quote(reason)}` : texts[step] };
}

function entryOfSettlement({ at, outcome, by, note = "" }: Settlement, position: number): HistoryEntry {
  if (by !== undefined)
    return { at, step: outcome, by, text: `${quote(by)} found that the tool ${outcome}: ${quote(note)}` };
  if (outcome === "unknown") return { at, step: outcome, text: "The tool's outcome is unknown." };
  return { at, step: outcome, text: `The tool ${outcome}${position > 0 ? ", after its time was up" : ""}.` };
}

function names(subjects: readonly string[]): string {
  return new Intl.ListFormat("en").format(subjects.map(quote));
}
