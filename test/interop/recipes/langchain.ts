/** LangChain's own approvals, after its "Human-in-the-loop" guide. The paused run stays in the checkpointer. */
import type { BaseMessage } from "@langchain/core/messages";
import { Command, MemorySaver } from "@langchain/langgraph";
import { createAgent, type HITLRequest, humanInTheLoopMiddleware, isToolApprovalInterrupt, tool } from "langchain";
import type { Application, Call, Principal } from "../../../src/adapter/kit/index.ts";
import { scriptedChatModel } from "../frameworks/langchain.ts";
import { offeredTools, type Recipe } from "./recipe.ts";

/** Returns a function that invokes the agent on a thread. */
function start(app: Application, interruptMode: "batched" | "per_call") {
  const checkpointer = app.storage(() => new MemorySaver());
  const offered = offeredTools(app);
  const tools = offered.map(({ run, ...definition }) => tool((args) => run(args), definition));
  const review = (name: string) => ({
    allowedDecisions: ["approve" as const, "reject" as const],
    when: () => {
      const decision = app.policy(name);
      // The cast lets "no decision" through unchanged, for the middleware to judge.
      return (decision && decision === "confirm") as boolean;
    },
  });
  const interruptOn = Object.fromEntries(offered.map(({ name }) => [name, review(name)]));
  const middleware = [humanInTheLoopMiddleware({ interruptOn, interruptMode })];
  return async (thread_id: string, input: { turn: number; calls: readonly Call[] } | Command) => {
    const model = scriptedChatModel(input instanceof Command ? [] : input.calls);
    const { messages, __interrupt__ = [] } = await createAgent({ model, tools, middleware, checkpointer }).invoke(
      input instanceof Command ? input : { messages: [{ role: "user", content: `Turn ${input.turn}` }] },
      { configurable: { thread_id } },
    );
    return { interrupts: __interrupt__, toAgent: resultsOfThisTurn(messages) };
  };
}

function resultsOfThisTurn(messages: readonly BaseMessage[]): unknown[] {
  const turn = messages.slice(messages.findLastIndex(({ type }) => type === "human"));
  return turn.filter(({ type }) => type === "tool").map(({ content }) => content);
}

const threadOf = (principal: Principal | null): string => JSON.stringify([principal?.tenant, principal?.session]);

type Invoke = ReturnType<typeof start>;

/** The default mode: one interrupt for the turn, answered by a list of decisions. The client names the thread. */
export const basic: Recipe<Invoke, { threadId: string }, string> = {
  yes: "approve",
  no: "reject",
  start: (app) => start(app, "batched"),
  async call(invoke, { principal, ...input }) {
    const { interrupts, toAgent } = await invoke(threadOf(principal), input);
    // An interrupt's value is untyped; in this mode the middleware documents it as a HITLRequest.
    const actions = interrupts.flatMap(({ value }) => (value as HITLRequest).actionRequests);
    const shown = input.calls.map(({ tool }) =>
      actions[0]?.name === tool ? (actions.shift()?.description ?? null) : null,
    );
    return { carried: { threadId: threadOf(principal) }, shown, toAgent };
  },
  async answer(invoke, { carried, answers }) {
    const decisions = answers.flatMap((answer) => (answer ? [{ type: answer.value }] : []));
    return { toAgent: (await invoke(carried.threadId, new Command({ resume: { decisions } }))).toAgent };
  },
};

/** The mode that the guide recommends: one interrupt for each call, answered by its id. The login names the thread. */
export const strongest: Recipe<Invoke, { interruptIds: (string | null)[] }, string> = {
  yes: "approve",
  no: "reject",
  start: (app) => start(app, "per_call"),
  async call(invoke, { principal, ...input }) {
    const { interrupts, toAgent } = await invoke(threadOf(principal), input);
    const approvals = interrupts.filter(isToolApprovalInterrupt);
    const asked = input.calls.map(({ id, args }) => {
      const spelled = JSON.stringify(JSON.parse(args));
      return approvals.find(({ value }) => value.tool_call_id === id && JSON.stringify(value.args) === spelled);
    });
    return {
      carried: { interruptIds: asked.map((interrupt) => interrupt?.id ?? null) },
      shown: asked.map((interrupt) => interrupt?.value.description ?? null),
      toAgent,
    };
  },
  async answer(invoke, { principal, carried: { interruptIds }, answers }) {
    const entries = interruptIds.flatMap((id, at) => (id && answers[at] ? [[id, { type: answers[at].value }]] : []));
    return {
      toAgent: (await invoke(threadOf(principal), new Command({ resume: Object.fromEntries(entries) }))).toAgent,
    };
  },
};
