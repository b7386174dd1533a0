/** Our gate behind the OpenAI Agents SDK, as docs/integrations.md says. At its worst: the client holds the state. */
import { Agent, RunState } from "@openai/agents";
import type { Principal, Recipe } from "../../../../src/adapter/kit/index.ts";
import { startGate } from "../../../../src/adapter/reference-gate.ts";
import type { Gate } from "../../../../src/host/index.ts";
import { deliverAnswers, gatedTools, questionsFor } from "../../../../src/integrations/openai-agents.ts";
import { resultsIn, scriptedRunner } from "../../frameworks/openai-agents.ts";

function application(gate: Gate, given: Principal | null) {
  // The cast lets "nobody" through unchanged, for the gate to refuse.
  const principal = given as Principal;
  const agent = new Agent({ name: "Billing", tools: gatedTools(gate, { principal, retry: 0 }) });
  return { agent, caller: { principal, by: principal } };
}

export const countersign: Recipe<Gate, { references: (string | null)[]; state: string }> = {
  features: { policyFaults: true, storeFaults: true, reasons: true, answerOnly: true },
  start: (app) => startGate(app),
  async call(gate, { principal, turn, calls }) {
    const { agent, caller } = application(gate, principal);
    const context = { countersign: { turn } };
    const result = await scriptedRunner(calls).runner.run(agent, `Turn ${turn}`, { context });
    const questions = await questionsFor(gate, { state: result.state, ...caller });
    const asked = calls.map(({ id }) => questions.find(({ callId }) => callId === id));
    return {
      shown: asked.map((question) => question?.text ?? null),
      carried: { references: asked.map((question) => question?.reference ?? null), state: result.state.toString() },
      toAgent: resultsIn(result),
    };
  },
  async answer(gate, { principal, carried: { references, state: saved }, answersTo, context, resume }) {
    const { agent, caller } = application(gate, principal);
    const state = await RunState.fromString(agent, saved);
    const answers = answersTo(references).map(({ question: reference, value: approved, reason }) => ({
      reference,
      approved,
      reason,
    }));
    const { canResume, results } = await deliverAnswers(gate, { state, answers, ...caller });
    const accepted = references.map(
      (id) => results[answers.findIndex(({ reference }) => reference === id)]?.ok ?? null,
    );
    if (!canResume || !resume) return { accepted, toAgent: [] };
    if (context) state.addInput(context);
    return { accepted, toAgent: resultsIn(await scriptedRunner().runner.run(agent, state)) };
  },
};
