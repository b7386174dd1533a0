// A mock model, so that the AI SDK examples run offline.
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";

const ending = {
  finishReason: { unified: "stop", raw: undefined },
  usage: {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  },
} as const;

/** It answers the first message with this call, and then stops. */
export function modelCalling(toolName: string, args: object): MockLanguageModelV4 {
  const call = { type: "tool-call", toolCallId: "call_0", toolName, input: JSON.stringify(args) } as const;
  return new MockLanguageModelV4({
    async doGenerate({ prompt }) {
      return { ...ending, content: [prompt.length === 1 ? call : { type: "text", text: "Done." }], warnings: [] };
    },
    async doStream({ prompt }) {
      const first = prompt.length === 1 ? call : ({ type: "text-start", id: "0" } as const);
      return { stream: convertArrayToReadableStream([first, { type: "finish", ...ending }]) };
    },
  });
}
