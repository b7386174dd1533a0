/** The guide's server example: the server keeps the state, checks its owner, and uses it up before it resumes. */
import { randomUUID } from "node:crypto";
import { type Agent, RunState } from "@openai/agents";
import { z } from "zod";
import type { Recipe } from "../../../../src/adapter/kit/index.ts";
import { questionsIn, resultsIn, scriptedRunner } from "../../frameworks/openai-agents.ts";
import { agentOf, type Caller } from "./agent.ts";

type Server = { agent: Agent<Caller>; requests: Map<string, { owner: string; snapshot: string; ids: string[] }> };

export const strongest: Recipe<Server, { requestId: string; decisionIds: (string | null)[] }> = {
  start: (app) => ({ agent: agentOf(app, "deny"), requests: app.storage(() => new Map()) }),
  async call({ agent, requests }, { principal, user, turn, calls }) {
    if (!principal) throw new Error("Nobody is logged in.");
    const result = await scriptedRunner(calls).runner.run(agent, `Turn ${turn}`, { context: { principal } });
    const { indexes, shown } = questionsIn(result, calls);
    const requestId = randomUUID();
    const ids = result.interruptions.map(() => randomUUID());
    if (ids.length > 0) requests.set(requestId, { owner: user, snapshot: result.state.toString(), ids });
    const decisionIds = indexes.map((index) => (index === null ? null : (ids[index] ?? null)));
    return { carried: { requestId, decisionIds }, shown, toAgent: resultsIn(result) };
  },
  async answer({ agent, requests }, { principal, user, carried, answersTo }) {
    if (!principal) throw new Error("Nobody is logged in.");
    const request = requests.get(carried.requestId);
    if (request?.owner !== user) throw new Error("No such request for this user.");
    const submitted = answersTo(carried.decisionIds).map(({ question, value }) => [question, value]);
    const byId = z.record(z.string(), z.boolean()).parse(Object.fromEntries(submitted));
    const decisions = request.ids.map((id) => byId[id]);
    if (decisions.includes(undefined) || Object.keys(byId).length !== decisions.length)
      throw new Error("Each pending call needs one decision.");
    requests.delete(carried.requestId);
    const state = await RunState.fromString(agent, request.snapshot);
    for (const [index, item] of state.getInterruptions().entries())
      state[decisions[index] ? "approve" : "reject"](item);
    return { toAgent: resultsIn(await scriptedRunner().runner.run(agent, state)) };
  },
};
