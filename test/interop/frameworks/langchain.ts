/** A scripted model for LangChain. */
import { AIMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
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
