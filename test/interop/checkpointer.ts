// LangGraph's own durable approval, which test/bench/stores.bench.ts measures the gate beside.
import { Annotation, Command, END, interrupt, START, StateGraph } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import type pg from "pg";

/**
 * Gives a way to make one confirmed call: a graph of one node is interrupted with the arguments, and resumed with a yes.
 * Each checkpoint is stored before the graph goes on, as each of the gate's records is.
 */
export async function confirmedByLangGraph(pool: pg.Pool, args: { invoice: string }): Promise<() => Promise<void>> {
  const checkpointer = new PostgresSaver(pool);
  await checkpointer.setup();
  const graph = new StateGraph(Annotation.Root({ args: Annotation<typeof args>, receipt: Annotation<string> }))
    .addNode("pay", (state) => ({ receipt: interrupt(state.args) === "yes" ? state.args.invoice : "" }))
    .addEdge(START, "pay")
    .addEdge("pay", END)
    .compile({ checkpointer });
  return async () => {
    const config = { configurable: { thread_id: crypto.randomUUID() }, durability: "sync" } as const;
    await graph.invoke({ args }, config);
    const { receipt } = await graph.invoke(new Command({ resume: "yes" }), config);
    if (receipt !== args.invoice) throw new Error("expected the graph to pay once it was resumed");
  };
}
