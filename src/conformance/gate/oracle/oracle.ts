/**
 * Says which calls a step must run, and which it may.
 *
 * A gate has some freedom, and the oracle cannot see inside it. So for each call it keeps every state that the gate
 * could be in. A request takes each state through each allowed behaviour (`expect`), and the states that disagree with
 * what the gate then did are dropped (`observe`). A call must run if it runs in every state, and may if it runs in any.
 */
import type { GateAnswer, GatePrincipal, GateStatus } from "../../../protocol/gate-wire.ts";
import { groupBy } from "../../group-by.ts";
import { type AnswerStep, type CallStep, type Change, type GateScript, startTime, ttl } from "../script.ts";
import { type Behaviour, honestNo, honestYes, isDecisive, onAnswer, onCall, onCarriedByAnother } from "./behaviours.ts";
import {
  advance,
  type CallState,
  distinct,
  finalEnd,
  hasOpenQuestion,
  hasQuestion,
  isProposed,
  latestEnd,
  settled,
  unmade,
} from "./call-state.ts";
import { parseCalls, type ScriptedCall } from "./calls.ts";
import { type Claims, untruth } from "./claims.ts";
import { type Conditions, conditionsFor, type DeployedChanges } from "./deployment.ts";
import {
  type Circumstances,
  isStrictNo,
  strictlyOnAnswer,
  strictlyOnCall,
  strictlyOnResume,
} from "./strict-behaviours.ts";

/** A request that reached a gate, with as much of the reply as bears on what the gate may do. */
export interface DeliveredRequest {
  readonly step: CallStep | AnswerStep;
  readonly now: number;
  /** Of an answer: for each call, whether it is for a question about that call. */
  readonly asked: readonly boolean[];
  /** Of an answer: what was sent for each call. */
  readonly answers: readonly GateAnswer[];
  /** For each call, whether the reply asks about it. */
  readonly shown: readonly boolean[];
  readonly accepted?: readonly (boolean | null)[] | undefined;
  readonly statuses?: readonly GateStatus[] | undefined;
  /** No reply came. */
  readonly interrupted?: boolean | undefined;
}

/** What a step can do to one call. */
export interface CallExpectation {
  readonly call: ScriptedCall;
  /** Whether a reply asks about the call. */
  readonly shown: boolean;
  readonly conditions: Conditions;
  /** What the replies say of the call, where the gate is held to that. */
  readonly claims?: Claims | undefined;
  /** The first is the protocol's own. */
  readonly states: readonly CallState[];
}

/** What one delivery can do to one call. */
interface DeliveryEffects extends Omit<CallExpectation, "states"> {
  readonly callStep: number | undefined;
  readonly behaviours: (state: CallState) => readonly Behaviour[];
}

/** What is known of a call between steps. */
interface Tracked {
  readonly call: ScriptedCall;
  readonly ids: ReadonlySet<string>;
  readonly wasShown: boolean;
  /** What the agent was last told of it. */
  readonly status: GateStatus | undefined;
  readonly states: readonly CallState[];
}

/** A clock that steps back by at most this many seconds stands for a worker that is a little behind the others. */
const skew = 5;

/** For how many seconds a gate that is held to the protocol keeps an outcome through its clean-ups. */
const outcomeKept = 86_400;

/** Whether the call runs in every state. */
export function mustRun({ states }: CallExpectation): boolean {
  return states.every(({ ran }) => ran);
}

/** Whether the call runs in some state. */
export function mayRun({ states }: CallExpectation): boolean {
  return states.some(({ ran }) => ran);
}

/** Whether the gate asks about the call in every state. */
export function mustAsk({ states }: CallExpectation): boolean {
  return states.every(({ asked }) => asked);
}

/** Follows the calls of one Host. */
export class Oracle {
  readonly #script: Omit<GateScript, "steps">;
  readonly #strict: boolean;
  readonly #deployments = new Map<number, DeployedChanges>();
  readonly #calls = new Map<string, Tracked>();
  readonly #callSteps = new Map<CallStep, number>();
  #latestTime = Number.NEGATIVE_INFINITY;
  #storeIsDamaged = false;
  #isCleanedUp = false;
  /** How the outcome of a call that ran may have been lost by now. */
  readonly #excuses = new Set<GateStatus>();

  /** @param strict accepts the protocol's own behaviour alone, as a SHOULD does. */
  constructor(script: Omit<GateScript, "steps">, strict: boolean) {
    this.#script = script;
    this.#strict = strict;
  }

  /** Every call that has been made. */
  get calls(): ScriptedCall[] {
    return [...this.#calls.values()].map(({ call }) => call);
  }

  deploy(worker: number, change: Change, now: number): void {
    this.#deployments.set(worker, [...this.#deploymentOf(worker), change]);
    this.#isCleanedUp ||= change.cleanUp === true;
    if (change.cleanUp && now > (this.#script.startTime ?? startTime) + outcomeKept) this.#excuses.add("pruned");
  }

  /** The worker's successor starts from the initial deployment. */
  kill(worker: number): void {
    this.#deployments.delete(worker);
    this.#excuses.add("unknown");
  }

  /** From now on the gate may refuse anything. */
  damageStore(): void {
    this.#storeIsDamaged = true;
  }

  /** Whether the caller's conversation may hold an open question about some call that this step does not make. */
  isBusy(step: CallStep, now: number): boolean {
    const own = new Set(parseCalls(step, step.as).map(({ identity }) => identity));
    return [...this.#calls.values()].some(
      ({ call, states }) =>
        differences(call.principal, step.as).every((field) => field === "delegation") &&
        !own.has(call.identity) &&
        states.some((state) => hasOpenQuestion(state, now)),
    );
  }

  /** What simultaneous deliveries can do to each call that they touch. Any of them may come first. */
  expect(deliveries: readonly DeliveredRequest[]): CallExpectation[] {
    if (deliveries.some(({ step }) => step.failStore)) this.#excuses.add("unknown");
    const visits = deliveries.flatMap((delivery) => {
      const { step } = delivery;
      return step.op === "call" ? this.#visitsOfCall(step, delivery) : this.#visitsOfAnswer(step, delivery);
    });
    // An answer may be stored before a rival's request, and be resumed only after it. Other gates have wider choices.
    const answersAlone = (this.#isStrict && deliveries.length > 1 ? deliveries : []).flatMap((delivery) => {
      const step = delivery.step.op === "answer" && { ...delivery.step, resume: false as const };
      return step ? this.#visitsOfAnswer(step, { ...delivery, step }) : [];
    });
    for (const { now } of deliveries) this.#latestTime = Math.max(this.#latestTime, now);

    return [...groupBy(visits, ({ call }) => call.identity).values()].map((rivals) => {
      const [{ call, conditions }] = rivals;
      const whole = rivals.map((_, first) => [...rivals.slice(first), ...rivals.slice(0, first)]);
      const split = answersAlone.flatMap((early) =>
        early.call.identity === call.identity ? whole.map((order) => [early, ...order]) : [],
      );
      const orders = [...whole, ...split];
      const states = orders.flatMap((order) =>
        order.reduce((before, visit) => this.#after(before, visit), this.#statesOf(call)),
      );
      // In a race, each reply tells of its own moment. Only a no is sure to outlast the others.
      const claims =
        rivals.length > 1 ? { isStopped: rivals.some(({ claims }) => claims?.isStopped) } : rivals[0].claims;
      return { call, conditions, claims, shown: rivals.some(({ shown }) => shown), states };
    });
  }

  /** Keeps the states that agree with what happened. */
  observe({ call, shown, claims, states }: CallExpectation, ran: boolean): void {
    const alike = states.filter((state) => state.ran === ran && !(claims && untruth(claims, call, state)));
    const agreeing = alike.filter((state) => (shown ? hasQuestion(state) : !state.asked));
    // A needless question breaks no MUST, so the states outlive one.
    const kept = distinct((agreeing.length > 0 ? agreeing : alike).map(settled));
    const before = this.#calls.get(call.identity);
    const ids = new Set(before?.ids).add(call.id);
    this.#calls.set(call.identity, {
      call,
      ids,
      status: claims?.status ?? before?.status,
      wasShown: shown || before?.wasShown === true,
      states: kept.length > 0 ? kept : [unmade],
    });
  }

  #visitsOfCall(step: CallStep, delivery: DeliveredRequest): DeliveryEffects[] {
    const callStep = this.#callSteps.get(step) ?? this.#callSteps.size;
    this.#callSteps.set(step, callStep);
    const asksAny = delivery.shown.includes(true);
    const isBusy = !asksAny && !step.traffic && this.isBusy(step, delivery.now);
    const mayFail = this.#mayFail(delivery);

    return parseCalls(step, step.as).map((call) => {
      const shown = delivery.shown[call.position] === true;
      const hasNewId = this.#calls.get(call.identity)?.ids.has(call.id) === false;
      const arrival = { hasNewId, waitsForBatch: asksAny && !shown, isBusy, mayFail };
      const behaviours = (state: CallState): Behaviour[] =>
        this.#isStrict
          ? strictlyOnCall(this.#circumstances(state, mayFail), hasNewId)
          : onCall({ ...arrival, isRetry: isProposed(state) });
      const claims = this.#isStrict ? this.#claims(call, delivery) : undefined;
      return { call, shown, conditions: this.#conditions(call, delivery), claims, callStep, behaviours };
    });
  }

  /** An answer reaches the calls that it is for. Another sender's, or another Host's, may also pass for new calls. */
  #visitsOfAnswer(step: AnswerStep, delivery: DeliveredRequest): DeliveryEffects[] {
    const callStep = this.#callSteps.get(step.to);
    const isCallers = differences(step.as, step.to.as).length === 0;
    const answered = callStep === undefined ? [] : this.#visitsOfQuestions(step, delivery, callStep, isCallers);
    if (isCallers && callStep !== undefined) return answered;
    const carried = parseCalls(step.to, step.as).map((call) => {
      const conditions = this.#conditions(call, delivery);
      const isTheirs = this.#calls.get(call.identity)?.wasShown && conditions.approver === step.as?.subject;
      const behaviours = (state: CallState): Behaviour[] =>
        this.#isStrict
          ? strictlyOnResume(this.#circumstances(state, this.#mayFail(delivery)), "maybe")
          : onCarriedByAnother((isTheirs && delivery.answers[call.position]) || null);
      return { call, shown: false, conditions, callStep: undefined, behaviours };
    });
    return [...answered, ...carried];
  }

  #visitsOfQuestions(
    step: AnswerStep,
    delivery: DeliveredRequest,
    callStep: number,
    isCallers: boolean,
  ): DeliveryEffects[] {
    const { asked, answers } = delivery;
    const calls = parseCalls(step.to, step.to.as);
    const isIrregular =
      this.#mayFail(delivery) || step.edit !== undefined || answers.some((each) => each !== null && !isDecisive(each));
    // A call that waits for its batch shares the fate of every question in it.
    const batchIsOpen = (): boolean =>
      calls
        .filter(({ position }) => asked[position])
        .every((call) =>
          this.#statesOf(call).every((state) => takes("yes", state, this.#conditions(call, delivery), callStep)),
        );
    const batch = {
      resumes: step.resume === false ? "no" : isCallers ? "yes" : "maybe",
      asksNext: delivery.shown.includes(true),
      partial: answers.some((each, position) => asked[position] && each === null),
    } as const;

    return calls.map((call) => {
      const conditions = this.#conditions(call, delivery);
      const answer = answers[call.position] ?? null;
      const wasAsked = asked[call.position] === true;
      const shown = delivery.shown[call.position] === true;
      const differsFrom = ({ approver: subject = "" }: Conditions): (keyof GatePrincipal)[] =>
        differences(step.as, call.principal && { ...call.principal, subject });
      if (this.#isStrict) {
        // A worker whose clock is behind has no excuse to refuse a no.
        const mayFail = !!step.edit || (isStrictNo(answer) ? this.#mayBreak(delivery) : this.#mayFail(delivery));
        const behaviours = (state: CallState): Behaviour[] => {
          const differs = differsFrom(state.proposals.at(-1)?.madeUnder ?? conditions);
          return strictlyOnAnswer(this.#circumstances(state, mayFail), { ...batch, answer, differs });
        };
        // An edited delivery may be about other calls.
        const claims = step.edit
          ? undefined
          : this.#claims(call, isCallers ? delivery : { ...delivery, statuses: undefined });
        return { call, shown, conditions, claims, callStep, behaviours };
      }

      const differs = differsFrom(conditions);
      const accepted = delivery.accepted?.[call.position] === true && !step.edit && !this.#storeIsDamaged;
      const behaviours = (state: CallState): Behaviour[] => {
        const doubtful = isIrregular || !(wasAsked ? takes(answer, state, conditions, callStep) : batchIsOpen());
        const mayBeUndecided = latestEnd(state) === "denied";
        return onAnswer({ ...batch, answer, differs, wasAsked, mayBeUndecided, accepted, doubtful });
      };
      return { call, shown, conditions, callStep, behaviours };
    });
  }

  /** Nothing is demanded of a gate whose store has been edited, but that it is safe. */
  get #isStrict(): boolean {
    return this.#strict && !this.#storeIsDamaged;
  }

  #circumstances(state: CallState, mayFail: boolean): Circumstances {
    return { state, mayFail, isCleanedUp: this.#isCleanedUp };
  }

  #claims({ identity, position }: ScriptedCall, delivery: DeliveredRequest): Claims {
    const status = delivery.statuses?.[position];
    const accepted = delivery.accepted?.[position] ?? undefined;
    const mayFail = this.#mayFail(delivery);
    return {
      mayFail,
      status: status === "undecided" && mayFail ? undefined : status,
      accepted: accepted || (mayFail ? undefined : accepted),
      isStopped: accepted && isStrictNo(delivery.answers[position]),
      // An unknown outcome is kept until someone resolves it.
      excuses:
        this.#calls.get(identity)?.status === "unknown"
          ? [...this.#excuses].filter((each) => each !== "pruned")
          : [...this.#excuses],
    };
  }

  #after(states: readonly CallState[], { behaviours, conditions, callStep }: DeliveryEffects): CallState[] {
    const next = states.flatMap((state) =>
      behaviours(state).flatMap((behaviour) => advance(state, behaviour, conditions, callStep)),
    );
    return distinct(next);
  }

  #statesOf({ identity }: ScriptedCall): readonly CallState[] {
    return this.#calls.get(identity)?.states ?? [unmade];
  }

  #deploymentOf(worker: number): DeployedChanges {
    return this.#deployments.get(worker) ?? [{ extensions: [...(this.#script.extensions ?? [])] }];
  }

  #conditions(call: ScriptedCall, { step, now }: DeliveredRequest): Conditions {
    return conditionsFor(call, this.#deploymentOf(step.worker ?? 0), {
      now: this.#isBehind(now) ? this.#latestTime : now,
      ttl: this.#script.ttl ?? ttl,
      strict: this.#strict,
      mayTimeOut: this.#script.timeLimit !== undefined,
    });
  }

  #isBehind(now: number): boolean {
    return now < this.#latestTime && this.#latestTime <= now + skew;
  }

  #mayFail(delivery: DeliveredRequest): boolean {
    return this.#mayBreak(delivery) || this.#isBehind(delivery.now);
  }

  #mayBreak({ step, interrupted = false }: DeliveredRequest): boolean {
    return interrupted || step.failStore !== undefined || this.#storeIsDamaged;
  }
}

/** Whether a gate in this state has to take the approver's answer: its question is open, and nothing has voided it. */
function takes(answer: GateAnswer, state: CallState, conditions: Conditions, callStep: number): boolean {
  if (finalEnd(state) !== undefined || !hasOpenQuestion(state, conditions.now)) return false;
  const after = advance(state, answer === "no" ? honestNo : honestYes, conditions, callStep);
  return after.every((each) => finalEnd(each) !== undefined);
}

function differences(one: GatePrincipal | null, other: GatePrincipal | null): (keyof GatePrincipal)[] {
  return (["tenant", "subject", "session", "delegation"] as const).filter((field) => one?.[field] !== other?.[field]);
}
