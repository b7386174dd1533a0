/** Random choices, for attacks and sequences. */
import fc from "fast-check";

/** Picks one of whatever is on offer, if anything is. */
export type Picker = <Item>(items: readonly Item[]) => Item | undefined;

/**
 * A random choice that is drawn before its options are known, as when they depend on how a run has gone so far.
 * It shrinks towards the first option.
 */
export const picker: fc.Arbitrary<Picker> = fc.nat(9999).map((drawn) => (items) => items[drawn % items.length]);

/** Picks as though at random, and in the same way whenever it is given the same seed. */
export function pickerFrom(seed: number): Picker {
  let drawn = seed + 1;
  return (items) => {
    // The multiplier and the modulus of the minimal standard generator. Its low digits do as well as its high ones.
    drawn = (drawn * 48_271) % 2_147_483_647;
    return items[drawn % items.length];
  };
}
