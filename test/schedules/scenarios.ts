/** Which requests race, from where, and what may go wrong. Every schedule of each scenario is run. */
import type { Request } from "./requests.ts";
import type { Start } from "./starts.ts";

export interface Scenario {
  readonly start: Start;
  readonly requests: readonly Request[];
  /** The most things that go wrong in one schedule. */
  readonly faults: number;
  readonly isOneWorker: boolean;
  /** Whether only one is run of the schedules that differ in the order of steps that commute. */
  readonly isReduced: boolean;
  /** What the workers remember of the calls: nothing, how they were proposed, or how they stand. */
  readonly cache: "empty" | "outdated" | "current";
}

/** Every way to pick so many, with repeats and in no order. */
function picks<Item>(items: readonly Item[], count: number): Item[][] {
  if (count === 0) return [[]];
  return items.flatMap((item, at) => picks(items.slice(at), count - 1).map((rest) => [item, ...rest]));
}

const all = ({ main, more }: Start) => [...main, ...more];

/** Pairs with at least one of the main requests. */
const pairs = (start: Start) => picks(all(start), 2).filter(([one]) => start.main.includes(one));

/** Each request in turn on a clock that is a little ahead, a little behind, and further behind than the manual allows for. */
function skewed(requests: readonly Request[]): Request[][] {
  const places = [...requests.keys()].filter((place) => requests.indexOf(requests[place]) === place);
  return places.flatMap((place) =>
    [2, -2, -60].map((by) => requests.with(place, { ...requests[place], ahead: (requests[place].ahead ?? 0) + by })),
  );
}

function scenarios(start: Start, races: Request[][], settings: Partial<Scenario> = {}): Scenario[] {
  const plain = { faults: 0, isOneWorker: false, isReduced: false, cache: "empty" } as const;
  return races.map((requests) => ({ start, requests, ...plain, ...settings }));
}

/** The caches that differ from one another at this start. */
const caches = ({ after }: Start) => (["empty", "current", "outdated"] as const).slice(0, after.length + 1);

/** Any three different ones of the first four requests. */
const differentThrees = ({ main }: Start) => picks(main.slice(0, 4), 3).filter((three) => new Set(three).size === 3);

/** Edits, grants and a second `prune` take so many steps that a race of three with them has millions of orders. */
function isShort({ after, grantUses }: Start): (race: readonly Request[]) => boolean {
  const count = (requests: readonly Request[], does: string) => requests.filter((each) => each.does === does).length;
  return (race) => !grantUses && count([...after, ...race], "edit") === 0 && count(race, "prune") < 2;
}

const twoSeconds: Request = { does: "wait", ahead: 2 };
const reduced = { isReduced: true };
const onOneWorker = (start: Start) => ({ isOneWorker: true, cache: caches(start).at(-1), ...reduced });

export interface Family {
  readonly name: string;
  /** Whether CI runs it. */
  readonly isQuick?: boolean;
  scenarios(start: Start): Scenario[];
}

/** No scenario is in two families, so no schedule is counted twice. */
export const families: readonly Family[] = [
  {
    name: "one request, two faults",
    isQuick: true,
    scenarios: (start) => scenarios(start, picks(all(start), 1), { faults: 2 }),
  },
  {
    name: "one request, clocks that differ",
    isQuick: true,
    scenarios: (start) =>
      scenarios(start, picks(all(start), 1).flatMap(skewed), { faults: 1, cache: caches(start).at(-1) }),
  },
  {
    name: "two requests",
    isQuick: true,
    scenarios: (start) => caches(start).flatMap((cache) => scenarios(start, pairs(start), { cache, ...reduced })),
  },
  {
    name: "two requests, clocks that differ",
    scenarios: (start) => scenarios(start, pairs(start).flatMap(skewed), reduced),
  },
  {
    name: "two requests, while time passes",
    scenarios: (start) =>
      scenarios(start, start.wait ? picks(start.main, 2).map((pair) => [...pair, twoSeconds]) : [], reduced),
  },
  { name: "two requests, one fault", scenarios: (start) => scenarios(start, pairs(start), { faults: 1, ...reduced }) },
  {
    name: "two requests on one worker",
    scenarios: (start) => scenarios(start, picks(start.main, 2), onOneWorker(start)),
  },
  { name: "three requests", scenarios: (start) => scenarios(start, picks(start.main, 3), reduced) },
  {
    name: "three requests, in every order",
    scenarios: (start) => scenarios(start, picks(start.main, 3).filter(isShort(start)), { cache: "current" }),
  },
  {
    name: "three requests, one fault",
    scenarios: (start) => scenarios(start, differentThrees(start), { faults: 1, ...reduced }),
  },
];

/** Scenarios that each take a few milliseconds, for mutation testing. */
export function smallScenarios(start: Start): Scenario[] {
  const different = picks(start.main.slice(0, 4), 2).filter(([one, other]) => one !== other);
  return [...scenarios(start, picks(start.main, 1), { faults: 1 }), ...scenarios(start, different, reduced)];
}
