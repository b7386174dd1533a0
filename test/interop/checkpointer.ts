// LangGraph's own durable approval, which test/bench/stores.bench.ts measures the gate beside. It has a process of its
// own, because it turns on Node's tracking of promises, which would slow whatever else ran in the same one.
// Usage: fork it with a database's URL and the arguments as JSON. Each message is a number of calls in flight, and
// the reply is calls a second.
import { Annotation, Command, END, interrupt, START, StateGraph } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import pg from "pg";
import { rate } from "../bench/measure.ts";

/**
 * Gives a way to make one confirmed call: a graph of one node is interrupted with the arguments, and resumed with a yes.
 * Each checkpoint is stored before the graph goes on, as each of the gate's records is.
 */
async function confirmedByLangGraph(pool: pg.Pool, args: { invoice: string }): Promise<() => Promise<void>> {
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

const [connectionString, args = ""] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString, max: 16 }).on("error", () => {});
const confirmed = confirmedByLangGraph(pool, JSON.parse(args));
process.on("message", async (inFlight: number) => process.send?.(await rate(await confirmed, inFlight)));
process.on("disconnect", () => pool.end());
