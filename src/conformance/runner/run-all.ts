/** Runs a list of cases, perhaps several at a time. Their results do not depend on how many. */
import type { Result } from "../report.ts";
import type { ListedCase } from "../selection.ts";

/** How to run a list of cases. */
export interface Schedule {
  /** How many cases may be under way at once. */
  readonly jobs: number;
  /** Runs one case, given the results so far in the order of the list. One that is cut short has no result. */
  readonly run: (listed: ListedCase, results: readonly Result[]) => Promise<Result | undefined>;
  readonly signal: AbortSignal | undefined;
}

/** Starts the cases in order, and gives their results in that order. */
export async function runAll(cases: readonly ListedCase[], { jobs, run, signal }: Schedule): Promise<Result[]> {
  const results: Result[] = [];
  const places: number[] = [];
  const underWay = new Map<ListedCase, Promise<void>>();

  for (const [place, listed] of cases.entries()) {
    while (underWay.size >= jobs || [...underWay.keys()].some((earlier) => mustWait(listed, earlier))) {
      await Promise.race(underWay.values());
    }
    if (signal?.aborted) break;
    const running = run(listed, results).then((result) => {
      underWay.delete(listed);
      if (!result) return;
      const index = places.findLastIndex((other) => other < place) + 1;
      places.splice(index, 0, place);
      results.splice(index, 0, result);
    });
    underWay.set(listed, running);
  }
  await Promise.all(underWay.values());
  return results;
}

function mustWait(listed: ListedCase, earlier: ListedCase): boolean {
  // Processes that have to share a core with other cases would seldom meet in a race.
  if (listed.attack === "race" || earlier.attack === "race") return true;
  // Random sequences go on past whatever the fixed cases before them have found.
  return "sequences" in listed && !("sequences" in earlier);
}
