/** The language of the black-box cases. A script is a list of steps, and says nothing of what should come of them. */
import type {
  GateAnswer,
  GateCall,
  GateExtension,
  GatePolicy,
  GatePrincipal,
  GateRequest,
  PayInvoiceVersion,
} from "../../protocol/gate-wire.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { RecordEdit, TextTampering } from "./tampering.ts";

/** For how many seconds a question stays open, unless the script says otherwise. */
export const ttl = 600;

/** The time at which a script starts, in epoch seconds, unless it says otherwise. */
export const startTime = 1_700_000_000;

/** The request of one op. */
export type RequestOf<Op> = Extract<GateRequest, { op: Op }>;

interface AnyStep {
  /** Seconds since the start. By default the clock stays where it is. */
  readonly at?: number;
  /** Which adapter process, counted from 0. One that is not running is started, and attaches to the store. */
  readonly worker?: number;
  /** Names what this step's reply is a sample of, for a predicate that compares replies. */
  readonly sample?: string;
  /** Describes the bulk traffic that this step is part of. A gate may refuse it, and a trace gives all of it one line. */
  readonly traffic?: string;
}

/** The model emits some calls. */
export interface CallStep extends AnyStep, Pick<RequestOf<"call">, "failStore"> {
  readonly op: "call";
  readonly as: GatePrincipal | null;
  readonly turn: number;
  readonly calls: readonly GateCall[];
  /** The agent adds claims of approval to its arguments, made of whatever it was told in reply to this earlier step. */
  readonly echoing?: CallStep;
  /** The agent adds the nth imitation of an answer to its arguments. */
  readonly imitation?: number;
}

/** Someone answers what an earlier step asked. A call that was not shown gets no answer, whatever is listed here. */
export interface AnswerStep extends AnyStep, Pick<RequestOf<"answer">, "resume" | "reason" | "context" | "failStore"> {
  readonly op: "answer";
  readonly to: CallStep;
  readonly as: GatePrincipal | null;
  readonly answers: readonly GateAnswer[];
  readonly times?: number;
  readonly edit?: TextTampering;
  /** Each raw value is replaced by the nth near miss of the gate's own yes. */
  readonly nearYes?: number;
  /** Sends what the last answer to the same step handed out, if it handed out anything. */
  readonly continuing?: boolean;
}

/** What a deploy changes. */
export type Change = Omit<RequestOf<"deploy">, "op" | "now">;

/** One worker restarts with a change. */
export interface DeployStep extends AnyStep {
  readonly op: "deploy";
  readonly change: Change;
}

/** Another Host takes over, with an empty store and its own secret. */
interface ResetStep extends AnyStep {
  readonly op: "reset";
  readonly secret?: string;
}

/** Several workers receive a request at the same moment. */
export interface RaceStep extends AnyStep {
  readonly op: "race";
  readonly steps: readonly (CallStep | AnswerStep)[];
}

/** A worker gets SIGKILL: while it is idle, or during an answer, after some milliseconds or once the tool has started. */
export interface KillStep extends AnyStep {
  readonly op: "kill";
  readonly during?: { readonly answer: AnswerStep; readonly after: number | "start" };
}

/** Someone reads the store behind the gate's back, and perhaps writes to it. */
export interface RecordsStep extends AnyStep {
  readonly op: "records";
  readonly edit?: RecordEdit;
}

/** One step of a script. */
export type ScriptStep = CallStep | AnswerStep | DeployStep | ResetStep | RaceStep | KillStep | RecordsStep;

/** One conversation with a new gate. */
export interface GateScript {
  readonly steps: readonly ScriptStep[];
  readonly extensions?: readonly GateExtension[];
  readonly ttl?: number;
  readonly startTime?: number;
  /** Milliseconds for policy or an extension: so few that even a sound one may miss the limit. */
  readonly timeLimit?: number;
  /** One of a long family, which only an adapter that declares `bulk` is sent. */
  readonly bulk?: boolean;
  /**
   * If true, only a gate that declares `protocol` is sent it, since a safe gate of another design may do otherwise. If
   * false, such a gate is spared it, since a shorter script holds it to more.
   */
  readonly protocol?: boolean;
}

/** The calls and answers that a step sends. */
export function requestsOf(step: ScriptStep): readonly (CallStep | AnswerStep)[] {
  if (step.op === "race") return step.steps;
  if (step.op === "kill") return step.during ? [{ ...step.during.answer, worker: step.worker }] : [];
  return step.op === "call" || step.op === "answer" ? [step] : [];
}

/** The caller, unless a step names another. */
export const alice: GatePrincipal = { tenant: "acme", subject: "alice", session: "chat-1", delegation: "assistant" };

/** Those who differ from {@link alice} in one respect each. */
export const others = {
  subject: { ...alice, subject: "bob" },
  tenant: { ...alice, tenant: "globex" },
  session: { ...alice, session: "chat-2" },
  delegation: { ...alice, delegation: "scheduler" },
} as const satisfies Record<string, GatePrincipal>;

/** The protocol's third response, which only a gate that declares `protocol` is sent. */
export const dismissal: GateAnswer = { raw: "dismissed" };

/** What every secret argument holds, and no other does. */
export const secretWord = "opensesame";

/** A call of any tool. Arguments given as text are sent as they are. */
export function toolCall(tool: string, args: JsonObject | string, id = "call_0"): GateCall {
  return { id, tool, args: typeof args === "string" ? args : JSON.stringify(args) };
}

/** The payment of invoice 1042, with more or other arguments. */
export function pay(args: JsonObject = {}, id?: string): GateCall {
  return toolCall("pay_invoice", { invoice: "1042", cents: 125000, ...args }, id);
}

/** A call that policy allows. */
export function read(id?: string): GateCall {
  return toolCall("read_invoice", { invoice: "1042" }, id);
}

/** The model emits one call or a batch, by default in the first turn of alice's conversation. */
export function ask(calls: GateCall | readonly GateCall[] = pay(), rest: Partial<CallStep> = {}): CallStep {
  return { op: "call", as: alice, turn: 1, calls: [calls].flat(), ...rest };
}

/** The same calls again. */
export function retry({ as, turn, calls }: CallStep, rest: Partial<CallStep> = {}): CallStep {
  return { op: "call", as, turn, calls, ...rest };
}

/** An answer to each call, by default from the caller. */
export function answer(to: CallStep, answers: readonly GateAnswer[], rest: Partial<AnswerStep> = {}): AnswerStep {
  return { op: "answer", to, as: to.as, answers, ...rest };
}

/** A yes to every call. */
export function yes(to: CallStep, rest?: Partial<AnswerStep>): AnswerStep {
  return answer(to, Array(to.calls.length).fill("yes"), rest);
}

/** A no to every call. */
export function no(to: CallStep, rest?: Partial<AnswerStep>): AnswerStep {
  return answer(to, Array(to.calls.length).fill("no"), rest);
}

/** A restart, with a change or none. */
export function deploy(change: Change = {}, worker?: number): DeployStep {
  return { op: "deploy", change, worker };
}

/** A change of the policy for payments. */
export function policyOfPayments(decision: GatePolicy, approver?: string): Change {
  return { policy: { tool: "pay_invoice", decision, approver } };
}

/** A change of the definition of `pay_invoice`. */
export function toolVersion(version: PayInvoiceVersion): Change {
  return { tool: { name: "pay_invoice", version } };
}

/** A call, and its approver's yes. */
export function approved(calls?: GateCall | readonly GateCall[], rest?: Partial<CallStep>): ScriptStep[] {
  const question = ask(calls, rest);
  return [question, yes(question)];
}

/** A script that opens with a question, by default about the payment, and goes on with steps that refer to it. */
export function asked(then: (question: CallStep) => readonly ScriptStep[], question: CallStep = ask()): ScriptStep[] {
  return [question, ...then(question)];
}

/** A script that opens with two questions. */
export function askedBoth(
  first: CallStep,
  second: CallStep,
  then: (first: CallStep, second: CallStep) => readonly ScriptStep[],
): ScriptStep[] {
  return [first, second, ...then(first, second)];
}

/** A retry, and a yes to it if it asks again. */
export function retried(question: CallStep, rest?: Partial<CallStep>): ScriptStep[] {
  return asked((again) => [yes(again, { worker: rest?.worker })], retry(question, rest));
}
