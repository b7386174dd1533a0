// A chat route with the gate behind it, and a stand-in for the browser. It runs offline, on a mock model.
import {
  convertToModelMessages,
  isToolUIPart,
  readUIMessageStream,
  streamText,
  tool,
  type UIMessage,
  wrapLanguageModel,
} from "ai";
import { createGate, type Person } from "countersign-protocol";
import { CallError, deliverAnswers, fromAiSdk, gatedTools, unambiguousCalls } from "countersign-protocol/ai-sdk";
import { sqliteStore } from "countersign-protocol/stores/sqlite";
import { z } from "zod";
import { modelCalling } from "./ai-sdk-model.ts";

const yourModel = modelCalling("payInvoice", { invoice: "1042", cents: 125000 });

// #region setup
const payInvoice = tool({
  description: "Pay an invoice",
  inputSchema: z.object({ invoice: z.string(), cents: z.int() }),
  execute({ invoice, cents }) {
    console.log(`PAYING ${cents} cents`);
    return `paid invoice ${invoice}`;
  },
});
const gate = createGate({
  host: "billing",
  secret: process.env.COUNTERSIGN_SECRET,
  store: sqliteStore("approvals.db"),
  tools: fromAiSdk({ payInvoice }),
  risk: { payInvoice: ({ args }) => (args.cents > 1000 ? "confirm" : "allow") },
});
const model = wrapLanguageModel({ model: yourModel, middleware: unambiguousCalls });

// `user` comes from your login. The chat's id and its messages come from the browser.
async function chat(user: Person, id: string, history: UIMessage[]) {
  const principal = { ...user, session: id };
  const messages = await convertToModelMessages(history);
  await deliverAnswers(gate, { messages, principal, by: user });
  return streamText({ model, messages, ...gatedTools(gate, { principal }) }).toUIMessageStream({
    originalMessages: history,
    onError: (error) => (error instanceof CallError ? error.message : "An error occurred."),
  });
}
// #endregion

/** What `useChat` does: send the history, and read the reply into its last assistant message. */
async function send(history: UIMessage[]): Promise<UIMessage> {
  const stream = await chat({ tenant: "acme", subject: "alice" }, chatId, history);
  let reply = structuredClone(history.find(({ role }) => role === "assistant"));
  for await (reply of readUIMessageStream({ message: reply, stream }));
  if (!reply) throw new Error("expected a reply");
  return reply;
}

const chatId = crypto.randomUUID();
const request: UIMessage = { id: "1", role: "user", parts: [{ type: "text", text: "Pay invoice 1042" }] };
const asked = await send([request]);
const parts = asked.parts.map((part) => {
  if (!isToolUIPart(part) || part.state !== "approval-requested") return part;
  console.log(part.approval.requestReason); // show this, then call addToolApprovalResponse
  return { ...part, state: "approval-responded" as const, approval: { ...part.approval, approved: true } };
});

// A double click sends the yes twice. The invoice is paid once, and both requests learn the result.
for (const click of [1, 2]) {
  const reply = await send([request, { ...asked, parts }]);
  console.log(`click ${click}:`, reply.parts.find(isToolUIPart)?.output);
}
