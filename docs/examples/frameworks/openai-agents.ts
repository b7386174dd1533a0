// An OpenAI agent with the gate behind it. It runs offline, on a mock model.
import { Agent, Runner, RunState, setTracingDisabled } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import type { Person } from "countersign-protocol";
import { deliverAnswers, gatedTools, questionsFor, type Reply } from "countersign-protocol/openai-agents";
import { gate } from "./billing.ts";

setTracingDisabled(true);
const call = [functionCall("payInvoice", { invoice: "1042", cents: 125000 }, { callId: "call_0" })];
const runner = new Runner({
  model: new ScriptedModel([call, [assistantMessage("Done.")], [assistantMessage("Done.")]]),
});
const saved = new Map<string, string>(); // your database

// #region routes
// `user` comes from your login.
function conversation(user: Person, chatId: string) {
  const principal = { ...user, session: chatId };
  const agent = new Agent({ name: "Billing", tools: gatedTools(gate, { principal }) });

  /** Takes in any answers, and goes on until the run ends or waits for someone. */
  async function advance(state: RunState<unknown, Agent>, answers: Reply[] = []) {
    let { canResume } = await deliverAnswers(gate, { state, principal, by: user, answers });
    while (canResume) {
      ({ state } = await runner.run(agent, state));
      ({ canResume } = await deliverAnswers(gate, { state, principal, by: user }));
    }
    if (state.getInterruptions().length > 0) saved.set(chatId, state.toString());
    return { history: state.history, questions: await questionsFor(gate, { state, principal, by: user }) };
  }

  return {
    async say(message: { id: string; text: string }) {
      const context: unknown = { countersign: { turn: message.id } };
      return advance((await runner.run(agent, message.text, { context })).state);
    },
    answer: async (answers: Reply[]) => advance(await RunState.fromString(agent, saved.get(chatId) ?? ""), answers),
  };
}
// #endregion

const chat = conversation({ tenant: "acme", subject: "alice" }, crypto.randomUUID());
const { questions } = await chat.say({ id: "1", text: "Pay invoice 1042" });
for (const { text } of questions) console.log(text); // your interface shows this, and takes the answer

// A double click sends the yes twice. The invoice is paid once, and both requests learn the result.
for (const click of [1, 2]) {
  const { history } = await chat.answer(questions.map(({ reference }) => ({ reference, approved: true })));
  for (const item of history) if (item.type === "function_call_result") console.log(`click ${click}:`, item.output);
}
