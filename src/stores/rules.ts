import { filled, filledSlots } from "./storable.ts";
import { type Claim, type Cursor, type Page, pageBytes, type Slot, type StoredCall, slotsAfterEnd } from "./store.ts";

/** Whether a claim can win a call in which the slots `taken` are filled, its limit aside. */
export function canWin({ slots, unlessFilled = [] }: Claim, taken: readonly Slot[], isPruned: boolean): boolean {
  const wanted = filledSlots(slots);
  if (isPruned || taken.some((slot) => wanted.includes(slot) || unlessFilled.includes(slot))) return false;
  return !taken.includes("end") || wanted.every((slot) => slotsAfterEnd.includes(slot));
}

/** Whether two readings of a call are alike in every slot. */
export function isSameCall(one: StoredCall, other: StoredCall): boolean {
  const slots = filled(one.slots);
  const isAlike = slots.every(([slot, value]) => other.slots[slot] === value);
  return one.pruned === other.pruned && isAlike && slots.length === filled(other.slots).length;
}

/** Reads the calls at some places, in order, until the page is full. */
export function pageOf<Place extends Cursor>(
  places: Iterable<Place>,
  limit: number,
  read: (place: Place) => StoredCall,
): Page {
  const calls: StoredCall[] = [];
  let bytes = 0;
  let last: Cursor | undefined;
  for (const place of places) {
    if (last && (calls.length >= limit || bytes > pageBytes)) {
      return { calls, next: { at: last.at, position: last.position } };
    }
    const call = read(place);
    calls.push(call);
    for (const [, value] of filled(call.slots)) bytes += Buffer.byteLength(value);
    last = place;
  }
  return { calls };
}
