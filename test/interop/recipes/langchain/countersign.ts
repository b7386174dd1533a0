/**
 * Our gate behind LangChain, as docs/integrations.md says. At its worst: the client holds the paused run's checkpoints, so
 * it can edit them, and resume the run again from its pause.
 */
import { HumanMessage } from "@langchain/core/messages";
import { Command, MemorySaver } from "@langchain/langgraph";
import { createAgent } from "langchain";
import type { Call, Principal, Recipe } from "../../../../src/adapter/kit/index.ts";
import { startGate } from "../../../../src/adapter/reference-gate.ts";
import type { Gate } from "../../../../src/host/index.ts";
import {
  type Decision,
  type Delivery,
  deliverAnswers,
  gateMiddleware,
} from "../../../../src/integrations/langchain.ts";
import { interruptsOf, scriptedChatModel } from "../../frameworks/langchain.ts";
import { restored, saved } from "../../frameworks/langchain-checkpoints.ts";

const thread = { configurable: { thread_id: "turn" } };

function agentOf(gate: Gate, principal: Principal, checkpointer: MemorySaver, calls?: readonly Call[]) {
  const middleware = [gateMiddleware(gate, { principal: () => principal, retry: 0 })];
  return createAgent({ model: scriptedChatModel(calls), middleware, checkpointer });
}

// The checkpoints hold one turn, and a message may be added after its results.
const resultsIn = ({ messages }: { messages: readonly { type: string; content: unknown }[] }) =>
  messages.filter(({ type }) => type === "tool").map(({ content }) => content);

type Carried = { interrupts: (Delivery["interrupts"][number] | null)[]; checkpoints: string };

// The casts let "nobody" and a raw value through unchanged, for the gate to refuse.
export const countersign: Recipe<Gate, Carried, string> = {
  yes: "approve",
  no: "reject",
  features: { policyFaults: true, storeFaults: true, reasons: true, answerOnly: true },
  start: (app) => startGate(app),
  async call(gate, { principal, turn, calls }) {
    const checkpointer = new MemorySaver();
    const agent = agentOf(gate, principal as Principal, checkpointer, calls);
    const result = await agent.invoke({ messages: `Turn ${turn}` }, thread);
    const interrupts = interruptsOf(calls, result);
    const shown = interrupts.map((interrupt) => interrupt?.value.description ?? null);
    return { shown, carried: { interrupts, checkpoints: saved(checkpointer) }, toAgent: resultsIn(result) };
  },
  async answer(gate, { principal: given, carried, answersTo, context, resume: isAwaited }) {
    const principal = given as Principal;
    const interrupts = carried.interrupts.filter((interrupt) => interrupt !== null);
    const decisions = Object.fromEntries(
      answersTo(carried.interrupts).map(({ question, value, reason }) => [
        question.id,
        { type: value, ...(reason !== undefined && { message: reason }) } as Decision,
      ]),
    );
    const { resume, results } = await deliverAnswers(gate, { interrupts, decisions, principal, by: principal });
    const accepted = carried.interrupts.map((interrupt) => results[interrupt?.id ?? ""]?.ok ?? null);
    if (!resume || !isAwaited) return { accepted, toAgent: [] };
    const agent = agentOf(gate, principal, restored(carried.checkpoints));
    const update = context ? { messages: [new HumanMessage(context)] } : undefined;
    return { accepted, toAgent: resultsIn(await agent.invoke(new Command({ resume, update }), thread)) };
  },
};
