/** A stored call that has no end. It expires, goes stale, waits for its answer or runs. */
import { noObjection, type Objections } from "../../extensions/chain.ts";
import { isSamePolicy, type Policy, type Snapshots, stricter } from "../../kernel/index.ts";
import type { StoredCall } from "../../stores/store.ts";
import { ratingOfEdit } from "../edits/link.ts";
import { isInForce } from "../grants/grants.ts";
import type { Lifecycle } from "../lifecycle/lifecycle.ts";
import { longestLife, type Notes } from "../lifecycle/notes.ts";
import type { Chain } from "../lifecycle/records.ts";
import { consultExtensions, type Evaluated, evaluate, type Fault, type ParsedCall } from "./evaluate.ts";
import { consume, run } from "./execution.ts";
import { announceEnd, expireIfDue } from "./expiry.ts";
import type { Host } from "./host.ts";
import { askLate, waiting } from "./question.ts";
import { type CallRequest, type ResultOrRetry, readAgain } from "./request.ts";
import { resultOfEnd, told } from "./results.ts";

export async function continueCall(request: CallRequest, stored: StoredCall, chain: Chain): Promise<ResultOrRetry> {
  const { host } = request;
  if ((await expireIfDue(host, stored, chain)) !== "not due") return readAgain;
  return proceed(request, await host.adopt(stored, chain));
}

/** Reads the snapshots again, and takes the call on if they have not changed. */
export async function proceed(request: CallRequest, lifecycle: Lifecycle): Promise<ResultOrRetry> {
  const { host } = request;
  const chain = lifecycle.chain;
  const { at, call, decision } = chain.proposal;
  const registered = host.toolOf(chain.proposal);
  const notes = host.notesOf(chain.proposal);
  if (!registered || !notes) {
    const toolIsGone = { registry: "", policy: decision.policy };
    return (await endIfStale(request, lifecycle, noObjection, toolIsGone)) ?? readAgain;
  }
  const subject = { call, registered, parsed: decision.arguments };
  const occasion = { chain, openUntil: chain.challenge?.prospective.windowEnd ?? at + longestLife(notes.lifetimes) };

  let live = await evaluateAgain(request, subject, chain, notes);
  if ("fault" in live) return told("unavailable", live.fault);
  let objections = await consultExtensions(request, subject, live, { hook: "check", ...occasion });
  if ("fault" in objections) return told("unavailable", objections.fault);
  const stale = await endIfStale(request, lifecycle, objections, live);
  if (stale) return stale;

  if (lifecycle.state === "needsConfirmation" && !(await askLate(host, lifecycle, notes))) return readAgain;
  if (lifecycle.state === "challenged") return waiting(request, subject, lifecycle.chain);
  if (!request.mayRun) return told("ready");

  if (host.extensions) {
    const last = await consultExtensions(request, subject, live, { hook: "beforeRun", ...occasion });
    if ("fault" in last) return told("unavailable", last.fault);
    objections = { ...last, escalation: stricter(objections.escalation, last.escalation) };
    // Extensions can take seconds, and the snapshots that count are those read just before consumption.
    live = await evaluateAgain(request, subject, chain, notes);
    if ("fault" in live) return told("unavailable", live.fault);
    const staleAtLast = await endIfStale(request, lifecycle, objections, live);
    if (staleAtLast) return staleAtLast;
  }

  const timeout = registered.tool.timeout ?? host.timeout;
  const now = host.nowAfter(chain.answer?.at ?? at);
  const permit = await consume(lifecycle, live, { escalation: objections.escalation, timeout }, now);
  if (permit.ok) return run(request, lifecycle, registered, timeout);
  return permit.refusal === "not_yet_valid"
    ? told("unavailable", "this worker's clock is behind the answer.")
    : readAgain;
}

/** A stored call's live snapshots, in the terms in which its decision was made. */
async function evaluateAgain(
  request: CallRequest,
  subject: ParsedCall,
  chain: Chain,
  notes: Notes,
): Promise<Evaluated | Fault> {
  const live = await evaluate(request, subject);
  if ("fault" in live) return live;
  // The definition is known to be the same, but a call from store format 1 has another digest of it.
  const { length } = notes.definition;
  const registry = chain.proposal.decision.registry.slice(0, length) + live.registry.slice(length);
  return { ...live, registry, policy: await policyFor(request.host, live, chain, notes) };
}

/** What policy now says of a call, given what people have done about it. */
async function policyFor(host: Host, live: Evaluated, chain: Chain, { edit, grant }: Notes): Promise<Policy> {
  const decided = chain.proposal.decision.policy;
  // "Yes, and always allow" must not void the very yes that came with it.
  if (live.policy.verdict === "allow" && decided.verdict === "confirm" && chain.answer?.yes) return decided;
  if (edit) return ratingOfEdit(live, edit).policy;
  if (grant && (live.policy.verdict === "allow" || isSamePolicy(live.policy, grant.policy))) {
    return live.policy.verdict === "allow" || (await isInForce(host, grant.id)) ? decided : live.policy;
  }
  return live.policy;
}

async function endIfStale(
  { host, signal }: CallRequest,
  lifecycle: Lifecycle,
  objections: Objections,
  live: Snapshots,
): Promise<ResultOrRetry | undefined> {
  signal?.throwIfAborted();
  // What policy says of a call depends on whether it has its yes, so a yes that comes meanwhile has it judged again.
  const end = await lifecycle.invalidate({ unlessAnswered: true, ...objections }, live, host.now());
  if (!end.ok) return end.refusal === "not_stale" ? undefined : readAgain;
  announceEnd(host, lifecycle, end.value);
  return resultOfEnd(end.value, false);
}
