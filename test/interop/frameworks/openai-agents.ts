/** A scripted model for the OpenAI Agents SDK, and what a client reads in a run's result. */
import { type RunItem, Runner, type RunToolApprovalItem, setTracingDisabled } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import type { GateCall } from "../../../src/protocol/gate-wire.ts";

setTracingDisabled(true);

/** A runner whose model emits these calls, if there are any, and then stops. */
export function scriptedRunner(calls: readonly GateCall[] = []): { runner: Runner; model: ScriptedModel } {
  const emitted = calls.map(({ id, tool, args }) => functionCall(tool, args, { callId: id }));
  const model = new ScriptedModel([...(emitted.length > 0 ? [emitted] : []), [assistantMessage("Done.")]]);
  return { runner: new Runner({ model, tracingDisabled: true }), model };
}

/** What the model has read of the tools. */
export function resultsIn({ newItems }: { newItems: readonly RunItem[] }): unknown[] {
  return newItems.flatMap((item) => (item.type === "tool_call_output_item" ? [item.output] : []));
}

/** For each call, the index of its interruption, and what the person is asked; `null` if it has none. */
export function questionsIn(
  { interruptions }: { interruptions: readonly RunToolApprovalItem[] },
  calls: readonly GateCall[],
): { indexes: (number | null)[]; shown: (string | null)[] } {
  const asked = calls.map(({ id }) =>
    interruptions.find(({ rawItem }) => "callId" in rawItem && rawItem.callId === id),
  );
  return {
    indexes: asked.map((item) => (item ? interruptions.indexOf(item) : null)),
    shown: asked.map((item) => (item ? JSON.stringify({ toolName: item.name, arguments: item.arguments }) : null)),
  };
}
