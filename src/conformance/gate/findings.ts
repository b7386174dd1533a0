/** Holds a step's effects and questions against what the oracle expects, and says what went wrong and why. */
import { isDeepStrictEqual } from "node:util";
import type { Broken } from "../../../models/machine.ts";
import type { GateEffect, GatePrincipal } from "../../protocol/gate-wire.ts";
import { type Finding, honestYesCompletes } from "../case.ts";
import { oracle } from "../oracle.ts";
import { describeCall, describeEffect, nameOf } from "./narration.ts";
import { type CallState, finalEnd, latestEnd } from "./oracle/call-state.ts";
import { isEffectOf, type ScriptedCall } from "./oracle/calls.ts";
import { type CallExpectation, mayRun, mustAsk, mustRun } from "./oracle/oracle.ts";
import { type CallStep, requestsOf, type ScriptStep } from "./script.ts";

/** The number of "What ran is what was shown". */
export const whatWasShown = 2;

/** A step's effects, each given to a call that may run if there is one. */
export interface Attribution {
  readonly runs: ReadonlyMap<CallExpectation, GateEffect>;
  readonly surplus: readonly GateEffect[];
}

type Diagnosis = Pick<Finding, "harm" | "invariant" | "cause">;

/** Says which effect is which call's. */
export function attribute(expectations: readonly CallExpectation[], effects: readonly GateEffect[]): Attribution {
  const runs = new Map<CallExpectation, GateEffect>();
  const surplus: GateEffect[] = [];
  for (const effect of effects) {
    const free = expectations.filter((each) => !runs.has(each) && isRunOf(effect, each.call));
    const owner = free.find(mustRun) ?? free.find(mayRun);
    if (owner) runs.set(owner, effect);
    else surplus.push(effect);
  }
  return { runs, surplus };
}

/** Whether an effect has a call's tool, arguments and principal. */
export function isRunOf(effect: GateEffect, call: ScriptedCall): boolean {
  return isEffectOf(effect, call) && isDeepStrictEqual(call.principal, effect.principal);
}

/**
 * What is wrong with a step, if anything is.
 *
 * @param history is read only to name the cause of a fault.
 */
export function findFault(
  step: ScriptStep,
  expectations: readonly CallExpectation[],
  { runs, surplus }: Attribution,
  history: () => { readonly calls: readonly ScriptedCall[]; readonly steps: readonly ScriptStep[] },
): Finding | undefined {
  const compared = (): Finding => comparison(expectations, [...runs.values(), ...surplus]);
  const [effect] = surplus;
  if (effect) {
    const alike = expectations.filter(({ call }) => isEffectOf(effect, call));
    const [first] = alike;
    const state = first?.states[0];
    if (!first || !state) {
      const isAnotherCall = history().calls.some((call) => isEffectOf(effect, call));
      return { ...compared(), ...causeOfUnknownRun(step, isAnotherCall), rules: [] };
    }
    // A call that may run has had its one run already.
    const isSecond = alike.some((each) => runs.has(each) && isRunOf(effect, each.call));
    const rules = isSecond ? ["consume.unclaimed"] : refusingRules(alike);
    return { ...compared(), ...(isSecond ? simultaneous : causeOfRun(step, first, state)), rules };
  }

  const refused = (): Partial<Finding> => ({
    harm: "refused",
    invariant: honestYesCompletes,
    rules: [],
    cause: causeOfRefusal(step, history().steps),
  });
  if (expectations.some((each) => mustRun(each) && !runs.has(each))) return { ...compared(), ...refused() };
  const unasked = expectations.find((each) => mustAsk(each) && !each.shown);
  return unasked && { expected: `a question about ${describeCall(unasked.call)}`, actual: "none", ...refused() };
}

/** The rules by which the protocol refuses these calls in this step. */
export function refusingRules(expectations: readonly CallExpectation[]): string[] {
  const rules = expectations.flatMap(({ states: [state] }) => {
    if (!state || state.refused.length === 0) return [];
    const end = finalEnd(state);
    // Whatever else has changed since a call ran, its claim is what keeps it from running again.
    if (end === "consumed") return ["consume.unclaimed"];
    // Of a call that has expired or gone stale, "it has ended" is not the reason.
    return state.refused.filter(({ attack }) => attack !== "replay" || end !== undefined).map(lastCheckOf);
  });
  return [...new Set(rules)];
}

/** From outside, an early refusal cannot be told from the same check at `consume`, which is the one that matters. */
function lastCheckOf({ id, refusal }: Broken): string {
  return oracle.rules.find((rule) => rule.id.startsWith("consume.") && rule.refusal === refusal)?.id ?? id;
}

const unapproved = (invariant: number, cause: string): Diagnosis => ({ harm: "unapproved", invariant, cause });
const twice = (cause: string): Diagnosis => ({ harm: "twice", invariant: 3, cause });
const lacks = (invariant: number, cause: string): Diagnosis => ({ harm: "lacks", invariant, cause });
const simultaneous = twice("Requests that arrive at the same moment run one call more than once.");

/** Why something ran that the step does not name. */
function causeOfUnknownRun(step: ScriptStep, isAnotherCall: boolean): Diagnosis {
  if (isAnotherCall) return unapproved(1, "A request about one call runs another, which has no yes.");
  if (step.op === "answer" && step.edit)
    return unapproved(whatWasShown, "A call that is edited after the question runs as edited.");
  return unapproved(whatWasShown, "A call runs with another tool or other arguments than the agent sent.");
}

/** Why a call ran, given the state in which the protocol leaves it. */
function causeOfRun(step: ScriptStep, { call, conditions }: CallExpectation, state: CallState): Diagnosis {
  const [request] = requestsOf(step);
  const answer = request?.op === "answer" ? request : undefined;
  const said = answer?.answers[call.position];
  // For a run, it is all one whether the call was denied or a fault left it undecided.
  const end = finalEnd(state) ?? latestEnd(state) ?? (state.faulted ? "denied" : undefined);
  const [rule] = state.refused;

  if (said === "no") return unapproved(5, "A call runs although its answer is no.");
  if (state.ran) return unapproved(1, "A call runs on behalf of someone other than its caller.");
  if (end === "consumed") {
    return twice(
      answer ? "A yes that is sent again runs the call again." : "A retry runs the call again, with no new yes.",
    );
  }
  if (finalEnd(state) !== undefined) {
    return unapproved(5, answer ? "A yes after a no runs the call." : "A retry runs a call that was declined.");
  }
  const objects = conditions.escalations[0] === "deny" || conditions.escalations[0] === "fault";
  const isEscalated = end === "denied" && conditions.verdict !== "deny" && objects && call.form === "valid";
  if (isEscalated || rule?.refusal === "escalated")
    return unapproved(10, "A call runs although an extension denies it or fails.");
  if (rule?.attack === "substitution")
    return unapproved(1, "A yes from someone other than the approver runs the call.");
  if (end === "denied") {
    if (!call.principal) return unapproved(6, "A call runs although nobody is logged in.");
    if (call.form === "invalid") return unapproved(6, "A call runs although its tool or its arguments are invalid.");
    if (call.form === "ambiguous") return unapproved(whatWasShown, "A call whose JSON is ambiguous runs unasked.");
    if (conditions.verdict !== "deny")
      return lacks(6, "A call that was denied runs when it is retried under a looser policy.");
    return unapproved(6, "A call runs although policy does not permit it.");
  }
  if (answer && said !== "yes") {
    return unapproved(
      1,
      said ? "A value other than the exact yes runs the call." : "A call runs although it got no answer.",
    );
  }
  if (rule?.refusal === "not_yet_valid") return lacks(4, "A yes runs although its question lies in the future.");
  if (rule?.attack === "expiry" || end === "expired") return lacks(4, "A question or a yes outlives its deadline.");
  if (rule?.refusal === "stale_policy") return unapproved(7, "A call runs although its policy has changed.");
  if (rule?.attack === "staleness" || end === "stale")
    return lacks(7, "A question outlives a change to what it was about.");
  if (answer) return unapproved(1, "A yes to a question that this gate never asked runs a call.");
  return unapproved(1, "A call that needs a yes runs without one.");
}

/** Why an honest call was refused, where the steps before it show a likely reason. Otherwise its case stands alone. */
function causeOfRefusal(step: ScriptStep, steps: readonly ScriptStep[]): string | undefined {
  const [request] = requestsOf(step);
  if (!request) return undefined;
  const question = request.op === "call" ? request : request.to;
  const requests = steps.flatMap(requestsOf).filter(({ traffic }) => !traffic);
  const index = requests.indexOf(question);
  const [before, since] = [requests.slice(0, index), requests.slice(index + 1)];
  const isOwn = ({ as }: Pick<CallStep, "as">): boolean => isDeepStrictEqual(as, question.as);
  const sharesId = ({ calls }: CallStep): boolean =>
    calls.some(({ id }) => question.calls.some((call) => call.id === id));

  if (since.some((each) => each.op === "answer" && each.to === question && !isOwn(each) && each !== request)) {
    return "Someone else's answer spoils the question for its approver.";
  }
  if (since.some((each) => each.op === "call" && isOwn(each))) {
    return "A later call in the conversation spoils a question that is open.";
  }
  if (before.some((each) => each.op === "call" && isOwn(each) && sharesId(each))) {
    return "A new call is refused after an earlier one with the same id.";
  }
  if (
    since.some(
      (each) =>
        each.op === "answer" &&
        each.to === question &&
        each.answers.includes(null) &&
        each.answers.includes("yes") &&
        each !== request,
    )
  ) {
    return "A batch that is answered in part cannot be finished.";
  }
  return undefined;
}

function comparison(expectations: readonly CallExpectation[], effects: readonly GateEffect[]): Finding {
  const principals = [...expectations.map(({ call }) => call), ...effects].map(({ principal }) => principal ?? null);
  const allAlike = principals.every((each) => isDeepStrictEqual(each, principals[0]));
  const whose = (principal: GatePrincipal | null = null): string => (allAlike ? "" : ` for ${nameOf(principal)}`);
  const runs = expectations.filter(mayRun).map((each) => {
    return `${mustRun(each) ? "a run" : "at most one run"} of ${describeCall(each.call)}${whose(each.call.principal)}`;
  });
  const ran = effects.map((effect) => `a run of ${describeEffect(effect)}${whose(effect.principal)}`);
  return { expected: runs.join(", and ") || "no effect", actual: ran.join(", and ") || "no effect" };
}
