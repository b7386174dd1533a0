/** The invariants that a run has broken: by a move that it made, or by leaving a call that nobody can complete. */
import type { Run } from "../../../models/run.ts";
import { at, callsIn, type Violation } from "../../../models/world.ts";
import { nextMentioned, stalls } from "../../verify/search/progress.ts";

/** A clause that is false, and the start of a sentence on how that came about. */
export interface BrokenPromise extends Violation {
  readonly how: string;
}

/** The first way in which each invariant is broken. */
export function brokenPromises(run: Run): BrokenPromise[] {
  const byMoves = run.played.flatMap(({ violations }, index) =>
    violations.map((violation) => ({ ...violation, how: `Move ${index + 1} made this false: ` })),
  );
  const all = [...byMoves, ...stuckCalls(run)];
  return run.model.invariants.flatMap(({ id }) => all.find(({ invariant }) => invariant === id) ?? []);
}

function stuckCalls({ model, world, state }: Run): BrokenPromise[] {
  return callsIn(world).flatMap(({ workers: [worker = 0] }) =>
    stalls(model, world, state, worker, nextMentioned).map(({ invariant, clause, obstacle }) => {
      const where = obstacle ? `${obstacle.step} (${[...obstacle.rules].join(", ")})` : "here";
      const how = `No worker can take ${at(world.workers, worker).name}'s call past ${where}, so this is false: `;
      return { invariant, clause, how };
    }),
  );
}
