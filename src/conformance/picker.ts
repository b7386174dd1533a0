/** Random choices, for attacks and sequences. */
import fc from "fast-check";

/** Picks one of whatever is on offer, if anything is. */
export type Picker = <Item>(items: readonly Item[]) => Item | undefined;

/**
 * A random choice that is drawn before its options are known, as when they depend on how a run has gone so far.
 * It shrinks towards the first option.
 */
export const picker: fc.Arbitrary<Picker> = fc.nat(9999).map((drawn) => (items) => items[drawn % items.length]);
