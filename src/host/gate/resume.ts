/** Takes a call whose proposal is stored as far as it can go. */
import { noObjection, type Objections } from "../../extensions/chain.ts";
import { type PolicyDecision, type Snapshots, stricter } from "../../kernel/index.ts";
import type { Result } from "../../protocol/refusals.ts";
import type { StoredCall } from "../../stores/store.ts";
import type { Lifecycle } from "../lifecycle/lifecycle.ts";
import type { End } from "../lifecycle/records.ts";
import { toolOf } from "../tools/registry.ts";
import { consult, type Errand, type Progress } from "./errand.ts";
import { consume, run } from "./execution.ts";
import type { Host } from "./host.ts";
import { ask, waiting } from "./question.ts";
import { read } from "./readings.ts";
import { type CheckResult, resultOfEnd, told } from "./results.ts";
import { announceEnd, expire } from "./upkeep.ts";

/** Adopts a call that has no end. It expires if its time is up, and otherwise proceeds. */
export async function resume(errand: Errand, stored: StoredCall): Progress {
  const { host } = errand;
  const lifecycle = await host.adopt(errand.call, stored);
  const decision = lifecycle.chain?.proposal.value.decision;
  if (!decision || lifecycle.state === "denied") return told("denied");
  if (stored.challenge !== undefined) {
    const expired = await expire(lifecycle, host.now());
    if (expired.ok || expired.refusal !== "not_due") return ended(host, lifecycle, expired);
  }
  return proceed(errand, lifecycle, decision);
}

/** Reads the snapshots again. Then the call ends as stale, waits for its answer, or runs. */
export async function proceed(errand: Errand, lifecycle: Lifecycle, decision: PolicyDecision): Progress {
  const { host } = errand;
  const registered = toolOf(host.tools, decision);
  if (!registered) {
    const gone = { registry: "", policy: decision.policy };
    return ended(host, lifecycle, await lifecycle.invalidate(noObjection, gone, host.now()));
  }

  let live = await read(host, errand, registered, decision.arguments);
  // A look-up that fails for a moment must not cost the approver their yes.
  if (live.isFault) return told("unavailable", live.reason);
  let objections = await consult("check", errand, lifecycle, registered, live);
  const stale = await endIfStale(errand, lifecycle, objections, live);
  if (stale) return stale;

  // The worker that stored the proposal may have died before it asked.
  if (lifecycle.state === "needsConfirmation" && (await ask(host, lifecycle, decision)) !== decision) return "lost";
  if (lifecycle.state === "challenged") return waiting(host, registered, decision);
  if (!errand.mayRun) return told("ready");

  if (host.extensions) {
    const last = await consult("beforeRun", errand, lifecycle, registered, live);
    objections = { ...last, escalation: stricter(objections.escalation, last.escalation) };
    // Extensions can take seconds, and the snapshots that count are those read just before consumption.
    live = await read(host, errand, registered, decision.arguments);
    if (live.isFault) return told("unavailable", live.reason);
    const staleAtLast = await endIfStale(errand, lifecycle, objections, live);
    if (staleAtLast) return staleAtLast;
  }

  const timeout = registered.tool.timeout ?? host.timeout;
  const permit = await consume(lifecycle, decision, live, { escalation: objections.escalation, timeout }, host.now());
  if (permit.ok) {
    host.announce(lifecycle, { type: "consumed" });
    return run(host, errand, lifecycle, registered, timeout);
  }
  if (permit.refusal === "not_yet_valid") return told("unavailable", "this worker's clock is behind the answer.");
  if (permit.refusal === "yes_expired") return ended(host, lifecycle, await lifecycle.expire(host.now()));
  return "lost";
}

async function endIfStale(
  { host, signal }: Errand,
  lifecycle: Lifecycle,
  objections: Objections,
  live: Snapshots,
): Promise<Awaited<Progress> | undefined> {
  signal?.throwIfAborted();
  const end = await lifecycle.invalidate(objections, live, host.now());
  return !end.ok && end.refusal === "not_stale" ? undefined : ended(host, lifecycle, end);
}

function ended(host: Host, lifecycle: Lifecycle, end: Result<End>): CheckResult | "lost" {
  if (!end.ok) return "lost";
  announceEnd(host, lifecycle, end.value);
  return resultOfEnd(end.value, false, end.value.at);
}
