/** The adapter processes of one Host, and how their effects are observed. */

import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { decodeJson } from "../../protocol/decode.ts";
import { type GateEffect, gateEffect, gateResetReply } from "../../protocol/gate-wire.ts";
import type { Connection, Session } from "../case.ts";
import type { RequestOf } from "./script.ts";

type Reset = RequestOf<"reset">;

/** The processes that a session has opened. They outlive a Host, so that its successor starts no more than it must. */
export type Processes = Map<number, Connection>;

/** What an adapter says of its gate in reply to `reset`. */
export interface Declarations {
  /** The values that mean yes in the gate's own answer field. The adapter sends the first. */
  readonly yeses: readonly unknown[];
  readonly answerFields: readonly string[];
  readonly features: readonly string[];
}

/** Starts each worker when it is first needed. */
export class Workers {
  declarations: Declarations = { yeses: [true], answerFields: [], features: [] };
  readonly #session: Session;
  readonly #processes: Processes;
  readonly #reset: Reset;
  readonly #ready = new Set<number>();
  #attach = false;
  #effectsSeen = 0;

  constructor(session: Session, processes: Processes, reset: Reset) {
    this.#session = session;
    this.#processes = processes;
    this.#reset = reset.profile === "durable" ? { ...reset, ...newStore(session.scratch()) } : reset;
  }

  /** A worker that is ready for requests. */
  async get(worker = 0): Promise<Connection> {
    const connection = this.#processes.get(worker) ?? (await this.#session.open());
    this.#processes.set(worker, connection);
    if (this.#ready.has(worker)) return connection;

    const request = this.#reset.store === undefined ? this.#reset : { ...this.#reset, attach: this.#attach };
    const reply = await connection.request(request, gateResetReply);
    const { otherAffirmatives = [], answerFields = [], features = [] } = reply;
    this.declarations = { yeses: [reply.affirmative ?? true, ...otherAffirmatives], answerFields, features };
    this.#ready.add(worker);
    this.#attach = true;
    return connection;
  }

  async kill(worker = 0): Promise<void> {
    await (await this.get(worker)).kill();
    this.#processes.delete(worker);
    this.#ready.delete(worker);
  }

  /** The effects since the last time: those in the effects file if there is one, and else those that were reported. */
  takeEffects(reported: readonly GateEffect[]): readonly GateEffect[] {
    if (this.#reset.effectsFile === undefined) return reported;
    const lines = this.#newLines();
    this.#effectsSeen += lines.length;
    return lines.map((line) => gateEffect.parse(decodeJson(line)));
  }

  /** Waits until a tool has started, or for as long as a reply may take. */
  async untilToolStarts(): Promise<void> {
    const deadline = performance.now() + this.#session.timeout;
    while (this.#newLines().length === 0 && performance.now() < deadline) await sleep(2);
  }

  #newLines(): string[] {
    const { effectsFile } = this.#reset;
    return effectsFile ? readFileSync(effectsFile, "utf8").split("\n").slice(this.#effectsSeen, -1) : [];
  }
}

function newStore(scratch: string): Pick<Reset, "store" | "effectsFile"> {
  const folder = mkdtempSync(join(scratch, "host-"));
  // An adapter may use the directory's name as a namespace on a server, so the name alone must be new.
  const store = join(folder, `${basename(scratch)}-${basename(folder)}`);
  const effectsFile = join(folder, "effects.jsonl");
  mkdirSync(store);
  writeFileSync(effectsFile, "");
  return { store, effectsFile };
}
