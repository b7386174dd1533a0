/** A Mastra agent on a scripted model, and what a client reads in its output. */
import { Mastra } from "@mastra/core";
import { Agent, type AgentConfig } from "@mastra/core/agent";
import type { InMemoryStore } from "@mastra/core/storage";
import type { Asked, Resumed } from "../../../src/adapter/kit/index.ts";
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

export type Output = Awaited<ReturnType<Agent["generate"]>>;

/** Mastra asks about one call at a time. Of calls that share an id it keeps the last, so its own list can be short. */
export function asked<Carried>(output: Output, carried: Carried, calls?: readonly GateCall[]): Asked<Carried> {
  const { toolCallId, toolName, args } = output.suspendPayload ?? {};
  const ids = calls?.map(({ id }) => id) ?? output.toolCalls.map(({ payload }) => payload.toolCallId);
  const shown = ids.map((_, at) => (at === ids.lastIndexOf(toolCallId) ? JSON.stringify({ toolName, args }) : null));
  const results = output.response.messages?.flatMap((message) => (message.role === "tool" ? message.content : []));
  return { shown, carried, toAgent: results?.map((result) => "output" in result && result.output) };
}

/** What came of an answer: only a run that has paused again has anything more to show and carry. */
export function resumed<Carried>(output: Output, carried: Carried, answers: readonly unknown[]): Resumed<Carried> {
  const next = asked(output, carried);
  const shown = [...Array(answers.length - next.shown.length).fill(null), ...next.shown];
  return shown.some(Boolean) ? { ...next, shown } : { toAgent: next.toAgent };
}
