/** The way in for a call. It is identified and read, and then it is proposed, continued or reported. */
import { refuse } from "../../protocol/refusals.ts";
import { type StoredCall, StoreError } from "../../stores/store.ts";
import { editedCall, withEdit } from "../edits/link.ts";
import type { StoredEnd } from "../lifecycle/ledger.ts";
import { continueCall } from "./continue.ts";
import { settleIfOverdue } from "./expiry.ts";
import type { Host } from "./host.ts";
import { type AgentCall, identify } from "./identify.ts";
import { propose, refuseCall } from "./propose.ts";
import { type CallRequest, type NewCall, type ResultOrRetry, readAgain } from "./request.ts";
import { type CheckResult, refused, resultOfEnd, resultOfSettlement, told } from "./results.ts";

/** Each lost race fills a slot of the call, or uses up a standing grant. Only a faulty store comes near this. */
const mostReads = 32;

/** `dispatch`, or `check` if the call may not run. */
export async function dispatch(host: Host, given: AgentCall, mayRun: boolean): Promise<CheckResult> {
  const identified = identify(host, given);
  if (!identified.ok) return refuseCall(host, given.principal, identified);
  const { context, signal, background } = given;
  const request = { host, mayRun, context, signal, background: mayRun && background };
  return advance(request, identified.value.call.consumptionId, identified.value);
}

/** `dispatch` for a call that is stored, without the request that proposed it. */
export async function resume(request: CallRequest, id: string): Promise<CheckResult> {
  const consumptionId = request.host.ids.consumptionId(id);
  if (consumptionId === undefined) return refused(refuse("unknown_call"));
  return advance({ ...request, isResumed: true }, consumptionId, undefined);
}

/**
 * Takes a call as far as it can go.
 *
 * @param newCall What to propose if the store has never heard of it.
 */
export async function advance(request: CallRequest, id: string, newCall: NewCall | undefined): Promise<CheckResult> {
  return (await takeSteps(request, id, newCall)).result;
}

/** Gives the result, and the call as it was last read. */
async function takeSteps(
  request: CallRequest,
  id: string,
  newCall: NewCall | undefined,
): Promise<{ readonly result: CheckResult; readonly stored: StoredCall }> {
  for (let reads = 0; reads < mostReads; reads++) {
    request.signal?.throwIfAborted();
    const stored = await request.host.ledger.read(id);
    const result = await nextStep(request, stored, newCall);
    if (result !== readAgain) return { result, stored };
  }
  throw new StoreError("failed", "the store refuses a claim on a slot that it reads as empty");
}

function nextStep(
  request: CallRequest,
  stored: StoredCall,
  newCall: NewCall | undefined,
): ResultOrRetry | Promise<ResultOrRetry> {
  const { ledger, tools } = request.host;
  const end = ledger.endOf(stored);
  if (end) return reportEnd(request, stored, end);

  const chain = ledger.chainOf(stored);
  const call = chain?.proposal.call ?? newCall?.call;
  // A process that resumes calls need not have every tool, and must not end the calls of those that it lacks.
  if (request.isResumed && call && !tools.has(call.tool)) return told("unavailable", "this worker lacks the tool.");
  if (chain) return continueCall(request, stored, chain);
  return newCall ? propose(request, newCall) : refused(refuse("unknown_call"));
}

/** What is on record of a call that has ended. If an approver edited it, the request goes on to the edit. */
async function reportEnd(request: CallRequest, stored: StoredCall, end: StoredEnd): Promise<ResultOrRetry> {
  const { host } = request;
  if (end.kind === "withdrawn" && end.cause === "edited") {
    const { result, stored: seen } = await takeSteps(request, end.editedTo, editedCall(host, stored));
    // Only an edit that was not yet proposed is read again. After a run, a read that failed would lose the outcome.
    const edit = host.idOf(seen) === undefined ? await host.ledger.read(seen.id) : seen;
    return withEdit(host, { by: end.by, edit }, result);
  }
  if (await settleIfOverdue(host, stored, end)) return readAgain;
  const settlement = host.ledger.settlementsOf(stored).at(-1);
  return settlement ? resultOfSettlement(settlement) : resultOfEnd(end, stored.pruned);
}
