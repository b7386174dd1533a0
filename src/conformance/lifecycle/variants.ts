/**
 * The honest runs that the cases start from: who takes part, and what the Host chooses.
 * Nothing here says what is right or wrong. The model decides that.
 */
import { calledBy, deploying, hostTerms, otherHost, others, payment, reading } from "../../../models/fixtures.ts";
import type { TermsByStep } from "../../../models/honest.ts";
import type { Model } from "../../../models/model.ts";
import { type Plan, Run, type RunOptions } from "../../../models/run.ts";
import type { Deployment } from "../../../models/tools.ts";
import type { Of } from "../../../models/values.ts";
import type { World } from "../../../models/world.ts";
import { initialSettings, type ToolName } from "../../protocol/lifecycle-tools.ts";
import { oracle } from "../oracle.ts";

/** One way for an honest call to go. */
export interface Variant extends Plan {
  readonly call: Of<"Call">;
  /** Takes the place of the world's first deployment. */
  readonly first?: Deployment;
  /** Absent from the usual variant, in which every case is tried. */
  readonly repeats?: {
    /** Which of the usual variant's cases differ here, and so are worth trying again. */
    readonly cases: RegExp;
    /** Ends their ids. */
    readonly suffix: string;
    /** Completes "In a call ...". */
    readonly summary: string;
  };
}

/** Which of the fixed tools a call is of. */
export function toolOf(call: Of<"Call">): ToolName {
  return call.tool === payment.tool ? "pay_invoice" : "read_invoice";
}

/** For each way in which two calls can differ, a call that differs from this one in that way alone. */
function neighboursOf(call: Of<"Call">): Record<string, Of<"Call">> {
  const pays = call.tool === payment.tool;
  return {
    key: { ...call, key: "turn-2" },
    arguments: { ...call, arguments: pays ? '{"cents":5,"invoice":"1042"}' : '{"format":"pdf","invoice":"1042"}' },
    tool: pays ? reading : payment,
    ...Object.fromEntries(Object.entries(others).map(([field, other]) => [field, calledBy(call, { [field]: other })])),
    host: { ...call, host: otherHost },
  };
}

/** The worker under attack. */
export const target = 0;

/** A second worker of the same call. */
export const twin = 1;

/** The worker of a call that shares nothing with it but the Host. */
export const stranger = 2;

/** The workers of calls that differ from it in one way, by that way. */
export const neighbours: ReadonlyMap<string, number> = new Map(
  Object.keys(neighboursOf(payment)).map((difference, index) => [difference, stranger + 1 + index]),
);

const carolApproves = deploying("pay_invoice", { approver: "carol" });

/** The deployments that differ from the first in one way, by name. */
export const deploys: Readonly<Record<string, Deployment>> = {
  "payment-version": deploying("pay_invoice", { version: "2" }),
  "payment-allowed": deploying("pay_invoice", { verdict: "allow" }),
  "payment-denied": deploying("pay_invoice", { verdict: "deny" }),
  "payment-approver": carolApproves,
  "reading-version": deploying("read_invoice", { version: "2" }),
  "reading-confirmed": deploying("read_invoice", { verdict: "confirm" }),
  "reading-denied": deploying("read_invoice", { verdict: "deny" }),
  "reading-approver": deploying("read_invoice", { approver: "carol" }),
  "payment-caller-named": deploying("pay_invoice", { approver: payment.principal.subject }),
};

const strangersDeployment = deploying("read_invoice", { version: "3", verdict: "confirm", approver: "dave" });
const deployments = [initialSettings, ...Object.values(deploys), strangersDeployment];
const strangersCall: Of<"Call"> = { ...calledBy(reading, others), key: "turn-9", arguments: '{"invoice":"77"}' };

/** The world in which a call is attacked. Only its workers and deployments matter: each step brings its own time. */
export function worldAround(call: Of<"Call">): World {
  const calls = [call, call, strangersCall, ...Object.values(neighboursOf(call))];
  return {
    name: call.tool,
    summary: "One call on two workers, among calls that differ from it in each possible way.",
    workers: calls.map((each, index) => ({ name: String.fromCharCode("a".charCodeAt(0) + index), call: each })),
    times: [0],
    clock: "unsteady",
    deployments,
    forks: true,
    forgeries: true,
    choices: {},
  };
}

// No two intervals end together, so that each end can be crossed alone.
const terms: TermsByStep = {
  ...hostTerms({ deadline: 600, windowEnd: 900, expiresAt: 1000, maxLifetime: 300 }),
  respond: { expiresAt: 800 },
  confirm: { expiresAt: 850 },
};
const timetable = Object.fromEntries(Object.keys(oracle.steps).map((step, index) => [step, 10 * (index + 1)]));

/** The usual terms, with some fields of some steps changed. */
export function termsWith(changes: TermsByStep): TermsByStep {
  const changed = Object.entries(changes).map(([step, fields]) => [step, { ...terms[step], ...fields }]);
  return { ...terms, ...Object.fromEntries(changed) };
}

/** The payment, confirmed by the person who asked for it. */
export const usual: Variant = { call: payment, terms, timetable, deployment: 0 };

/** The reading, which needs no confirmation. */
export const direct: Variant = {
  ...usual,
  call: reading,
  repeats: {
    cases: /^(authorizeDirect|bind|validate|consume|execute|expire|invalidate\.changed)|allowed-to/,
    suffix: "direct",
    summary: "on the direct path",
  },
};

/** The payment, with a yes that must wait for the issue window. */
export const late: Variant = {
  ...usual,
  terms: termsWith({ freeze: { windowStart: 300, maxLifetime: 3000 }, confirm: { expiresAt: 700 } }),
  timetable: { ...timetable, qualify: 300 },
  repeats: {
    cases: /^(respond\.window|qualify|validate|consume).*-(at|just-before|just-after)$/,
    suffix: "late",
    summary: "whose issue window opens after the yes",
  },
};

/** The payment, confirmed by someone else. */
export const supervised: Variant = {
  ...usual,
  deployment: deployments.indexOf(carolApproves),
  repeats: { cases: /\/subject-/, suffix: "supervised", summary: "that a supervisor approves" },
};

/** Every variant. Between them, each rule that can be broken alone is. */
export const variants: readonly Variant[] = [usual, direct, late, supervised];

/** It differs from every variant in each field that a forger could borrow. */
const strangersPlan: Plan = {
  timetable,
  deployment: deployments.indexOf(strangersDeployment),
  terms: termsWith({
    propose: { warnings: "unusual hour" },
    freeze: { authorizationId: "authorization-9", replayId: "replay-9", generation: 9, maxLifetime: 900 },
    challenge: { challengeId: "challenge-9" },
  }),
};

function worldOf({ call, timetable, first = initialSettings }: Variant): World {
  const times = [Math.min(0, ...Object.values(timetable))];
  return { ...worldAround(call), times, deployments: [first, ...deployments.slice(1)] };
}

/** By default a run is on the model without its invariants, in the world around the variant's call. */
export interface StartOptions extends RunOptions {
  readonly model?: Model;
  readonly world?: World;
}

/** The start of a variant's run. */
export function startOf(variant: Variant, given: StartOptions = {}): Run {
  const { model = oracle, world = worldOf(variant), ...options } = given;
  return Run.start(model, world, { planFor: (worker) => (worker === stranger ? strangersPlan : variant), ...options });
}
