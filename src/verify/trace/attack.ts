/** A counterexample in words: its moves, where each missing rule would have stopped it, and what it breaks. */
import type { Invariant } from "../../../models/invariants.ts";
import type { Model } from "../../../models/model.ts";
import type { Run } from "../../../models/run.ts";
import { callsIn, type Violation } from "../../../models/world.ts";
import { stalls } from "../search/progress.ts";
import { type Row, traceLines } from "./lines.ts";
import { narrate, workersInWords } from "./narrate.ts";

/** The rows of a run that breaks a clause, with some of the model's rules switched off or with none. */
export function attackRows(run: Run, violation: Violation): Row[] {
  const rows = run.played.map((played) => {
    const row = narrate(run, played);
    const missed = run.excused(played).map(({ id }) => id);
    return missed.length > 0 ? { ...row, outcome: `${row.outcome}  <- ${missed.join(" and ")} would refuse` } : row;
  });
  return [...rows, ...stallRows(run, violation)];
}

/** Where calls are stuck at the end of a run, if the clause is a promise of progress. */
export function stallRows({ model, world, state }: Run, { invariant, clause }: Violation): Row[] {
  return callsIn(world).flatMap(({ workers: [worker = 0] }) =>
    stalls(model, world, state, worker)
      .filter((stall) => stall.invariant === invariant && stall.clause === clause)
      .map(({ obstacle }) => ({
        op: "stuck",
        detail: `no worker can take ${world.workers[worker]?.name}'s call past ${obstacle?.step ?? "here"}`,
        outcome: obstacle ? `refused by ${[...obstacle.rules].join(", ")}` : "",
      })),
  );
}

/** Such a run for a terminal: who takes part, the trace, and the promise that it breaks. */
export function attackLines(run: Run, violation: Violation): string[] {
  return [
    ...workersInWords(run.world, run.moves),
    "",
    ...traceLines(attackRows(run, violation)),
    "",
    `Broken promise: ${brokenPromise(run.base, violation)}`,
  ];
}

/** The statement of the clause that a violation makes false. */
export function brokenPromise(model: Model, { invariant, clause }: Violation): string {
  const { clauses, progress, statement } = invariantNamed(model, invariant);
  return [...clauses, progress].find((each) => each?.name === clause)?.statement ?? statement;
}

/**
 * The invariant that has an id.
 * @throws If there is none.
 */
export function invariantNamed(model: Model, id: string): Invariant {
  const invariant = model.invariants.find((each) => each.id === id);
  if (!invariant) throw new Error(`no invariant is named ${JSON.stringify(id)}`);
  return invariant;
}
