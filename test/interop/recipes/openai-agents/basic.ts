/**
 * The local example of the OpenAI Agents SDK's "Human-in-the-loop" guide: at each pause the state is saved where the
 * application trusts it, and only its name leaves.
 */
import { randomUUID } from "node:crypto";
import { type Agent, RunState } from "@openai/agents";
import { type Call, type Recipe, Unsupported } from "../../../../src/adapter/kit/index.ts";
import { questionsIn, resultsIn, scriptedRunner } from "../../frameworks/openai-agents.ts";
import { agentOf, type Caller } from "./agent.ts";

type Files = Map<string, { snapshot: string; calls: readonly Call[]; indexes: (number | null)[] }>;

function save(files: Files, result: Parameters<typeof questionsIn>[0] & { state: object }, calls: readonly Call[]) {
  const saved = randomUUID();
  files.set(saved, { snapshot: result.state.toString(), calls, indexes: questionsIn(result, calls).indexes });
  return { saved };
}

export const basic: Recipe<{ agent: Agent<Caller>; files: Files }, { saved: string }> = {
  start: (app) => ({ agent: agentOf(app, "allow"), files: app.storage(() => new Map()) }),
  async call({ agent, files }, { principal, turn, calls }) {
    const result = await scriptedRunner(calls).runner.run(agent, `Turn ${turn}`, { context: { principal } });
    return { carried: save(files, result, calls), shown: questionsIn(result, calls).shown, toAgent: resultsIn(result) };
  },
  async answer({ agent, files }, { carried, answers, answersTo }) {
    if (answers.some((answer) => answer?.kind === "raw"))
      throw new Unsupported("an answer is a call to approve() or reject(), so it has no value to get wrong");
    const file = files.get(carried.saved);
    if (!file) throw new Error("No such saved state.");
    const decisions = new Map(answersTo(file.indexes).map(({ question, value }) => [question, value]));
    const state = await RunState.fromString(agent, file.snapshot);
    for (const [index, item] of state.getInterruptions().entries())
      if (decisions.has(index)) state[decisions.get(index) ? "approve" : "reject"](item);
    const result = await scriptedRunner().runner.run(agent, state);
    const isPaused = result.interruptions.length > 0;
    return { toAgent: resultsIn(result), carried: isPaused ? save(files, result, file.calls) : undefined };
  },
};
