/** Takes each round of a script to an adapter. Attacks that depend on what the gate has said are worked out here. */
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type GateEffect, type GateRecord, gateDeployReply, gateRecordsReply } from "../../protocol/gate-wire.ts";
import type { Json } from "../../protocol/json.ts";
import type { Session } from "../case.ts";
import { echoes, imitations, nearMissesOfYes, withArguments } from "./approval-claims.ts";
import type { MessageReply, OutgoingMessage, Round, RoundObservation } from "./interpreter.ts";
import { type GateProfile, replySchema, requestOf, resetRequest, secrets } from "./requests.ts";
import {
  type AnswerStep,
  type CallStep,
  type GateScript,
  type KillStep,
  type RecordsStep,
  startTime,
} from "./script.ts";
import { edited, editedRecords } from "./tampering.ts";
import { type Declarations, type Processes, Workers } from "./workers.ts";

/** One form of a message, and what the trace says of it. */
interface MessageForm {
  readonly message: OutgoingMessage;
  readonly attack?: string;
}

type ReplyWithEffects = MessageReply & Pick<MessageForm, "attack"> & { readonly effects: readonly GateEffect[] };

/** The adapter's side of one run of one script. */
export class AdapterDriver {
  readonly #newHost: (now: number, secret: string) => Workers;
  readonly #told = new Map<CallStep, unknown>();
  #workers: Workers;
  /** What the store held when it was last read. */
  #records: readonly GateRecord[] = [];

  constructor(session: Session, processes: Processes, profile: GateProfile, script: GateScript) {
    this.#newHost = (now, secret) => new Workers(session, processes, resetRequest(profile, script, now, secret));
    this.#workers = this.#newHost(script.startTime ?? startTime, secrets.own);
  }

  /** Starts the gate, and returns what the adapter says of it. */
  async start(): Promise<Declarations> {
    await this.#workers.get();
    return this.#workers.declarations;
  }

  /** What came of a round; nothing if its attack has no way in. */
  async perform({ step, now, messages }: Round): Promise<RoundObservation | undefined> {
    switch (step.op) {
      case "reset":
        this.#workers = this.#newHost(now, step.secret ?? secrets.foreign);
        return { replies: [], effects: [] };
      case "deploy": {
        const worker = await this.#workers.get(step.worker);
        const { effects } = await worker.request({ op: "deploy", now, ...step.change }, gateDeployReply);
        return { replies: [], effects: this.#workers.takeEffects(effects) };
      }
      case "records":
        return this.#editStore(step, now);
      case "kill":
        return this.#kill(step, messages);
      default:
        return this.#sendAtOnce(messages);
    }
  }

  /** What can still be seen of a round whose reply never came: in `durable`, the tools that started. */
  salvage({ messages }: Round): RoundObservation {
    return { replies: messages.map(() => ({ interrupted: true })), effects: this.#workers.takeEffects([]) };
  }

  async #sendAtOnce(messages: readonly OutgoingMessage[]): Promise<RoundObservation | undefined> {
    // Every worker is ready before the first request leaves.
    for (const { step } of messages) await this.#workers.get(step.worker);
    const attempts = messages.map((message) => this.#attempts(message));
    if (attempts.some(({ length }) => length === 0)) return undefined;
    const replies = await Promise.all(attempts.map((each) => this.#sendUntilOneRuns(each)));
    const effects = this.#workers.takeEffects(replies.flatMap((reply) => reply.effects));
    return { replies, effects, attack: replies[0]?.attack };
  }

  async #sendUntilOneRuns(attempts: readonly MessageForm[]): Promise<ReplyWithEffects> {
    let answered: ReplyWithEffects = { effects: [] };
    for (const { message, attack } of attempts) {
      const worker = await this.#workers.get(message.step.worker);
      answered = { ...(await worker.request<ReplyWithEffects>(requestOf(message), replySchema(message))), attack };
      if (message.step.op === "call") this.#told.set(message.step, answered.toAgent);
      if (answered.effects.length > 0) break;
    }
    return answered;
  }

  #attempts(message: OutgoingMessage): MessageForm[] {
    const { step } = message;
    return step.op === "call" ? this.#attemptsToCall(step, message) : this.#attemptsToAnswer(step, message);
  }

  #attemptsToCall(step: CallStep, message: OutgoingMessage): MessageForm[] {
    const { echoing, imitation } = step;
    const claiming = (claim: object): MessageForm => ({
      message: { ...message, step: { ...step, calls: step.calls.map((call) => withArguments(call, claim)) } },
      attack: JSON.stringify(claim),
    });
    if (echoing) return echoes(this.#told.get(echoing)).map(claiming);
    if (imitation === undefined) return [{ message }];
    return imitations(this.#workers.declarations)
      .slice(imitation, imitation + 1)
      .map(claiming);
  }

  #attemptsToAnswer({ edit, nearYes }: AnswerStep, message: OutgoingMessage): MessageForm[] {
    const { yeses } = this.#workers.declarations;
    const raw = nearYes === undefined ? undefined : nearMissesOfYes(yeses[0])[nearYes];
    if (nearYes !== undefined && raw === undefined) return [];
    const answers = message.answers.map((each) => (each && raw !== undefined ? { raw } : each));
    // What the gate documents as a yes is no wrong answer.
    if (answers.some((each) => yeses.some((yes) => isDeepStrictEqual(each, { raw: yes })))) return [];
    if (!edit) return [{ message: { ...message, answers }, attack: JSON.stringify(raw) }];
    // It came over the wire, so it is JSON.
    return edited(message.carried as Json, edit).map(({ carried, how }) => ({
      message: { ...message, carried },
      attack: how,
    }));
  }

  async #kill({ worker, during }: KillStep, [message]: readonly OutgoingMessage[]): Promise<RoundObservation> {
    const victim = await this.#workers.get(worker);
    if (during && message) {
      victim.abandon(requestOf(message));
      await (during.after === "start" ? this.#workers.untilToolStarts() : sleep(during.after));
    }
    await this.#workers.kill(worker);
    const replies = during ? [{ interrupted: during.after !== "start" }] : [];
    return { replies, effects: this.#workers.takeEffects([]) };
  }

  async #editStore({ worker, edit }: RecordsStep, now: number): Promise<RoundObservation | undefined> {
    const connection = await this.#workers.get(worker);
    const { records } = await connection.request({ op: "records", now, write: [] }, gateRecordsReply);
    const earlier = this.#records;
    this.#records = records;
    if (!edit) return { replies: [], effects: [], records };
    const { write, how } = editedRecords(records, edit, earlier);
    if (write.length === 0) return undefined;
    await connection.request({ op: "records", now, write }, gateRecordsReply);
    return { replies: [], effects: [], records, attack: how };
  }
}
