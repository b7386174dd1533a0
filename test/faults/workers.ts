import { type ChildProcess, fork } from "node:child_process";
import { on, once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

export const alice = { tenant: "acme", subject: "alice", session: "chat-1" };
export const start = 1_700_000_000;

/** A call whose invoice names it in the file of effects. */
export function payment(invoice: string, more = {}, principal = alice) {
  return { principal, key: invoice, tool: "pay", args: { invoice, ...more } };
}

/** Where workers keep their calls, and the file to which their tool appends. */
export interface Site {
  readonly location: string;
  readonly effects: string;
}

/** How often the tool has run for each invoice, in any process. */
export function runsAt({ effects }: Site): (invoice: string) => number {
  const runs = new Map<string, number>();
  for (const invoice of readFileSync(effects, "utf8").split("\n")) runs.set(invoice, (runs.get(invoice) ?? 0) + 1);
  return (invoice) => runs.get(invoice) ?? 0;
}

/** How a worker serves a request. */
export interface Settings {
  readonly now?: number;
  readonly host?: string;
  readonly risk?: string | object;
  readonly timeout?: number;
  readonly policyTimeout?: number;
  /** The longest wait before each claim, in milliseconds. */
  readonly jitter?: number;
  /** Whether to send a request again for as long as the store is locked, as SQLite can be on a busy machine. */
  readonly isPatient?: boolean;
  /** The name of a misbehaviour for `tool`, `risk`, `preview` or `listener`. */
  readonly faults?: Record<string, string>;
  /** The point at which to stop, by name or by number, counting from 1. */
  readonly holdAt?: string | number;
  readonly onHold?: (point: string, release: () => void) => void;
  /** Told of the points passed, the claims lost and the faults reported. */
  readonly onReply?: (reply: { points: string[]; losses: number; reported: string[] }) => void;
}

/** A process that runs worker.js. */
export class Worker {
  static readonly #living = new Set<Worker>();
  readonly #child: ChildProcess;
  readonly #waiting = new Map();
  readonly #ended;
  #requests = 0;

  static async start(site: Site, { hasExtensions = false } = {}): Promise<Worker> {
    const worker = new Worker(JSON.stringify({ location: site.location, effects: site.effects, hasExtensions }));
    await new Promise((resolve, reject) => worker.#waiting.set(undefined, { receive: resolve, reject }));
    return worker;
  }

  static async killAll(): Promise<void> {
    await Promise.all(Array.from(Worker.#living, (worker) => worker.kill()));
  }

  constructor(configuration: string) {
    const stdio = ["ignore", "inherit", "pipe", "ipc"] as const;
    this.#child = fork(new URL("worker.js", import.meta.url), [configuration], { execArgv: [], stdio: [...stdio] });
    this.#child.on("message", (reply) => this.#waiting.get(reply.id).receive(reply));
    Worker.#living.add(this);
    this.#ended = Promise.all([once(this.#child, "exit"), text(this.#child.stderr)]).then(([[code, signal], log]) => {
      Worker.#living.delete(this);
      for (const { reject } of this.#waiting.values()) reject(new Died(`the worker ended: ${signal ?? code}\n${log}`));
      return { code, log };
    });
  }

  /** The worker's gate. A rejection there is a value here: `{ rejected, failure, message }`. */
  gate(settings: Settings = {}) {
    const method = (side: string, name: string) => async (given?: unknown) => {
      for (;;) {
        const reply = await this.#ask(side, name, given, settings);
        if (!settings.isPatient || reply?.failure !== "locked") return reply;
      }
    };
    const [dispatch, prompt, respond] = [
      method("agent", "dispatch"),
      method("human", "prompt"),
      method("human", "respond"),
    ];
    const answer = ({ id, digest, principal }, response: string, more = {}) =>
      respond({ id, digest, by: principal, response, ...more });
    const ask = (call) => dispatch(call).then(() => prompt(call));
    return {
      dispatch,
      prompt,
      answer,
      ask,
      approve: (call) => ask(call).then((asked) => answer(asked, "affirmative").then(() => asked)),
      status: async (call) => (await dispatch(call)).status,
      withdraw: ({ id, principal }) => method("human", "withdraw")({ id, by: principal }),
      edit: ({ id, digest, principal }, args) => method("human", "edit")({ id, digest, by: principal, args }),
      resume: method("host", "resume"),
      check: method("agent", "check"),
      pending: method("human", "pending"),
      history: method("host", "history"),
      prune: method("host", "prune"),
    };
  }

  get wasKilled(): boolean {
    return this.#child.killed;
  }

  /** Waits until the process has answered so many more requests. */
  async hasAnswered(count: number): Promise<void> {
    let left = count;
    for await (const _ of on(this.#child, "message")) if (--left === 0) return;
  }

  async kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.#ended;
  }

  /** Leaves the process with nothing to do, and waits for it to end by itself. */
  dismiss(): Promise<{ code: number; log: string }> {
    this.#child.disconnect();
    return this.#ended;
  }

  #ask(side: string, method: string, given: unknown, { onHold, onReply, ...settings }: Settings) {
    const id = this.#requests++;
    return new Promise((resolve, reject) => {
      const receive = (reply) => {
        if (reply.heldAt) return onHold(reply.heldAt, () => this.#child.send({ id, isRelease: true }));
        this.#waiting.delete(id);
        onReply?.(reply);
        resolve(reply.value);
      };
      this.#waiting.set(id, { receive, reject });
      const request = { id, side, method, given, settings: { now: start, ...settings } };
      this.#child.send(request, (error) => error && reject(new Died(error.message)));
    });
  }
}

/** What a request rejects with if its worker ends first. */
export class Died extends Error {}
