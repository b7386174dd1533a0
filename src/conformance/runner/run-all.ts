/** Runs a list of cases, perhaps several at a time. Their results do not depend on how many. */
import type { ProfileName } from "../../protocol/wire.ts";
import { groupBy } from "../group-by.ts";
import type { Result } from "../report.ts";
import type { ListedCase } from "../selection.ts";

/** How to run a list of cases. */
export interface Schedule {
  /** How many cases may be under way at once. */
  readonly jobs: number;
  /**
   * Runs one case. One that is cut short has no result.
   *
   * @param earlier gives the results so far of the cases before it in the list that could fail for the same cause.
   * For a random case, those of all such fixed cases are in.
   */
  readonly run: (listed: ListedCase, earlier: () => Result[]) => Promise<Result | undefined>;
  readonly signal: AbortSignal | undefined;
}

/**
 * Jobs are spread over three queues. Each process then keeps to one part of the adapter's code, which is faster than all
 * of them warming up all of it, and while the last queue waits for disks and time-outs, the others use the cores.
 */
const queueOf: Readonly<Record<ProfileName, string>> = {
  lifecycle: "steps",
  encoding: "steps",
  quorum: "steps",
  signed: "steps",
  gate: "gate",
  durable: "waiting",
  extensions: "waiting",
};

/** The cases of the twelve steps, and those of a gate seen from outside, have no cause of failure in common. */
function isOfSteps({ profile }: ListedCase): boolean {
  return queueOf[profile] === "steps";
}

/** Runs the cases, and gives their results in the order of the list. */
export async function runAll(cases: readonly ListedCase[], { jobs, run, signal }: Schedule): Promise<Result[]> {
  const results = new Map<ListedCase, Result | undefined>();
  const resultsOf = (some: readonly ListedCase[]): Result[] => some.flatMap((listed) => results.get(listed) ?? []);
  const before = (listed: ListedCase): ListedCase[] =>
    cases.slice(0, cases.indexOf(listed)).filter((other) => isOfSteps(other) === isOfSteps(listed));
  const finish = async (listed: ListedCase): Promise<void> => {
    results.set(listed, await run(listed, () => resultsOf(before(listed))));
  };
  // Random sequences go on past whatever the fixed cases before them have found.
  const mayStart = (listed: ListedCase): boolean =>
    !("sequences" in listed) || before(listed).every((other) => "sequences" in other || results.has(other));

  // Processes that have to share a core with other cases would seldom meet in a race.
  for (const listed of cases) if (listed.attack === "race" && !signal?.aborted) await finish(listed);

  const left = cases
    .filter((listed) => !results.has(listed))
    .sort((a, b) => Number("sequences" in a) - Number("sequences" in b));
  const queues = [...groupBy(left, ({ profile }) => queueOf[profile]).values()].map(
    (waiting): Queue => ({ waiting, underWay: 0 }),
  );
  const underWay = new Set<Promise<void>>();
  while (!signal?.aborted) {
    const queue = underWay.size < jobs ? leastBusy(queues, mayStart) : undefined;
    const listed = queue?.waiting.shift();
    if (queue && listed) {
      queue.underWay++;
      const running = finish(listed).then(() => {
        queue.underWay--;
        underWay.delete(running);
      });
      underWay.add(running);
    } else if (underWay.size > 0) await Promise.race(underWay);
    else break;
  }
  await Promise.all(underWay);
  return resultsOf(cases);
}

interface Queue {
  readonly waiting: ListedCase[];
  underWay: number;
}

/**
 * Of the queues whose next case may start, the first that is idle, or else the last with the fewest under way.
 * The last queue is the shortest, so its process is the first to be free, and that has already warmed up the gate.
 */
function leastBusy(queues: readonly Queue[], mayStart: (listed: ListedCase) => boolean): Queue | undefined {
  const ready = queues.filter(({ waiting: [next] }) => next && mayStart(next));
  const fewest = Math.min(...ready.map(({ underWay }) => underWay));
  return ready.filter(({ underWay }) => underWay === fewest).at(fewest === 0 ? 0 : -1);
}
