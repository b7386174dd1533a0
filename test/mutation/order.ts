/** In which order to try tests on a mutant, so that one that kills it comes early. */

/** How often each test reaches each mutant. Stryker numbers the mutants in the order of the source. */
export type Coverage = Readonly<Record<string, Readonly<Record<string, number>>>>;

/** How many mutants to either side count as the code around one. */
const reach = 12;

/**
 * Groups the tests by their profile or start, and by their way through the code around the mutant, and takes one
 * from each group in turn. The rarest ways come first: they are those that end in a refusal.
 */
export function likelyKillersFirst(mutant: number, tests: readonly string[], coverage: Coverage): string[] {
  const groups = new Map<string, string[]>();
  for (const name of tests) {
    const hits = coverage[name] ?? {};
    let way = name.split("/", 1)[0];
    for (let id = mutant - reach; id <= mutant + reach; id++) way += Math.min(hits[id] ?? 0, 3);
    const group = groups.get(way) ?? [];
    groups.set(way, group);
    group.push(name);
  }
  return [...groups.values()]
    .flatMap((group) => group.map((name, turn) => ({ name, turn: turn + delayOf(name), size: group.length })))
    .sort((left, right) => left.turn - right.turn || left.size - right.size)
    .map(({ name }) => name);
}

/** For how many turns a case is put off, because it costs so much more than a `lifecycle` one. */
function delayOf(name: string): number {
  return name.startsWith("suite:gate/") || name.startsWith("suite:extensions/") ? 2 : 0;
}
