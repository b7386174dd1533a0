import type { AgentCall, Store } from "../host/index.ts";
import type { PolicyFile } from "./policy.ts";
import type { Untold } from "./repeats.ts";

/** All that one proxy is given, besides its two sides. Times are in seconds. */
export interface ProxySettings {
  /** The server's name, which is also its Host's. */
  readonly name: string;
  /** The server's command line. */
  readonly command: readonly string[];
  readonly principal: AgentCall["principal"];
  readonly secrets: readonly string[];
  readonly store: Store;
  readonly policy: Pick<PolicyFile, "named" | "of">;
  /** Where a session that outlives the proxy keeps the calls that a request may repeat. */
  readonly untold?: Untold | undefined;
  /** `client` asks through a client that can elicit. The inbox has every question either way. */
  readonly ask: "client" | "inbox";
  /** The command that opens the inbox, as the model is to pass it on. */
  readonly inbox: string;
  /** How long a request waits for an answer. */
  readonly wait: number;
  /** How long a question stays open, unless policy says. */
  readonly ttl?: number;
  /** How long the server may take over a call. */
  readonly timeout: number;
  log(message: string): void;
}
