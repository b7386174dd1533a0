/**
 * LangChain's `humanInTheLoopMiddleware` in its default mode, after its "Human-in-the-loop" guide: one interrupt for the
 * turn, answered by a list of decisions. The paused run stays in the checkpointer, and the client names the thread.
 */
import { Command, MemorySaver } from "@langchain/langgraph";
import { createAgent, type HITLRequest, humanInTheLoopMiddleware, tool } from "langchain";
import type { Application, Call, Recipe } from "../../../../src/adapter/kit/index.ts";
import { resultsIn, scriptedChatModel } from "../../frameworks/langchain.ts";

/** Gives a function that invokes the agent on a thread, with a model that emits `calls`. */
export function start({ offeredTools, policy, storage }: Application, interruptMode?: "per_call") {
  const checkpointer = storage(() => new MemorySaver());
  const tools = offeredTools().map(({ run, ...definition }) => tool((args) => run(args), definition));
  // The cast lets "no decision" through unchanged, for the middleware to judge.
  const when = (name: string) => () => (policy(name) && policy(name) === "confirm") as boolean;
  const allowedDecisions = ["approve" as const, "reject" as const];
  const interruptOn = Object.fromEntries(tools.map(({ name }) => [name, { allowedDecisions, when: when(name) }]));
  const middleware = [humanInTheLoopMiddleware({ interruptOn, interruptMode })];
  return (thread_id: string, input: { messages: string } | Command, calls?: readonly Call[]) =>
    createAgent({ model: scriptedChatModel(calls), tools, middleware, checkpointer }).invoke(input, {
      configurable: { thread_id },
    });
}

export const basic: Recipe<ReturnType<typeof start>, { threadId: string }, string> = {
  yes: "approve",
  no: "reject",
  start,
  async call(invoke, { thread, turn, calls }) {
    const result = await invoke(thread, { messages: `Turn ${turn}` }, calls);
    // An interrupt's value is untyped; in this mode the middleware documents it as a HITLRequest.
    const actions = result.__interrupt__?.flatMap(({ value }) => (value as HITLRequest).actionRequests) ?? [];
    const shown = calls.map(({ tool }) => (actions[0]?.name === tool ? (actions.shift()?.description ?? null) : null));
    return { carried: { threadId: thread }, shown, toAgent: resultsIn(result) };
  },
  async answer(invoke, { carried, answers }) {
    const decisions = answers.flatMap((answer) => (answer ? [{ type: answer.value }] : []));
    return { toAgent: resultsIn(await invoke(carried.threadId, new Command({ resume: { decisions } }))) };
  },
};
