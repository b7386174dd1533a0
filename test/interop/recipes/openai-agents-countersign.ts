/** Our gate behind the OpenAI Agents SDK, as docs/openai-agents.md says. At its worst: the client holds the state. */
import { Agent, type RunItem, RunState } from "@openai/agents";
import { startGate } from "../../../src/adapter/reference-gate.ts";
import type { Gate } from "../../../src/host/index.ts";
import { deliverAnswers, gatedTools, questionsFor } from "../../../src/integrations/openai-agents.ts";
import type { GatePrincipal } from "../../../src/protocol/gate-wire.ts";
import { scriptedRunner } from "../frameworks/openai-agents.ts";
import type { Recipe } from "./recipe.ts";

function application(gate: Gate, given: GatePrincipal | null) {
  // The cast lets "nobody" through unchanged, for the gate to refuse.
  const principal = given as GatePrincipal;
  const agent = new Agent({ name: "Billing", tools: gatedTools(gate, { principal, retry: 0 }) });
  return { agent, caller: { principal, by: principal } };
}

const outputs = (items: readonly RunItem[]) =>
  items.flatMap((item) => (item.type === "tool_call_output_item" ? [item.output] : []));

export const recipe: Recipe<Gate, { references: (string | null)[]; state: string }> = {
  features: { policyFaults: true, storeFaults: true, reasons: true, answerOnly: true },
  start: (app) => startGate(app),
  async call(gate, { principal, turn, calls }) {
    const { agent, caller } = application(gate, principal);
    const context = { countersign: { turn } };
    const { state, newItems } = await scriptedRunner(calls).runner.run(agent, `Turn ${turn}`, { context });
    const questions = await questionsFor(gate, { state, ...caller });
    const asked = calls.map(({ id }) => questions.find(({ callId }) => callId === id));
    return {
      shown: asked.map((question) => question?.text ?? null),
      carried: { references: asked.map((question) => question?.reference ?? null), state: state.toString() },
      toAgent: outputs(newItems),
    };
  },
  async answer(gate, { principal, carried, answers: given, context, reason, resume }) {
    const { agent, caller } = application(gate, principal);
    const state = await RunState.fromString(agent, carried.state);
    const answers = carried.references.flatMap((reference, position) => {
      const answer = given[position];
      return reference && answer
        ? [{ reference, approved: answer.value, ...(answer.kind === "no" && { reason }) }]
        : [];
    });
    const { canResume, results } = await deliverAnswers(gate, { state, answers, ...caller });
    const accepted = carried.references.map(
      (each) => results[answers.findIndex(({ reference }) => reference === each)]?.ok ?? null,
    );
    if (!canResume || !resume) return { accepted, toAgent: [] };
    if (context) state.addInput(context);
    return { accepted, toAgent: outputs((await scriptedRunner().runner.run(agent, state)).newItems) };
  },
};
