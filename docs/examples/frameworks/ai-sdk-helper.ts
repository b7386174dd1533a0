// A helper agent inside a tool, whose question reaches the outer chat. It runs offline, on mock models.
import { createUIMessageStream, generateText, stepCountIs, streamText, tool } from "ai";
import { type Prompt, renderText } from "countersign-protocol";
import { gatedTools } from "countersign-protocol/ai-sdk";
import { z } from "zod";
import { modelCalling } from "./ai-sdk-model.ts";
import { gate } from "./billing.ts";

const outerModel = modelCalling("billing", { task: "Pay invoice 1042" });
const model = modelCalling("payInvoice", { invoice: "1042", cents: 125000 });
const user = { tenant: "acme", subject: "alice" };
const principal = { ...user, session: crypto.randomUUID() };

const stream = createUIMessageStream({
  execute({ writer }) {
    // #region helper
    const billing = tool({
      inputSchema: z.object({ task: z.string() }),
      async execute({ task }, options) {
        const ask = (prompt: Prompt) => writer.write({ type: "data-question", data: prompt });
        const settings = gatedTools(gate, { principal, helper: { of: options, ask } });
        const { abortSignal } = options;
        return (await generateText({ model, prompt: task, stopWhen: stepCountIs(10), abortSignal, ...settings })).text;
      },
    });
    // #endregion
    writer.merge(streamText({ model: outerModel, prompt: "Settle up", tools: { billing } }).toUIMessageStream());
  },
});

for await (const chunk of stream) {
  if (chunk.type === "tool-output-available") console.log("helper:", chunk.output);
  if (chunk.type !== "data-question") continue;
  const prompt = chunk.data as Prompt;
  console.log(renderText(prompt)); // the browser shows this, and posts the answer to a route of yours
  await gate.human.respond({ id: prompt.id, digest: prompt.digest, by: user, response: "affirmative" });
}
