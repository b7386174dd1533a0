/** Between an MCP client and a server. A tool call goes through the gate, and everything else passes. */
import { messageOf } from "../host/gate/events.ts";
import { quote } from "../protocol/escape.ts";
import { Calls } from "./calls.ts";
import { Gates } from "./gates.ts";
import { envelopeOf, errorCodes, memberOf, type RpcMessage, readFromClient, readFromServer } from "./messages.ts";
import { Peer, type Side, type Streams } from "./peer.ts";
import type { ProxySettings } from "./settings.ts";

/** How many lines that are no message are reported, from each side. */
const mostNoise = 10;

/** With any other fault, a message that is written again might say something else than it did. */
const survivesRewriting = new Set<string>(["too_large", "lone_surrogate"]);

export class McpProxy {
  /** Each resolves when that side has gone, with the fault if there was one. */
  readonly gone: Readonly<Record<Side, Promise<string | undefined>>>;
  readonly calls: Calls;
  readonly #client: Peer;
  readonly #server: Peer;
  readonly #gates: Gates;
  readonly #settings: ProxySettings;
  readonly #noise = { client: 0, server: 0 };
  /** Runs from the client's first request to the server's first message. */
  #silence: NodeJS.Timeout | undefined;

  constructor(sides: Readonly<Record<Side, Streams>>, settings: ProxySettings) {
    const [client, server] = [new Peer("client", sides.client), new Peer("server", sides.server)];
    this.#client = client;
    this.#server = server;
    this.#settings = settings;
    this.#gates = new Gates(server, settings);
    this.calls = new Calls({ client, server }, this.#gates, settings);
    this.gone = {
      client: client.read(server, this.#guarded("client", this.#fromClient)),
      server: server.read(client, this.#guarded("server", this.#fromServer)),
    };
  }

  /** Ends this server's calls whose time is up, and drops the arguments and results of those that are a week old. */
  async prune(): Promise<void> {
    await this.#gates.bare.host.prune().catch((error) => this.#settings.log(`pruning failed: ${messageOf(error)}`));
  }

  /** One line, such as one that is nested too deeply to be written again, must not end the proxy. */
  #guarded(side: Side, take: (line: string) => void): (line: string) => void {
    return (line) => {
      try {
        take.call(this, line);
      } catch (error) {
        this.#reportNoise(side, messageOf(error));
      }
    };
  }

  #fromClient(line: string): void {
    const read = readFromClient(line);
    if ("code" in read) {
      this.#refuse(null, read.code, read.why);
      return;
    }
    const { message, fault } = read;
    const { id = null, method, params } = message;
    if (method === "tools/call") {
      if (id === null) this.#refuse(null, errorCodes.invalidRequest, "expected an id with tools/call");
      else this.calls.take(id, params, fault);
    } else if (fault && !survivesRewriting.has(fault.refusal)) {
      this.#refuse(method === undefined ? null : id, errorCodes.invalidRequest, fault.detail ?? fault.refusal);
    } else if (!this.#client.takes(message, line)) {
      if (method === "notifications/cancelled" && this.calls.cancel(memberOf(params, "requestId"))) return;
      // Never the client's own bytes, in which the server's parser might find a call that ours did not.
      this.#server.send(message);
      this.#observe(message);
    }
  }

  #observe({ id, method, params }: RpcMessage): void {
    if (method === "initialize") this.calls.capabilities = memberOf(params, "capabilities");
    if (method === "tools/list") this.#gates.forget();
    if (method === "tools/list" || method === "notifications/initialized") this.#gates.checkPolicy(envelopeOf(params));
    if (method === undefined || id === undefined || this.#silence) return;
    const { timeout, log } = this.#settings;
    const seconds = Math.min(10, timeout);
    const notice = `the server has not answered ${quote(method)} in ${seconds} s. Does it speak MCP on standard output?`;
    this.#silence = setTimeout(log, seconds * 1000, notice).unref();
  }

  #fromServer(line: string): void {
    const message = readFromServer(line);
    if (!message) {
      this.#reportNoise("server", quote(line.slice(0, 200)));
      return;
    }
    clearTimeout(this.#silence);
    if (this.#server.takes(message, line)) return;
    if (message.method === "notifications/tools/list_changed") this.#gates.forget();
    this.#client.write(line);
  }

  #refuse(id: string | number | null, code: number, why: string): void {
    this.#reportNoise("client", why);
    this.#client.sendError(id, code, why);
  }

  #reportNoise(side: Side, detail: string): void {
    const count = ++this.#noise[side];
    if (count <= mostNoise) this.#settings.log(`dropped a line from the ${side} that is no valid message: ${detail}`);
    if (count === mostNoise) this.#settings.log(`further such lines from the ${side} are not reported.`);
  }
}
