/** Which cases a run covers. */
import { type ProfileName, profileNames } from "../protocol/wire.ts";
import type { Case, Profile, RandomCase } from "./case.ts";
import { clip } from "./clip.ts";

/** A case, and the profile that it is of. */
export type ListedCase = (Case | RandomCase) & { readonly profile: ProfileName };

/**
 * Checks names of profiles, and puts them in the order in which they are run.
 *
 * @throws if one is unknown. `whose` says where it came from.
 */
export function knownProfiles(names: readonly string[], whose: string): ProfileName[] {
  const unknown = names.find((name) => !profileNames.some((known) => known === name));
  if (unknown === undefined) return profileNames.filter((name) => names.includes(name));
  throw new Error(`${whose} unknown profile "${clip(unknown)}"; the profiles are ${profileNames.join(", ")}`);
}

/** A profile's fixed cases, then its random ones. */
export function casesOf({ name, cases, attacks, sequences }: Profile): ListedCase[] {
  const own = [...cases(), ...(attacks?.() ?? [])].map((each) => ({ ...each, profile: name }));
  if (!sequences) return own;
  const summary = "Random sequences of honest and hostile steps are judged after every step.";
  const id = `${name}/random/sequences`;
  return [...own, { id, profile: name, attack: "random", rules: [], level: "MUST", summary, sequences }];
}

/**
 * The cases of some profiles that {@link applyFilters} keeps. To repeat a case by its id takes its own profile alone,
 * and the others, whose cases take a second to generate, are not loaded.
 */
export async function selectCases(
  list: (names: readonly ProfileName[]) => Promise<ListedCase[]>,
  profiles: readonly ProfileName[],
  filters: readonly string[],
): Promise<readonly ListedCase[]> {
  const named = await list(profiles.filter((name) => filters.some((filter) => filter.startsWith(`${name}/`))));
  const areIds = filters.length > 0 && filters.every((filter) => named.some(({ id }) => id === filter));
  return applyFilters(areIds ? named : await list(profiles), filters);
}

/**
 * Keeps the cases that any filter matches. A filter that is a case's id matches that case alone;
 * any other matches the ids that contain it, and the cases of the rule or the refusal code that it names.
 *
 * @throws if a filter matches nothing, which would otherwise look like success.
 */
export function applyFilters(cases: readonly ListedCase[], filters: readonly string[]): readonly ListedCase[] {
  if (filters.length === 0) return cases;
  const chosen = new Set(
    filters.flatMap((filter) => {
      const exact = cases.filter(({ id }) => id === filter);
      const isAbout = ({ id, rules, refusals = [] }: ListedCase): boolean =>
        id.includes(filter) || rules.includes(filter) || refusals.includes(filter);
      const matches = exact.length > 0 ? exact : cases.filter(isAbout);
      if (matches.length > 0) return matches;
      const profiles = [...new Set(cases.map(({ profile }) => profile))].join(", ");
      throw new Error(
        `the filter "${filter}" matches no case of ${profiles}; "countersign conform --list" shows them all`,
      );
    }),
  );
  return cases.filter((listed) => chosen.has(listed));
}
