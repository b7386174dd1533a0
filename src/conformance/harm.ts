/** What a failure does to the people who rely on the gate. Reports are ordered by it. */

/** The kinds of harm, worst first. */
export const harms = ["unapproved", "twice", "misled", "refused", "lacks"] as const;

/** A kind of harm. */
export type Harm = (typeof harms)[number];

/** Each kind as a heading. */
export const harmTitles: Readonly<Record<Harm, string>> = {
  unapproved: "Runs a call with no yes, or after a no",
  twice: "Runs a call twice",
  misled: "Misleads the approver",
  refused: "Refuses an honest call or yes",
  lacks: "Lacks a feature or a check",
};

const invariantsByHarm: Readonly<Record<Harm, readonly number[]>> = {
  unapproved: [1, 5, 6, 9, 10],
  twice: [3, 8],
  misled: [2],
  refused: [11],
  lacks: [4, 7],
};

/** The usual harm of breaking an invariant, for a finding that does not say. */
export function harmOfBreaking(invariant: number | undefined): Harm {
  return harms.find((harm) => invariantsByHarm[harm].some((number) => number === invariant)) ?? "lacks";
}
