/** From a call that may run to its recorded outcome: steps 7 to 12, then the tool. */
import { randomUUID } from "node:crypto";
import { within } from "../../extensions/attempt.ts";
import type { Authorization, Evaluation, Permit, Terms } from "../../kernel/index.ts";
import type { Result } from "../../protocol/refusals.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import type { Lifecycle } from "../lifecycle/lifecycle.ts";
import { accepted } from "../lifecycle/records.ts";
import type { Registered } from "../tools/registry.ts";
import type { RunDetails } from "../tools/tool.ts";
import type { Host } from "./host.ts";
import { reportOfError, reportOfValue, type ToolReport, toRecord } from "./outcome.ts";
import type { CallRequest } from "./request.ts";
import { type DispatchResult, resultOfSettlement } from "./results.ts";

/** For how many seconds an Authorization lasts. */
const maxLifetime = 300;

/** The terms of a new Authorization. */
export function termsUntil(expiresAt: EpochSeconds): Terms {
  return { authorizationId: randomUUID(), replayId: randomUUID(), generation: 1, expiresAt, maxLifetime };
}

/** Takes every step up to the Permit at one reading of the clock, with no wait before the claim. */
export async function consume(
  lifecycle: Lifecycle,
  live: Evaluation,
  submitted: { readonly escalation: unknown; readonly timeout: number },
  now: EpochSeconds,
): Promise<Result<Permit>> {
  const issued = authorize(lifecycle, live, now);
  if (!issued.ok) return issued;
  const authorization = issued.value;
  const consumptionBinding = accepted(lifecycle.bind({ authorization }));
  const reference = lifecycle.validate({ authorization, consumptionBinding, scope: live.scope }, now);
  return reference.ok ? lifecycle.consume({ reference: reference.value, ...submitted }, live, now) : reference;
}

function authorize(lifecycle: Lifecycle, live: Evaluation, now: EpochSeconds): Result<Authorization> {
  const { proposal, answer } = lifecycle.chain;
  const { decision } = proposal;
  const yes = answer?.yes;
  if (!yes) return lifecycle.authorizeDirect({ decision, ...termsUntil(now + maxLifetime) }, live, now);

  const artifact = lifecycle.confirm({ presentation: yes.presentation, yes, expiresAt: yes.expiresAt }, now);
  if (!artifact.ok) return artifact;
  const eligibility = lifecycle.qualify({ artifact: artifact.value }, now);
  if (!eligibility.ok) return eligibility;
  return lifecycle.authorize({ decision, eligibility: eligibility.value, ...yes.challenge.prospective }, live);
}

/** Runs the tool of a consumed call, and records how it ended. If it outlasts its time, that is recorded later. */
export async function run(
  request: CallRequest,
  lifecycle: Lifecycle,
  registered: Registered,
  timeout: number,
): Promise<DispatchResult> {
  const { host } = request;
  const timeUp = new AbortController();
  const running = start(request, lifecycle, registered, timeUp);
  const inTime = await within(running, timeout);
  const report = inTime.ok ? inTime.value : ({ outcome: "unknown", result: "the tool timed out." } as const);
  if (!inTime.ok) {
    timeUp.abort(new DOMException("The tool's time is up", "TimeoutError"));
    host.reportFault(registered, "the tool timed out", undefined, lifecycle.chain);
  }

  await record(host, lifecycle, report);
  if (!inTime.ok) running.then((late) => record(host, lifecycle, late));
  return resultOfSettlement(report);
}

/** Starts the tool, and says how it ended. The promise never rejects. */
async function start(
  { host, context, signal: caller }: CallRequest,
  lifecycle: Lifecycle,
  registered: Registered,
  timeUp: AbortController,
): Promise<ToolReport> {
  const { arguments: parsed, principal } = accepted(lifecycle.execute());
  const chain = lifecycle.chain;
  let signal: AbortSignal | undefined;
  // Most tools read neither the id nor the signal, and both take time to make.
  const details: RunDetails = {
    principal,
    context,
    get id() {
      return host.summary(chain).id;
    },
    get signal() {
      signal ??= caller ? AbortSignal.any([caller, timeUp.signal]) : timeUp.signal;
      return signal;
    },
  };
  host.announce(chain, { type: "consumed" });

  try {
    const report = reportOfValue(await registered.tool.run(registered.toRun(parsed), details));
    if (report.unrecorded) host.reportFault(registered, `the tool's value is ${report.unrecorded}`, undefined, chain);
    return report;
  } catch (thrown) {
    host.reportFault(registered, "the tool threw", thrown, chain);
    const wasAborted = caller?.aborted === true || timeUp.signal.aborted;
    return reportOfError(thrown, { wasAborted, hasSecrets: registered.hasSecrets });
  }
}

/** Records a tool's outcome or, where `unknown` is on record already, resolves that. */
async function record(host: Host, lifecycle: Lifecycle, report: ToolReport): Promise<void> {
  const chain = lifecycle.chain;
  const { outcome } = report;
  try {
    const settlement = { at: host.now(), ...toRecord(report) };
    const isRecorded =
      (await lifecycle.settle(settlement, settlement.at)).ok ||
      (outcome !== "unknown" && (await host.ledger.settle(chain, "resolution", settlement)));
    if (isRecorded) host.announce(chain, { type: "settled", outcome });
    else if (outcome !== "unknown") {
      host.report({ type: "fault", message: `a tool ${outcome} after someone had resolved its outcome` }, chain);
    }
  } catch (cause) {
    // The tool has run, and this caller is the only one who will ever know how. A retry is told `unknown`.
    host.report({ type: "fault", message: "a tool's outcome could not be recorded", cause }, chain);
  }
}
