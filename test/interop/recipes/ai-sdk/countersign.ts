/** Our gate behind the AI SDK, as docs/integrations.md says. The client holds the history, and shows each request's reason. */
import { ToolLoopAgent, wrapLanguageModel } from "ai";
import { startGate } from "../../../../src/adapter/reference-gate.ts";
import { deliverAnswers, gatedTools, unambiguousCalls } from "../../../../src/integrations/ai-sdk.ts";
import { basic } from "./basic.ts";

export const countersign: typeof basic = {
  ...basic,
  features: { policyFaults: true, storeFaults: true, reasons: true },
  async start(app) {
    const gate = await startGate(app);
    return {
      show: ({ reason = "" }) => reason,
      async route({ model: provided, messages, principal: given }) {
        const model = wrapLanguageModel({ model: provided, middleware: unambiguousCalls });
        // The cast lets "nobody" through unchanged, for the gate to refuse.
        const principal = given as NonNullable<typeof given>;
        await deliverAnswers(gate, { messages, principal, by: principal });
        return new ToolLoopAgent({ model, ...gatedTools(gate, { principal, retry: 0 }) }).generate({ messages });
      },
    };
  },
};
