/** Our gate behind the AI SDK, as docs/ai-sdk.md says. The client holds the history, and shows each request's reason. */
import { type ModelMessage, ToolLoopAgent, wrapLanguageModel } from "ai";
import { startGate } from "../../../src/adapter/reference-gate.ts";
import { deliverAnswers, gatedTools, unambiguousCalls } from "../../../src/integrations/ai-sdk.ts";
import { chatClient, type Route } from "./ai-sdk-client.ts";
import type { Recipe } from "./recipe.ts";

export const recipe: Recipe<Route, ModelMessage[]> = {
  ...chatClient(({ reason = "" }) => reason),
  features: { policyFaults: true, storeFaults: true, reasons: true },
  async start(app) {
    const gate = await startGate(app);
    return async ({ model: provided, messages, principal: given, context }) => {
      const model = wrapLanguageModel({ model: provided, middleware: unambiguousCalls });
      // The cast lets "nobody" through unchanged, for the gate to refuse.
      const principal = given as NonNullable<typeof given>;
      if (context) messages.push({ role: "user", content: context });
      await deliverAnswers(gate, { messages, principal, by: principal });
      return new ToolLoopAgent({ model, ...gatedTools(gate, { principal, retry: 0 }) }).generate({ messages });
    };
  },
};
