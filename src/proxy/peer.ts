/** One side of the proxy, the client or the server: a stream of lines each way, and the proxy's own requests to it. */
import { randomUUID } from "node:crypto";
import type { Readable, Writable } from "node:stream";
import { type Id, memberOf, type RpcMessage } from "./messages.ts";

export type Side = "client" | "server";

/** What a side writes, and what it reads. */
export interface Streams {
  readonly input: Readable;
  readonly output: Writable;
}

/** A response to one of the proxy's own requests, and the line that held it. */
export interface RpcResponse {
  readonly id: string;
  readonly message: RpcMessage;
  readonly line: string;
}

/** In characters. The SDKs take 10 MiB. */
const longestLine = 64 * 2 ** 20;

export class Peer {
  readonly #name: Side;
  readonly #streams: Streams;
  // Both sides number their requests from 0, and neither may guess the ids that the other is sent.
  readonly #prefix = `countersign-${randomUUID()}-`;
  readonly #pending = new Map<string, (response: RpcResponse | Error) => void>();
  #sent = 0;
  #isClosed = false;

  constructor(name: Side, streams: Streams) {
    this.#name = name;
    this.#streams = streams;
    // A side that has gone is noticed by the end of its input.
    streams.output.on("error", () => {});
  }

  /**
   * Hands over each line until this side has gone, and waits while `other` is behind with its reading.
   *
   * @returns Why it could not be read to its end, if it could not.
   */
  read(other: Peer, onLine: (line: string) => void): Promise<string | undefined> {
    const { input } = this.#streams;
    const { output } = other.#streams;
    let partial = "";
    const resume = (): unknown => input.resume();
    output.on("drain", resume).on("close", resume);
    return new Promise((resolve) => {
      const end = (fault?: string): void => {
        this.#close();
        resolve(fault);
      };
      const take = (line: string): unknown => line.trim() === "" || onLine(line);
      input.setEncoding("utf8").on("data", (chunk: string) => {
        const lines = chunk.split("\n");
        lines[0] = partial + lines[0];
        partial = lines.pop() ?? "";
        for (const line of lines) take(line);
        if (output.writableNeedDrain) input.pause();
        if (partial.length <= longestLine) return;
        partial = "";
        input.destroy();
        end(`the ${this.#name} sent a line of more than 64 MiB`);
      });
      input.on("end", () => {
        take(partial);
        end();
      });
      input.on("close", () => end()).on("error", (error) => end(`the ${this.#name} cannot be read: ${error.message}`));
    });
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  write(line: string): void {
    const { output } = this.#streams;
    if (output.writable) output.write(`${line}\n`);
  }

  send(message: Omit<RpcMessage, "jsonrpc">): void {
    this.write(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }

  sendError(id: Id | null, code: number, message: string): void {
    this.send({ id, error: { code, message } });
  }

  /** Sends a request of the proxy's own. It rejects if this side goes, or on an abort, which cancels the request. */
  request(method: string, params: unknown, signal: AbortSignal): Promise<RpcResponse> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (this.#isClosed) throw this.#gone();
      const id = this.#prefix + this.#sent++;
      const cancel = (): void => {
        this.send({ method: "notifications/cancelled", params: { requestId: id } });
        settle(signal.reason instanceof Error ? signal.reason : new Error(String(signal.reason)));
      };
      const settle = (response: RpcResponse | Error): void => {
        this.#pending.delete(id);
        signal.removeEventListener("abort", cancel);
        if (response instanceof Error) reject(response);
        else resolve(response);
      };
      this.#pending.set(id, settle);
      signal.addEventListener("abort", cancel);
      this.send({ id, method, params });
    });
  }

  /** The result of a request of the proxy's own. It also rejects if the response is an error. */
  async resultOf(method: string, params: unknown, signal: AbortSignal): Promise<unknown> {
    const { result, error } = (await this.request(method, params, signal)).message;
    if (result !== undefined) return result;
    throw new Error(`the ${this.#name} refused ${method}: ${String(memberOf(error, "message")).slice(0, 500)}`);
  }

  /** Takes a response that is for the proxy, even one that comes too late, and says whether this was one. */
  takes(message: RpcMessage, line: string): boolean {
    const { id, method } = message;
    if (method !== undefined || typeof id !== "string" || !id.startsWith(this.#prefix)) return false;
    this.#pending.get(id)?.({ id, message, line });
    return true;
  }

  #close(): void {
    this.#isClosed = true;
    for (const settle of this.#pending.values()) settle(this.#gone());
  }

  #gone(): Error {
    return new Error(`the ${this.#name} has gone.`);
  }
}
