/** A scripted model for the AI SDK, and the client's half of its approval flow. */
import type { AssistantContent, ModelMessage, ToolApprovalResponse } from "ai";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";
import type { GateCall } from "../../../src/protocol/gate-wire.ts";

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

/** A model that answers a user's message with these calls, and anything else by stopping. */
export function scriptedModel(calls: readonly GateCall[]): MockLanguageModelV4 {
  return modelCalling((prompt) => (prompt.at(-1)?.role === "user" ? calls : []));
}

/** A model that makes these calls, step by step, and then stops. */
export function modelOfSteps(steps: readonly (readonly GateCall[])[]): MockLanguageModelV4 {
  const remaining = steps.values();
  return modelCalling(() => remaining.next().value ?? []);
}

/** A model that makes whichever calls are due. */
export function modelCalling(
  callsFor: (prompt: readonly { role: string }[]) => readonly GateCall[],
): MockLanguageModelV4 {
  const reply = (prompt: readonly { role: string }[]) => {
    const due = callsFor(prompt);
    return {
      content: due.map(({ id, tool, args }) => ({
        type: "tool-call" as const,
        toolCallId: id,
        toolName: tool,
        input: args,
      })),
      finishReason: { unified: due.length > 0 ? ("tool-calls" as const) : ("stop" as const), raw: undefined },
      usage,
      warnings: [],
    };
  };
  return new MockLanguageModelV4({
    doGenerate: async ({ prompt }) => reply(prompt),
    doStream: async ({ prompt }) => {
      const { content, finishReason } = reply(prompt);
      return { stream: convertArrayToReadableStream([...content, { type: "finish", finishReason, usage }]) };
    },
  });
}

/** The parts of all assistant messages, in order. */
export function assistantParts(messages: readonly ModelMessage[]): Exclude<AssistantContent, string> {
  return messages.flatMap(({ role, content }) => (role === "assistant" && typeof content !== "string" ? content : []));
}

/** The history with its last approval requests answered, one value each, as a chat client sends it back. */
export function answered(messages: readonly ModelMessage[], ...values: boolean[]): ModelMessage[] {
  const requests = assistantParts(messages).filter((part) => part.type === "tool-approval-request");
  const content = requests.slice(-values.length).map(
    ({ approvalId }, index): ToolApprovalResponse => ({
      type: "tool-approval-response",
      approvalId,
      approved: values[index] ?? false,
    }),
  );
  return [...messages, { role: "tool", content }];
}
