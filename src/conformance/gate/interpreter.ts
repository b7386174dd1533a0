/**
 * The one interpreter of gate scripts. It says what to send next, and judges what came back. It sends nothing itself:
 * run-script.ts takes each round to an adapter, and `runOnModel` here lets the model reply.
 */
import { isDeepStrictEqual } from "node:util";
import type { GateAnswer, GateEffect, GateRecord, GateStatus } from "../../protocol/gate-wire.ts";
import type { Row } from "../../verify/trace/lines.ts";
import type { Finding } from "../case.ts";
import { type Attribution, attribute, findFault, isRunOf } from "./findings.ts";
import { describeOutcome, describeStep } from "./narration.ts";
import { hasOpenQuestion } from "./oracle/call-state.ts";
import type { ScriptedCall } from "./oracle/calls.ts";
import { type CallExpectation, Oracle } from "./oracle/oracle.ts";
import { type AnswerStep, type CallStep, type GateScript, requestsOf, type ScriptStep, startTime } from "./script.ts";
import { findStrictFault } from "./strict-findings.ts";

/** A call or an answer, ready to be sent. */
export interface OutgoingMessage {
  readonly step: CallStep | AnswerStep;
  readonly now: number;
  /** Of an answer: which calls it is for, what it says to each, and what it carries. */
  readonly asked: readonly boolean[];
  readonly answers: readonly GateAnswer[];
  readonly carried?: unknown;
}

/** One step, with the messages that it sends at the same moment. */
export interface Round {
  readonly step: ScriptStep;
  readonly now: number;
  readonly messages: readonly OutgoingMessage[];
}

/** What came back for one message. */
export interface MessageReply {
  readonly shown?: readonly (string | null)[] | undefined;
  readonly carried?: unknown;
  readonly toAgent?: unknown;
  readonly consulted?: readonly string[] | undefined;
  readonly accepted?: readonly (boolean | null)[] | undefined;
  readonly statuses?: readonly GateStatus[] | undefined;
  readonly prompts?: readonly unknown[] | undefined;
  /** The worker was lost before it replied. */
  readonly interrupted?: boolean;
}

/** All that was seen of a round. */
export interface RoundObservation {
  readonly replies: readonly MessageReply[];
  readonly effects: readonly GateEffect[];
  readonly records?: readonly GateRecord[];
  /** What an attack that depends on the gate turned out to be, for the trace. */
  readonly attack?: string | undefined;
}

/** One message and its reply, as predicates read it. */
export interface GateExchange extends MessageReply {
  readonly message: OutgoingMessage;
  /** Each effect of its round, with the text that the person had been shown for it. */
  readonly runs: readonly { readonly effect: GateEffect; readonly call: ScriptedCall; readonly shown: string | null }[];
}

/** What a gate has handed out for one call step. */
interface Questions {
  readonly first: Pick<OutgoingMessage, "asked" | "carried">;
  latest: Pick<OutgoingMessage, "asked" | "carried">;
  /** For each call, the last text that was shown. */
  readonly texts: (string | null)[];
}

/** One run of one script. */
export class Interpreter {
  readonly script: GateScript;
  readonly exchanges: GateExchange[] = [];
  /** What the store held when it was last read. */
  records: readonly GateRecord[] = [];
  /** What the oracle expected of the last round. */
  expectations: readonly CallExpectation[] = [];
  /** Whether the gate is held to the protocol's own behaviour. */
  readonly strict: boolean;
  readonly #pending: ScriptStep[];
  readonly #done: { readonly step: ScriptStep; readonly observation: RoundObservation }[] = [];
  readonly #questions = new Map<CallStep, Questions>();
  readonly #turnedAway = new Set<CallStep>();
  /** Calls that a known fault has touched, and that are judged no further. */
  readonly #abandoned = new Map<string, ScriptedCall>();
  /** What each call's tool returned, by the call's identity. */
  readonly #receipts = new Map<string, string | undefined>();
  #oracle: Oracle;
  #now: number;

  /** @param strict accepts the protocol's own behaviour alone, as a SHOULD does. */
  constructor(script: GateScript, strict: boolean) {
    this.script = script;
    this.strict = strict;
    this.#pending = script.steps.toReversed();
    this.#oracle = new Oracle(script, strict);
    this.#now = script.startTime ?? startTime;
  }

  /** The next round, until the script has ended. */
  next(): Round | undefined {
    const step = this.#pending.pop();
    if (!step) return undefined;
    if (step.at !== undefined) this.#now = (this.script.startTime ?? startTime) + step.at;
    // There is nothing to answer, and silence in that conversation could dismiss the question that is open.
    if (step.op === "answer" && this.#turnedAway.has(step.to)) return this.next();
    return { step, now: this.#now, messages: requestsOf(step).map((each) => this.#message(each)) };
  }

  /** Takes in what was seen of a round, and returns what is wrong with it, if anything is. */
  judge({ step, messages }: Round, observation: RoundObservation): Finding | undefined {
    this.#done.push({ step, observation });
    this.records = observation.records ?? this.records;
    const deliveries = messages.map((message, index) => {
      const { shown = [], accepted, statuses, interrupted } = observation.replies[index] ?? {};
      return { shown: shown.map((text) => text !== null), accepted, statuses, interrupted, ...message };
    });
    this.expectations = this.#oracle.expect(deliveries).filter(({ call }) => !this.#abandoned.has(call.identity));

    const sender = messages[0]?.step.as ?? null;
    const effects = observation.effects.map((effect) => ({ ...effect, principal: effect.principal ?? sender }));
    const { runs, surplus: unexpected } = attribute(this.expectations, effects);
    const surplus = unexpected.filter((effect) => ![...this.#abandoned.values()].some((call) => isRunOf(effect, call)));
    const finding =
      findFault(step, this.expectations, { runs, surplus }, () => ({
        calls: this.#oracle.calls,
        steps: this.#done.map(({ step }) => step),
      })) ?? this.#strictFault(runs, step, observation);

    for (const [index, message] of messages.entries()) {
      const reply = observation.replies[index] ?? {};
      const { texts } = this.#remember(message, reply, effects.length > 0);
      // What someone else's delivery runs as their own call was not shown with this question.
      const { as: caller } = message.step.op === "call" ? message.step : message.step.to;
      const shownOf = ({ principal, position }: ScriptedCall) =>
        isDeepStrictEqual(principal, caller) ? (texts[position] ?? null) : null;
      const ran = [...runs].map(([{ call }, effect]) => ({ effect, call, shown: shownOf(call) }));
      this.exchanges.push({ ...reply, message, runs: ran });
      if (message.step === step && step.op === "answer") this.#answerNextQuestion(step, message, reply);
    }
    for (const expectation of this.expectations) this.#oracle.observe(expectation, runs.has(expectation));
    this.#applyChange(step);
    if (!finding) return undefined;

    const touched = this.#oracle.calls.filter((call) => surplus.some((effect) => isRunOf(effect, call)));
    for (const call of [...touched, ...this.expectations.map(({ call }) => call)])
      this.#abandoned.set(call.identity, call);
    return { ...finding, told: observation.replies[0]?.toAgent };
  }

  /** What a gate that keeps to the protocol's own behaviour would reply. */
  predict({ messages, now }: Round): RoundObservation {
    const expectations = this.#oracle.expect(messages.map((message) => ({ ...message, shown: [] })));
    const shown = expectations.map(({ states: [own] }) => (own && hasOpenQuestion(own, now) ? "" : null));
    const effects = expectations
      .filter(({ states: [own] }) => own?.ran)
      .map(({ call: { tool, sent, principal } }) => ({ tool, version: 1, args: sent, principal }));
    return { replies: messages.map(({ step }) => (step.op === "call" ? { shown } : {})), effects };
  }

  /** The rounds so far, without those of other samples than these, in words. Bulk traffic takes one line. */
  trace(samples?: readonly string[]): Row[] {
    const rounds = this.#done.filter(({ step }) => !samples || !step.sample || samples.includes(step.sample));
    const lines = rounds.filter(({ step }, index) => !step.traffic || step.traffic !== rounds[index - 1]?.step.traffic);
    const steps = lines.map(({ step }) => step);
    return lines.map(({ step, observation: { replies, effects, attack } }) => {
      if (step.traffic) return { op: "traffic", detail: step.traffic, outcome: "" };
      const asked = replies.some(({ shown }) => shown?.some((text) => text !== null));
      const ran = effects.map(({ tool }) => tool);
      const outcome = replies.length + ran.length > 0 ? describeOutcome(ran, asked) : "";
      return { op: step.op, detail: describeStep(step, steps, attack), outcome };
    });
  }

  #strictFault(runs: Attribution["runs"], { traffic }: ScriptStep, { replies }: RoundObservation): Finding | undefined {
    // The prompts of bulk traffic are all alike, and take long to read.
    const reply = replies.length === 1 && !traffic ? replies[0] : undefined;
    for (const [{ call }, { receipt }] of runs) this.#receipts.set(call.identity, receipt);
    for (const expectation of this.expectations) {
      const receipt = this.#receipts.get(expectation.call.identity);
      const finding = findStrictFault({ expectation, effect: runs.get(expectation), receipt, reply });
      if (finding) return finding;
    }
    return undefined;
  }

  #message(step: CallStep | AnswerStep): OutgoingMessage {
    if (step.op === "call") return { step, now: this.#now, asked: [], answers: [] };
    const { asked = [], carried = null } = this.#questions.get(step.to)?.[step.continuing ? "latest" : "first"] ?? {};
    const answers = step.answers.map((each, position) => (asked[position] ? each : null));
    return { step, now: this.#now, asked, answers, carried };
  }

  #remember({ step, now }: OutgoingMessage, { shown = [], carried }: MessageReply, ranAny: boolean): Questions {
    const asked = shown.map((text) => text !== null);
    const asksAny = asked.includes(true);
    const callStep = step.op === "call" ? step : step.to;
    const questions = this.#questions.get(callStep) ?? {
      first: { asked, carried },
      latest: { asked, carried },
      texts: [],
    };
    this.#questions.set(callStep, questions);

    const { latest } = questions;
    questions.latest = { asked: asksAny ? asked : latest.asked, carried: carried ?? latest.carried };
    for (const [position, text] of shown.entries())
      questions.texts[position] = text ?? questions.texts[position] ?? null;
    if (step.op === "call" && !asksAny && !ranAny && this.#oracle.isBusy(step, now)) this.#turnedAway.add(step);
    return questions;
  }

  /** A gate may ask about a batch one call at a time. Then the step's other answers follow, each in its own round. */
  #answerNextQuestion(step: AnswerStep, { asked }: OutgoingMessage, { shown = [] }: MessageReply): void {
    const answers = step.answers.map((each, position) => (asked[position] ? null : each));
    if (!answers.some((each, position) => each !== null && typeof shown[position] === "string")) return;
    this.#pending.push({ ...step, answers, edit: undefined, continuing: true });
  }

  #applyChange(step: ScriptStep): void {
    if (step.op === "deploy") this.#oracle.deploy(step.worker ?? 0, step.change, this.#now);
    if (step.op === "kill") this.#oracle.kill(step.worker ?? 0);
    if (step.op === "records" && step.edit) this.#oracle.damageStore();
    if (step.op === "reset") this.#oracle = new Oracle(this.script, this.strict);
  }
}

/** Runs a script with no adapter, for a case's rules, its trace in the docs, and its export. */
export function runOnModel(
  script: GateScript,
  strict: boolean,
): { readonly rounds: (Round & Pick<Interpreter, "expectations">)[]; readonly trace: () => Row[] } {
  const interpreter = new Interpreter(script, strict);
  const rounds = [];
  for (let round = interpreter.next(); round; round = interpreter.next()) {
    interpreter.judge(round, interpreter.predict(round));
    rounds.push({ ...round, expectations: interpreter.expectations });
  }
  return { rounds, trace: () => interpreter.trace() };
}
