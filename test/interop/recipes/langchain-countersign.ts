/**
 * Our gate behind LangChain, as docs/langchain.md says. At its worst: the client holds the paused run's checkpoints, so
 * it can edit them, and resume the run again from its pause.
 */
import { type BaseMessage, HumanMessage } from "@langchain/core/messages";
import { Command, MemorySaver } from "@langchain/langgraph";
import { createAgent, isToolApprovalInterrupt } from "langchain";
import { startGate } from "../../../src/adapter/reference-gate.ts";
import type { Gate } from "../../../src/host/index.ts";
import { type Decision, type Delivery, deliverAnswers, gateMiddleware } from "../../../src/integrations/langchain.ts";
import type { GateCall, GatePrincipal } from "../../../src/protocol/gate-wire.ts";
import { scriptedChatModel } from "../frameworks/langchain.ts";
import type { Recipe } from "./recipe.ts";

const thread = { configurable: { thread_id: "turn" } };

function agentOf(gate: Gate, principal: GatePrincipal, checkpointer: MemorySaver, calls: readonly GateCall[] = []) {
  const middleware = [gateMiddleware(gate, { principal: () => principal, retry: 0 })];
  return createAgent({ model: scriptedChatModel(calls), middleware, checkpointer });
}

function saved({ storage, writes }: MemorySaver): string {
  const readable = (_key: string, value: unknown) =>
    value instanceof Uint8Array ? { bytes: new TextDecoder().decode(value) } : value;
  return JSON.stringify({ storage, writes }, readable);
}

function restored(checkpoints: string): MemorySaver {
  const read = JSON.parse(checkpoints, (_key, value) => (value?.bytes ? new TextEncoder().encode(value.bytes) : value));
  return Object.assign(new MemorySaver(), read);
}

const results = (messages: readonly BaseMessage[]) =>
  messages.filter(({ type }) => type === "tool").map(({ content }) => content);

interface Carried {
  /** For each call, its interrupt. */
  interrupts: (Delivery["interrupts"][number] | null)[];
  checkpoints: string;
}

// The casts let "nobody" and a raw value through unchanged, for the gate to refuse.
export const recipe: Recipe<Gate, Carried, string> = {
  yes: "approve",
  no: "reject",
  features: { policyFaults: true, storeFaults: true, reasons: true, answerOnly: true },
  start: (app) => startGate(app),
  async call(gate, { principal, turn, calls }) {
    const checkpointer = new MemorySaver();
    const agent = agentOf(gate, principal as GatePrincipal, checkpointer, calls);
    const input = { messages: [{ role: "user", content: `Turn ${turn}` }] };
    const { messages, __interrupt__ = [] } = await agent.invoke(input, thread);
    const approvals = __interrupt__.filter(isToolApprovalInterrupt);
    const asked = calls.map(({ id, args }) => {
      const spelled = JSON.stringify(JSON.parse(args));
      return approvals.find(({ value }) => value.tool_call_id === id && JSON.stringify(value.args) === spelled) ?? null;
    });
    return {
      shown: asked.map((interrupt) => interrupt?.value.description ?? null),
      carried: { interrupts: asked, checkpoints: saved(checkpointer) },
      toAgent: results(messages),
    };
  },
  async answer(gate, { principal: given, carried, answers, context, reason, resume: isAwaited }) {
    const principal = given as GatePrincipal;
    const entries = carried.interrupts.flatMap((interrupt, position) => {
      const answer = answers[position];
      return interrupt && answer
        ? [[interrupt.id, { type: answer.value, ...(answer.kind === "no" && { message: reason }) } as Decision]]
        : [];
    });
    const interrupts = carried.interrupts.filter((interrupt) => interrupt !== null);
    const decisions = Object.fromEntries(entries);
    const { resume, results: answered } = await deliverAnswers(gate, {
      interrupts,
      decisions,
      principal,
      by: principal,
    });
    const accepted = carried.interrupts.map((interrupt) => answered[interrupt?.id ?? ""]?.ok ?? null);
    if (!resume || !isAwaited) return { accepted, toAgent: [] };
    const agent = agentOf(gate, principal, restored(carried.checkpoints));
    const update = context ? { messages: [new HumanMessage(context)] } : undefined;
    return { accepted, toAgent: results((await agent.invoke(new Command({ resume, update }), thread)).messages) };
  },
};
