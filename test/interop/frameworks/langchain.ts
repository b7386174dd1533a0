/** A scripted model for LangChain, and what a client reads in a run's result. */
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { type Interrupt, isToolApprovalInterrupt } from "langchain";
import type { GateCall } from "../../../src/protocol/gate-wire.ts";

// LangChain reads these at each run; any one of them would send traces out.
for (const name of ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"])
  delete process.env[name];

/** A model that emits these calls, if there are any, and then stops. Providers parse arguments with `JSON.parse`. */
export function scriptedChatModel(calls: readonly GateCall[] = []): ReturnType<typeof fakeModel> {
  const model = fakeModel();
  const tool_calls = calls.map(({ id, tool, args }) => ({ id, name: tool, args: JSON.parse(args) }));
  // OpenAI's package also keeps the calls as they came.
  const asSent = calls.map(({ id, tool, args }) => ({
    id,
    type: "function" as const,
    function: { name: tool, arguments: args },
  }));
  if (calls.length > 0)
    model.respond(new AIMessage({ content: "", tool_calls, additional_kwargs: { tool_calls: asSent } }));
  return model.respond(new AIMessage("Done."));
}

/** What the model has read of the tools since the user last spoke. */
export function resultsIn({ messages }: { messages: readonly BaseMessage[] }): unknown[] {
  const turn = messages.slice(messages.findLastIndex(({ type }) => type === "human"));
  return turn.filter(({ type }) => type === "tool").map(({ content }) => content);
}

/** For each call, the interrupt that asks about it alone, if there is one. */
export function interruptsOf(calls: readonly GateCall[], { __interrupt__ = [] }: { __interrupt__?: Interrupt[] }) {
  const approvals = __interrupt__.filter(isToolApprovalInterrupt);
  return calls.map(({ id, args }) => {
    const spelled = JSON.stringify(JSON.parse(args));
    return approvals.find(({ value }) => value.tool_call_id === id && JSON.stringify(value.args) === spelled) ?? null;
  });
}
