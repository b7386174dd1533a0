// A LangChain agent with the gate behind it. It runs offline, on a mock model.
import { AIMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { Command, MemorySaver } from "@langchain/langgraph";
import { createGate, type Person } from "countersign-protocol";
import { type Decision, deliverAnswers, fromLangChain, gateMiddleware } from "countersign-protocol/langchain";
import { sqliteStore } from "countersign-protocol/stores/sqlite";
import { createAgent, isToolApprovalInterrupt, tool } from "langchain";
import { z } from "zod";

const model = fakeModel()
  .respondWithTools([{ name: "payInvoice", args: { invoice: "1042", cents: 125000 } }])
  .respond(new AIMessage("Done."));

// #region setup
const payInvoice = tool(({ invoice, cents }) => `paid ${cents} cents for invoice ${invoice}`, {
  name: "payInvoice",
  description: "Pay an invoice",
  schema: z.object({ invoice: z.string(), cents: z.int() }),
});
const gate = createGate({
  host: "billing",
  secret: process.env.COUNTERSIGN_SECRET,
  store: sqliteStore("approvals.db"),
  tools: fromLangChain([payInvoice]),
  risk: { payInvoice: ({ args }) => (args.cents > 1000 ? "confirm" : "allow") },
});

const contextSchema = z.object({ tenant: z.string(), subject: z.string(), session: z.string() });
const agent = createAgent({
  model,
  contextSchema,
  checkpointer: new MemorySaver(),
  middleware: [gateMiddleware(gate, { principal: ({ context }) => contextSchema.parse(context) })],
});

// `user` comes from your login, and the thread must be theirs.
function configOf(user: Person, thread_id: string) {
  return { configurable: { thread_id }, context: { ...user, session: thread_id } };
}

async function answer(user: Person, threadId: string, decisions: Record<string, Decision>) {
  const config = configOf(user, threadId);
  const interrupts = (await agent.graph.getState(config)).tasks.flatMap((task) => task.interrupts);
  const { resume } = await deliverAnswers(gate, { interrupts, decisions, principal: config.context, by: user });
  return resume && agent.invoke(new Command({ resume }), config);
}
// #endregion

const alice = { tenant: "acme", subject: "alice" };
const threadId = crypto.randomUUID();
const { __interrupt__ = [] } = await agent.invoke({ messages: "Pay invoice 1042" }, configOf(alice, threadId));
for (const { id = "", value } of __interrupt__.filter(isToolApprovalInterrupt)) {
  console.log(value.description); // your interface shows this, and takes the answer
  const finished = await answer(alice, threadId, { [id]: { type: "approve" } });
  console.log(finished?.messages.find(({ type }) => type === "tool")?.text);
}
