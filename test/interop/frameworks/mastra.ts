/** A Mastra agent on a scripted model. */
import { Mastra } from "@mastra/core";
import { Agent, type AgentConfig } from "@mastra/core/agent";
import type { InMemoryStore } from "@mastra/core/storage";
import type { GateCall } from "../../../src/protocol/gate-wire.ts";
import { scriptedModel } from "./ai-sdk.ts";

// Mastra would otherwise report its use.
process.env.MASTRA_TELEMETRY_DISABLED = "1";

/** What an application gives its agent. */
export interface Setup extends Pick<AgentConfig, "tools" | "hooks"> {
  readonly storage: InMemoryStore;
}

/** An agent whose model answers a user's message with these calls, and anything else by stopping. */
export function scriptedAgent({ storage, ...setup }: Setup, calls: readonly GateCall[] = []): Agent {
  const agent = new Agent({ id: "billing", name: "Billing", instructions: "", model: scriptedModel(calls), ...setup });
  return new Mastra({ agents: { agent }, storage, logger: false }).getAgent("agent");
}
