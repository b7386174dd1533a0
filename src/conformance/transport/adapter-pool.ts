/** Keeps adapter processes from case to case, and replaces those that are lost. */
import type { Hello } from "../../protocol/wire.ts";
import { EarlyEnding } from "../runner/outcome.ts";
import { AdapterConnection, type Traffic } from "./connection.ts";
import { type AdapterFunction, inProcess, type Launcher } from "./transport.ts";

/** The adapter's processes, in use and idle. */
export class AdapterPool {
  /** How long a reply may take, in milliseconds. */
  readonly timeout: number;
  /** False for a bare function, of which there is only one. */
  readonly canStartMore: boolean;
  /** How many starts in a row have failed. */
  failedStarts = 0;
  readonly #launcher: Launcher;
  readonly #onTraffic: ((traffic: Traffic) => void) | undefined;
  readonly #living = new Set<AdapterConnection>();
  readonly #idle: AdapterConnection[] = [];
  #started = 0;
  #closed = false;

  constructor(adapter: AdapterFunction | Launcher, timeout: number, onTraffic?: (traffic: Traffic) => void) {
    this.timeout = timeout;
    this.canStartMore = typeof adapter !== "function";
    this.#launcher = typeof adapter === "function" ? { start: () => inProcess(adapter) } : adapter;
    this.#onTraffic = onTraffic;
  }

  /** Starts the first process, and returns what it says of itself. */
  async greet(): Promise<Hello> {
    const { connection, hello } = await this.#start();
    this.#idle.push(connection);
    return hello;
  }

  /** An idle process, or else a new one. */
  async take(): Promise<AdapterConnection> {
    return this.#idle.pop() ?? (await this.#start()).connection;
  }

  /** Takes a process back when its script has ended. */
  async release(connection: AdapterConnection): Promise<void> {
    await connection.catchUp();
    if (connection.reusable && !this.#closed) {
      this.#idle.push(connection);
      return;
    }
    await connection.kill();
    this.#living.delete(connection);
  }

  /** Ends every process, busy or idle, and starts no more. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#idle.length = 0;
    await Promise.all([...this.#living].map((connection) => connection.close()));
  }

  async #start(): Promise<{ connection: AdapterConnection; hello: Hello }> {
    if (this.#closed)
      throw new EarlyEnding({ verdict: "error", reason: "the run has ended", cause: "the run has ended" });
    const process = ++this.#started;
    const onTraffic = this.#onTraffic;
    const trace = onTraffic && ((kind: Traffic["kind"], text: string) => onTraffic({ kind, process, text }));
    const transport = this.#launcher.start(trace && ((text) => trace("log", text)));
    const connection = new AdapterConnection(transport, this.timeout, trace);
    this.#living.add(connection);
    try {
      const hello = await connection.hello();
      this.failedStarts = 0;
      return { connection, hello };
    } catch (fault) {
      this.failedStarts++;
      await connection.kill();
      throw fault;
    }
  }
}
