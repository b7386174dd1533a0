/** Runs the suite's fixed cases on each entrant, through its adapter. */
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { childProcess, conform, type Launcher, type Report } from "../../conformance/index.ts";
import { type Entrant, entrants, interop } from "./entrants.ts";

export interface EntrantRun {
  readonly entrant: Entrant;
  readonly report: Report;
}

/** Loading a framework can take long on a busy machine, and that is no verdict on it. */
export const timeout = 60_000;

export function adapterOf({ name }: Entrant): Launcher {
  return childProcess([process.execPath, join(interop, "adapter.ts"), name]);
}

/** One run for each entrant, in their order. */
export async function runAll(): Promise<EntrantRun[]> {
  const runs: EntrantRun[] = [];
  // The last entrants have the most to do, so they start first.
  const waiting = [...entrants.entries()];
  const work = async (): Promise<void> => {
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      const [index, entrant] = next;
      runs[index] = { entrant, report: await conform(adapterOf(entrant), { runs: 0, timeout }) };
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return runs;
}
