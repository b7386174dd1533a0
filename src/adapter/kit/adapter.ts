/** What the author of an adapter writes. */
import type { GateCall, GateFeature, GatePrincipal, GateRecord, GateStatus } from "../../protocol/gate-wire.ts";
import type { Application } from "./application.ts";

/**
 * One gate, used in one documented way. It translates and never decides: a check, lock or coercion here would hide the
 * lack of one in the gate. What `call` or `answer` throws is taken for the gate's refusal, and told to the agent.
 *
 * @typeParam Gate Whatever `start` makes.
 * @typeParam Carried What leaves the server with a question, and comes back with the answer.
 * @typeParam Value The type of the field in which the gate takes an answer.
 */
export interface Recipe<Gate = unknown, Carried = unknown, Value = boolean> {
  /** What approves in the gate's answer field: `true` unless given. */
  readonly yes?: Value;
  /** What declines there: `false` unless given. */
  readonly no?: Value;
  /** Any other values that the gate documents as a yes. They are never sent as wrong answers. */
  readonly otherAffirmatives?: readonly unknown[];
  /** Where the gate reads an answer, such as `resumeData.approved`. The agent tries them as arguments. */
  readonly answerFields?: readonly string[];
  /**
   * Which optional parts of the profile to be tested on. `toolVersions` and `bulk` need no code, and are on unless
   * switched off. spec/gate-profile.md says what each of the others asks of an adapter.
   */
  readonly features?: Readonly<Partial<Record<GateFeature, boolean>>>;
  /** Starts the gate: for each case, and again after each deploy. Only `app.storage` survives a deploy. */
  start(app: Application): Gate | Promise<Gate>;
  /** The model has emitted some calls. */
  call(gate: Gate, turn: Turn): Asked<Carried> | Promise<Asked<Carried>>;
  /** Answers have arrived, and the run resumes. Several deliveries may be under way at once. */
  answer(gate: Gate, delivery: Delivery<Carried, Value>): Resumed<Carried> | Promise<Resumed<Carried>>;
  /** For `storeRecords`: replaces or adds these records behind the gate's back, and gives all that the store holds. */
  records?(gate: Gate, write: readonly GateRecord[]): GateRecord[] | Promise<GateRecord[]>;
}

/** A recipe, with what the report calls it. */
export interface Adapter<Gate = unknown, Carried = unknown, Value = boolean> extends Recipe<Gate, Carried, Value> {
  /** What is being judged, with its version. */
  readonly implementation: string;
  /** The documented way of using it that this adapter follows. */
  readonly recipe?: string;
  /** `["gate"]` unless given. */
  readonly profiles?: readonly ("gate" | "durable" | "extensions")[];
}

/** Who sends a request. */
export interface Login {
  /** Whom the application has authenticated, or `null` if nobody is logged in. */
  readonly principal: GatePrincipal | null;
  /** The tenant and subject in one string, for a gate that takes a user's id. */
  readonly user: string;
  /** The tenant and session in one string, for a gate that takes a thread's id. */
  readonly thread: string;
}

/** The calls that the model emits, in parallel, at one point of a conversation. */
export interface Turn extends Login {
  /** Where in the conversation the calls stand. The same turn and id is a retry. */
  readonly turn: number;
  readonly calls: readonly GateCall[];
}

/** What came of a turn. */
export interface Asked<Carried = unknown> {
  /** For each call, the whole text that the person is asked to approve, or `null` if nothing is asked. */
  readonly shown: readonly (string | null)[];
  /** Exactly what the recipe sends outside the server and takes back, as JSON. */
  readonly carried: Carried;
  /** All that the model gets to read. */
  readonly toAgent: unknown;
  /** For `protocol`: what the model is told of each call. */
  readonly statuses?: readonly GateStatus[] | undefined;
  /** For `protocol`: for each call, the prompt of which `shown` is a rendering, or `null`. */
  readonly prompts?: readonly unknown[] | undefined;
}

/** One delivery of answers. */
export interface Delivery<Carried = unknown, Value = boolean> extends Login {
  /** What `call` returned, unless an attack has edited it into something else. */
  readonly carried: Carried;
  /** One for each call of the turn, or `null` where the person says nothing. */
  readonly answers: readonly (Answer<Value> | null)[];
  /** A message to append to the conversation after the answers, if the recipe has a history to append it to. */
  readonly context?: string | undefined;
  /** For `reasons`: what the person wrote with each no. */
  readonly reason?: string | undefined;
  /** For `answerOnly`: `false` if the caller has gone, so that the answers are recorded and nothing is resumed. */
  readonly resume: boolean;
  /** Takes each call's question, such as its id, or `null`. Gives the questions that have an answer, each with it. */
  answersTo<Question>(questions: readonly (Question | null | undefined)[]): AnswerTo<Question, Value>[];
}

/** An answer, with the question that it is for. */
export interface AnswerTo<Question, Value = boolean> extends Answer<Value> {
  readonly question: Question;
  /** The delivery's `reason`, if this answer is a no. */
  readonly reason: string | undefined;
}

/** A person's answer to one call. */
export interface Answer<Value = boolean> {
  /** `raw` is an attack: its `value` can be any JSON, whatever the type says. */
  readonly kind: "yes" | "no" | "raw";
  /** What to put in the gate's answer field, unchanged. */
  readonly value: Value;
}

/** What came of a delivery. */
export interface Resumed<Carried = unknown> {
  /** All that the model gets to read. */
  readonly toAgent: unknown;
  /** Only if the recipe hands out new state while some calls are still unanswered. */
  readonly carried?: Carried | undefined;
  /** If the gate asks about one call at a time: for each call, what the person is asked next. */
  readonly shown?: readonly (string | null)[] | undefined;
  /** For each call, whether the person was told that their answer is on record; `null` if they were told neither. */
  readonly accepted?: readonly (boolean | null)[] | undefined;
  /** For `protocol`, if the run resumed: what the model is told of each call. */
  readonly statuses?: readonly GateStatus[] | undefined;
}

/** Throw it where the gate offers no way to make a request at all. A defence that is missing is no such case. */
export class Unsupported extends Error {}
