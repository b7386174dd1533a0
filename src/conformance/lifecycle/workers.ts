/** Runs in which one call has many workers, and meets deployments of its own. */
import type { Run } from "../../../models/run.ts";
import type { Deployment } from "../../../models/tools.ts";
import { equal } from "../../../models/values.ts";
import { at } from "../../../models/world.ts";
import { startOf, target, twin, type Variant } from "./variants.ts";

/** The start of a variant's run, with spare workers of its call, and with more deployments after all the others. */
export function startWith(variant: Variant, spare: number, later: readonly Deployment[] = []): Run {
  const { world } = startOf(variant);
  const workers = Array.from({ length: spare }, (_, index) => ({ name: `w${index + 1}`, call: variant.call }));
  return startOf(variant, {
    world: { ...world, workers: [...world.workers, ...workers], deployments: [...world.deployments, ...later] },
  });
}

/** A worker of the target's call that has done nothing yet, other than the target and its twin. With none left, -1. */
export function spareWorker(run: Run): number {
  const own = at(run.world.workers, target).call;
  return run.world.workers.findIndex(
    ({ call }, worker) => worker !== target && worker !== twin && run.stateOf(worker) === "idle" && equal(call, own),
  );
}

/**
 * The run after honest workers have gathered the yeses that are missing, until one runs the tool or is stopped. A reply
 * names no state, so this is how a case sees how many yeses an implementation has counted.
 */
export function completed(run: Run, worker: number = spareWorker(run)): Run {
  if (worker === -1) return run;
  const next = run.advance(worker);
  return next.stateOf(worker) === "endorsed" ? completed(next) : next;
}
