/** A call's story from proposal to outcome, told from its stored record. */
import { type Withdrawer, withdraw } from "../../kernel/index.ts";
import { quote } from "../../protocol/escape.ts";
import type { Json } from "../../protocol/json.ts";
import { refusals } from "../../protocol/refusals.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import type { Chain } from "../lifecycle/ledger.ts";
import type { End, Settlement } from "../lifecycle/records.ts";
import { paramsOf, toolOf } from "../tools/registry.ts";
import type { CallSummary } from "./events.ts";
import type { Host } from "./host.ts";

/** One thing that happened to a call. */
export interface HistoryEntry {
  readonly at: EpochSeconds;
  readonly step: "proposed" | "asked" | "affirmed" | "lapsed" | End["kind"] | Settlement["outcome"];
  /** One line for a person, with every name in it quoted. */
  readonly text: string;
}

/** What is on record about a call. It never holds a secret field, nor the tool's value. */
export interface History extends CallSummary {
  /** The arguments, with secret fields withheld. Absent if the tool has changed, and with it perhaps what is secret. */
  readonly params?: Json;
  readonly entries: readonly HistoryEntry[];
}

export async function history(host: Host, id: string, reader: Withdrawer): Promise<History | undefined> {
  const stored = await host.find(id);
  const chain = stored && host.ledger.chainOf(stored);
  if (!chain) return undefined;
  const { decision } = chain.proposal.value;
  // Those who may take a call back are those who may read about it.
  if (!withdraw(decision, reader).ok) return undefined;

  const entries = entriesOf(chain);
  const end = host.ledger.endOf(stored);
  if (end) entries.push({ at: end.at, step: end.kind, text: describeEnd(end, quote(decision.policy.approver)) });
  const settlement = host.ledger.settlementOf(stored);
  if (settlement) entries.push({ at: settlement.at, step: settlement.outcome, text: outcomes[settlement.outcome] });

  const registered = toolOf(host.tools, decision);
  return { ...host.summary(chain), ...(registered && { params: paramsOf(registered, decision.arguments) }), entries };
}

const verdicts = {
  allow: "It needs no confirmation.",
  confirm: "It needs confirmation.",
  deny: "It is not permitted.",
};
const outcomes = {
  succeeded: "The tool succeeded.",
  failed: "The tool failed.",
  unknown: "The tool's outcome is unknown.",
};

function entriesOf({ proposal, challenge, answer }: Chain): HistoryEntry[] {
  const { tool, principal, policy, verdict } = proposal.value.decision;
  const approver = quote(policy.approver);
  const proposed = `The agent of ${quote(principal.subject)} proposed ${quote(tool)}. ${verdicts[verdict]}`;
  const entries: HistoryEntry[] = [{ at: proposal.value.at, step: "proposed", text: proposed }];
  if (challenge) {
    const { issuedAt, expiresAt } = challenge.value;
    entries.push({
      at: issuedAt,
      step: "asked",
      text: `${approver} was given ${expiresAt - issuedAt} seconds to answer.`,
    });
  }
  if (answer?.value.yes) entries.push({ at: answer.value.at, step: "affirmed", text: `${approver} said yes.` });
  else if (answer) entries.push({ at: answer.value.at, step: "lapsed", text: "The deadline passed with no answer." });
  return entries;
}

function describeEnd(end: End, approver: string): string {
  switch (end.kind) {
    case "consumed":
      return "The call was cleared to run, once.";
    case "denied":
      return end.reason ? `The call was denied: ${quote(end.reason)}` : "The call was denied.";
    case "declined":
      return `${approver} said no.`;
    case "dismissed":
      return `${approver} closed the question without answering.`;
    case "withdrawn":
      return `${end.by === null ? "The application" : quote(end.by)} took the call back.`;
    case "expired":
      return "The call's time ran out.";
    case "stale":
      return end.reason ? `${refusals[end.cause]} ${quote(end.reason)}` : refusals[end.cause];
  }
}
