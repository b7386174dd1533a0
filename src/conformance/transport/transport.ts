/** How requests reach an adapter. The runner knows no more of an adapter than this. */
import { decodeJson } from "../../protocol/decode.ts";
import type { WireRequest } from "../../protocol/wire.ts";

/** One running adapter. */
export interface Transport {
  /** Resolves with the reply as parsed JSON. A rejection means that this adapter is lost, and its message says why. */
  send(request: WireRequest): Promise<unknown>;
  /** Sends several requests in one write, and gives each one's reply. Without it, none is ever sent ahead. */
  sendAll?(requests: readonly WireRequest[]): Promise<unknown>[];
  /** Stops it at once, with no chance to clean up. */
  kill(): Promise<void>;
  /** Asks it to stop, and kills it if it does not. By default it is killed. */
  close?(): Promise<void>;
}

/** Starts adapters, as many as a case needs. */
export interface Launcher {
  /** Starts one. When the wire is being traced, `log` receives what it logs. */
  start(log?: (text: string) => void): Transport;
}

/** An adapter in the runner's own process. Its reply may leave out the `id`. */
export type AdapterFunction = (request: WireRequest) => unknown;

/** Calls a function as if it were across a wire: only JSON passes, so neither side holds the other's objects. */
export function inProcess(adapter: AdapterFunction): Transport {
  return {
    async send(request) {
      try {
        const reply = decodeJson(JSON.stringify(await adapter(decodeJson(JSON.stringify(request)))) ?? "null");
        return reply === null || typeof reply !== "object" ? reply : { id: request.id, ...reply };
      } catch (cause) {
        throw new Error(`threw ${String(cause)}`, { cause });
      }
    },
    async kill() {},
  };
}
