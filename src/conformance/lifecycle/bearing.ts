/** Which exchanges of a long conversation bear on its last. One that probes every state has many that do not. */
import { isDeepStrictEqual } from "node:util";
import type { Exchange } from "./exchange.ts";

/**
 * The steps of the last worker, of the workers that it is a copy of, and of those whose evidence it was sent; each
 * claim on its call; and the deploys under which those steps were taken.
 */
export function bearingOnTheLast(exchanges: readonly Exchange[]): Set<Exchange> {
  const last = exchanges.at(-1);
  const bearing = new Set<Exchange>();
  const workers = new Set<unknown>();
  /** By tool, the earliest deploy that has been kept, and the tools that have one since the earliest step that has. */
  const [deploys, deployed] = [new Map<unknown, Exchange>(), new Set<unknown>()];
  for (const exchange of exchanges.toReversed()) {
    const { op, worker, from, tool, ...fields } = exchange.request;
    const bears = op === "deploy" ? !deployed.has(tool) : !worker || workers.has(worker);
    const isClaim = exchange.claims && isDeepStrictEqual(exchange.call, last?.call);
    if (!bears && !isClaim && exchange !== last) continue;
    bearing.add(exchange);
    if (op === "deploy") {
      const later = deploys.get(tool);
      if (later && isDeepStrictEqual(later.request, exchange.request)) bearing.delete(later);
      deploys.set(tool, exchange);
      deployed.add(tool);
    } else if (op === "fork") {
      // All that went before is the original's, so the copy's `open` would say nothing.
      workers.delete(worker);
      workers.add(from);
    } else if (op !== "open") {
      deployed.clear();
      workers.add(worker);
      // Evidence goes by its maker's name, a dot and its place. That of an earlier refusal has led to nothing.
      const names = exchange.expect.ok || exchange === last ? Object.values(fields) : [];
      for (const name of names) if (typeof name === "string") workers.add(name.split(".")[0]);
    }
  }
  return bearing;
}
