/** From a call that may run to its recorded outcome: steps 7 to 12, then the tool. */
import { randomUUID } from "node:crypto";
import { type Attempt, attempt } from "../../extensions/attempt.ts";
import type { Authorization, Outcome, Permit, PolicyDecision, Terms } from "../../kernel/index.ts";
import { copyJson } from "../../protocol/json.ts";
import type { Result } from "../../protocol/refusals.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import type { Lifecycle } from "../lifecycle/lifecycle.ts";
import { again } from "../lifecycle/records.ts";
import type { Registered } from "../tools/registry.ts";
import type { RunDetails } from "../tools/tool.ts";
import { messageOf } from "./events.ts";
import { grace, type Host } from "./host.ts";
import type { Reading, Visit } from "./readings.ts";
import { type DispatchResult, resultOfSettlement } from "./results.ts";

/** The terms of a new Authorization. */
export function termsUntil(expiresAt: EpochSeconds): Terms {
  return { authorizationId: randomUUID(), replayId: randomUUID(), generation: 1, expiresAt, maxLifetime: grace };
}

/** Takes every step up to the Permit at one reading of the clock, with no wait before the claim. */
export async function consume(
  lifecycle: Lifecycle,
  decision: PolicyDecision,
  live: Reading,
  submitted: { readonly escalation: unknown; readonly timeout: number },
  now: EpochSeconds,
): Promise<Result<Permit>> {
  const issued = authorize(lifecycle, decision, live, now);
  if (!issued.ok) return issued;
  const authorization = issued.value;
  const consumptionBinding = again(lifecycle.bind({ authorization }));
  const reference = lifecycle.validate({ authorization, consumptionBinding, scope: live.scope }, now);
  return reference.ok ? lifecycle.consume({ reference: reference.value, ...submitted }, live, now) : reference;
}

function authorize(
  lifecycle: Lifecycle,
  decision: PolicyDecision,
  live: Reading,
  now: EpochSeconds,
): Result<Authorization> {
  const yes = lifecycle.chain?.answer?.value.yes;
  if (!yes) return lifecycle.authorizeDirect({ decision, ...termsUntil(now + grace) }, live, now);

  const artifact = lifecycle.confirm({ presentation: yes.presentation, yes, expiresAt: yes.expiresAt }, now);
  if (!artifact.ok) return artifact;
  const eligibility = lifecycle.qualify({ artifact: artifact.value }, now);
  if (!eligibility.ok) return eligibility;
  return lifecycle.authorize({ decision, eligibility: eligibility.value, ...yes.challenge.prospective }, live);
}

/** Runs the tool of a consumed call, and records how it ended. */
export async function run(
  host: Host,
  visit: Visit,
  lifecycle: Lifecycle,
  registered: Registered,
  timeout: number,
): Promise<DispatchResult> {
  const { arguments: parsed, principal } = again(lifecycle.execute());
  const { chain } = lifecycle;
  const timeUp = new AbortController();
  let signal: AbortSignal | undefined;
  // Most tools read neither the id nor the signal, and both take time to make.
  const details: RunDetails = {
    principal,
    context: visit.context,
    get id() {
      return chain ? host.summary(chain).id : "";
    },
    get signal() {
      signal ??= visit.signal ? AbortSignal.any([visit.signal, timeUp.signal]) : timeUp.signal;
      return signal;
    },
  };

  const args = again(copyJson(parsed.value, { exactNumbers: true }));
  const ran = await attempt(() => registered.tool.run(args, details), timeout);
  if (!ran.ok && ran.fault === "timed out") timeUp.abort(new DOMException("The tool's time is up", "TimeoutError"));
  const settlement = settlementOf(ran, registered);
  try {
    await lifecycle.settle(settlement, host.now());
    host.announce(lifecycle, { type: "settled", outcome: settlement.outcome });
  } catch (cause) {
    // The tool has run, and this caller is the only one who will ever know how. A retry is told `unknown`.
    host.report({ type: "fault", message: "a tool's outcome could not be recorded", cause }, chain);
  }
  if (!ran.ok) host.blame(registered, `the tool ${ran.fault}`, ran.cause, chain);
  else if (settlement.result === undefined) host.blame(registered, "the tool's value is not JSON", undefined, chain);
  return resultOfSettlement(settlement);
}

function settlementOf(ran: Attempt<unknown>, { discreetly }: Registered): { outcome: Outcome; result?: string } {
  if (ran.ok) {
    try {
      return { outcome: "succeeded", result: JSON.stringify(ran.value ?? null, losingNothing) };
    } catch {
      return { outcome: "succeeded" };
    }
  }
  if (ran.fault === "timed out") return { outcome: "unknown", result: "the tool timed out." };
  // An error's message can repeat the arguments.
  return discreetly ? { outcome: "failed" } : { outcome: "failed", result: messageOf(ran.cause) };
}

/** `JSON.stringify` would write a Map, a Set or a stream as `{}`. */
function losingNothing(_: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  if (Symbol.iterator in value || Symbol.asyncIterator in value) throw new TypeError("expected JSON");
  return value;
}
