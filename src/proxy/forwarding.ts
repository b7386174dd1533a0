/** One call between the client's requests and the server's responses. It reaches the server only through the gate. */
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { messageOf } from "../host/gate/events.ts";
import { type JsonObject, ToolError } from "../host/index.ts";
import type { Forwarder } from "./gates.ts";
import { envelopeOf, errorCodes, type Id, memberOf } from "./messages.ts";
import type { Peer, RpcResponse } from "./peer.ts";

// Not `z.record`, which would copy the arguments and drop a key named `__proto__`.
const object = z.custom<JsonObject>(
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
  "expected an object",
);

/** The parameters of `tools/call`. No others reach the server. */
export const callParams = z.object({
  name: z.string(),
  arguments: object.nullish(),
  _meta: object.optional(),
  task: object.optional(),
  inputResponses: object.optional(),
  requestState: z.string().optional(),
});

export interface WaitingRequest {
  readonly id: Id;
  readonly params: z.output<typeof callParams>;
}

/** What the gate records as a tool's value: the server's own line, so that no digit of a result changes. */
export const recorded = z.object({ id: z.string(), line: z.string() });

/** Starts each `requestState` that the proxy hands out. */
export const statePrefix = "countersign/";

/** What the calls of one proxy share. */
export interface Sides {
  readonly client: Peer;
  readonly server: Peer;
  /** The calls for which the server has asked the client for input, by the `requestState` that continues each once. */
  readonly interrupted: Map<string, Forwarding>;
}

/** The errors with which a server turns a request away. After any other, the tool may have acted. */
const refusals = new Set<unknown>([...Object.values(errorCodes), -32042]);

export class Forwarding implements Forwarder {
  readonly #sides: Sides;
  readonly #cancel = new AbortController();
  /** The client's latest request for this call. */
  #request: WaitingRequest;
  #isAwaited = true;
  #isAtServer = false;
  #continue: (() => void) | undefined;

  constructor(sides: Sides, request: WaitingRequest) {
    this.#sides = sides;
    this.#request = request;
  }

  get signal(): AbortSignal {
    return this.#cancel.signal;
  }

  get request(): WaitingRequest {
    return this.#request;
  }

  /** Whether the client waits for a response to this request. */
  owes(id: unknown): boolean {
    return this.#isAwaited && this.#request.id === id;
  }

  /** A cancelled request gets no response. */
  cancel(why: string): void {
    this.#isAwaited = false;
    this.#cancel.abort(new Error(why));
  }

  /** The gate is done with the call. If that is because its time is up, the server is told to stop. */
  finish(): void {
    if (this.#isAtServer) this.cancel("the call's time is up.");
  }

  /** Replies with a result of the proxy's own. */
  reply(result: object): void {
    const { id, params } = this.#request;
    if (this.#isAwaited)
      this.#sides.client.send({ id, result: envelopeOf(params) ? { resultType: "complete", ...result } : result });
    this.#isAwaited = false;
  }

  /** Replies as the server did, with the client's id in the place of the proxy's. */
  replyAs({ id, line }: z.output<typeof recorded>): void {
    const clientId = JSON.stringify(this.#request.id);
    if (this.#isAwaited) this.#sides.client.write(line.replaceAll(`"${id}"`, () => clientId));
    this.#isAwaited = false;
  }

  /** Takes up the request that brings the input for which the server asked. */
  continueWith(request: WaitingRequest): void {
    this.#request = request;
    this.#isAwaited = true;
    this.#continue?.();
  }

  /** The body of every tool. However often the server asks for input, it is one call with the same arguments. */
  async forward(args: JsonObject): Promise<unknown> {
    this.#isAtServer = true;
    const { id, line, message } = await this.#exchange(args, this.signal).catch((error) => {
      throw new ToolError(messageOf(error), { outcome: "unknown" });
    });
    this.#isAtServer = false;
    const value = { id, line };
    if (message.result === undefined) {
      const outcome = refusals.has(memberOf(message.error, "code")) ? "failed" : "unknown";
      throw new ToolError("the server replied with an error.", { outcome, value });
    }
    if (memberOf(message.result, "isError") === true) throw new ToolError("the tool reported an error.", { value });
    return value;
  }

  async #exchange(args: JsonObject, signal: AbortSignal): Promise<RpcResponse> {
    for (let input = {}; ; ) {
      const { name, _meta, task } = this.#request.params;
      const params = { name, arguments: args, _meta, task, ...input };
      const response = await this.#sides.server.request("tools/call", params, signal);
      const { result } = response.message;
      if (memberOf(result, "resultType") !== "input_required") return response;

      await this.#askClient(Object(result), signal);
      // The server sees the responses to its own requests, and never one to the gate's.
      const asked = memberOf(result, "inputRequests");
      const responses = Object.entries(this.#request.params.inputResponses ?? {});
      const inputResponses = asked && Object.fromEntries(responses.filter(([key]) => memberOf(asked, key)));
      input = { inputResponses, requestState: memberOf(result, "requestState") };
    }
  }

  #askClient(result: object, signal: AbortSignal): Promise<void> {
    const { interrupted } = this.#sides;
    const requestState = statePrefix + randomUUID();
    return new Promise<void>((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason));
      this.#continue = resolve;
      interrupted.set(requestState, this);
      this.reply({ ...result, requestState });
    }).finally(() => interrupted.delete(requestState));
  }
}
