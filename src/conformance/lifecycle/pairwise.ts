/** Few combinations that between them hold every pair of options. Most faults need no more than two things to coincide. */

/** By factor, one of its options. */
export type Combination<Factors extends Record<string, readonly unknown[]>> = {
  readonly [Name in keyof Factors]: Factors[Name][number];
};

/** Combinations in which each option of each factor meets each option of every other. They are the same every time. */
export function pairwise<const Factors extends Record<string, readonly unknown[]>>(
  factors: Factors,
): Combination<Factors>[] {
  const options = Object.entries(factors).flatMap(([factor, values]) => values.map((value) => ({ factor, value })));
  const unmet = new Map(options.map((one) => [one, new Set(options.filter(({ factor }) => factor !== one.factor))]));
  const combinations: Combination<Factors>[] = [];
  for (const [first, partners] of unmet) {
    while (partners.size > 0) {
      const chosen = [first];
      // An option is worth most for the pairs that it completes now, then for those that it lacks, then for being rare.
      const worth = (option: typeof first): number =>
        chosen.filter((each) => unmet.get(option)?.has(each)).length * options.length +
        (unmet.get(option)?.size ?? 0) +
        1 / (2 + combinations.filter((earlier) => earlier[option.factor] === option.value).length);
      for (const factor of new Set([...partners, ...options].map((each) => each.factor))) {
        const candidates = options.filter((each) => each.factor === factor && factor !== first.factor);
        chosen.push(...candidates.sort((one, other) => worth(other) - worth(one)).slice(0, 1));
      }
      for (const one of chosen) for (const other of chosen) unmet.get(one)?.delete(other);
      // Each factor has just been given one of its own options.
      combinations.push(Object.fromEntries(chosen.map(({ factor, value }) => [factor, value])) as Combination<Factors>);
    }
  }
  return combinations;
}
