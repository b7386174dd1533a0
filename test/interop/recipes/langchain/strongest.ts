/** The mode that the guide recommends: one interrupt for each call, answered by its id. The login names the thread. */
import { Command } from "@langchain/langgraph";
import type { Recipe } from "../../../../src/adapter/kit/index.ts";
import { interruptsOf, resultsIn } from "../../frameworks/langchain.ts";
import { start } from "./basic.ts";

export const strongest: Recipe<ReturnType<typeof start>, { interruptIds: (string | null)[] }, string> = {
  yes: "approve",
  no: "reject",
  start: (app) => start(app, "per_call"),
  async call(invoke, { thread, turn, calls }) {
    const result = await invoke(thread, { messages: `Turn ${turn}` }, calls);
    const asked = interruptsOf(calls, result);
    return {
      carried: { interruptIds: asked.map((interrupt) => interrupt?.id ?? null) },
      shown: asked.map((interrupt) => interrupt?.value.description ?? null),
      toAgent: resultsIn(result),
    };
  },
  async answer(invoke, { thread, carried, answersTo }) {
    const decisions = answersTo(carried.interruptIds).map(({ question, value }) => [question, { type: value }]);
    return { toAgent: resultsIn(await invoke(thread, new Command({ resume: Object.fromEntries(decisions) }))) };
  },
};
