import type { Claim, EntryClaim, Range, Replacement, Slot, Slots } from "./store.ts";

/** The longest value, in UTF-16 code units. It is far above any record, and well below what a database refuses. */
export const maxValueLength = 32 * 1024 * 1024;

/** An id is a key of a database index, which holds about 2,700 bytes in PostgreSQL. */
const maxIdLength = 512;

const slotName = /^[a-z]{1,32}\d{0,9}$/;

/** Whether every database keeps this text unchanged. Drivers cut text at U+0000, and replace lone surrogates. */
function isStorable(text: string, maxLength: number): boolean {
  return text.length <= maxLength && text.isWellFormed() && !text.includes("\0");
}

/** Whether a store could hold a call with this id. */
export function isStorableId(id: string): boolean {
  return isStorable(id, maxIdLength);
}

/** The slots that hold a value. */
export function filledSlots(slots: Slots): Slot[] {
  const names = Object.keys(slots);
  const isFilled = (slot: Slot): boolean => slots[slot] !== undefined;
  return names.every(isFilled) ? names : names.filter(isFilled);
}

/** The slots that hold a value, each with its value. */
export function filled(slots: Slots): [slot: Slot, value: string][] {
  return filledSlots(slots).map((slot) => [slot, slots[slot] ?? ""]);
}

/** Throws unless every store would keep the call exactly as it is given. */
export function assertCall(id: string, { slots, listing }: Replacement): void {
  assertText("an id", id, maxIdLength);
  for (const slot of filledSlots(slots)) {
    if (!slotName.test(slot)) {
      throw new TypeError(`expected a slot such as "end" or "seat2", got ${JSON.stringify(slot)}`);
    }
    assertText("a value", slots[slot] ?? "", maxValueLength);
  }
  if (listing) assertTime(listing.at);
}

/** Throws unless every store would decide the claim alike, and keep it exactly as it is given. */
export function assertClaim(claim: Claim): void {
  assertCall(claim.id, claim);
  if (filledSlots(claim.slots).length === 0) throw new TypeError("expected a claim of at least one slot");
  if (claim.limit && (Number.isNaN(claim.limit.from) || !(claim.limit.most >= 0))) {
    throw new TypeError(`expected a limit of 0 or more from a time, got ${claim.limit.most} from ${claim.limit.from}`);
  }
}

/** Throws unless every store would keep the entry exactly as it is given. */
export function assertEntry({ value, endsWith = "", expiry }: EntryClaim): void {
  assertText("an id", endsWith, maxIdLength);
  assertText("a value", value, maxValueLength);
  if (expiry) assertTime(expiry.at);
}

function assertTime(at: number): void {
  if (!Number.isSafeInteger(at)) throw new TypeError(`expected a time in whole epoch seconds, got ${at}`);
}

function assertText(what: string, text: string, maxLength: number): void {
  if (isStorable(text, maxLength)) return;
  throw new TypeError(`expected ${what} of Unicode text without U+0000, and of at most ${maxLength} characters`);
}

/** A {@link Range} in whole numbers: the calls after the place (`at`, `position`) whose time is below `before`. */
export interface Bounds {
  readonly at: number;
  readonly position: number;
  readonly before: number;
  readonly limit: number;
}

/** Positions start at 1, so the place (`from`, 0) comes before every call at that time. */
export function boundsOf({ from = -Infinity, before = Infinity, after, limit }: Range): Bounds {
  if (!Number.isSafeInteger(limit) || limit < 1) throw new TypeError(`expected a limit of 1 or more, got ${limit}`);
  if (after && !(Number.isSafeInteger(after.at) && Number.isSafeInteger(after.position))) {
    throw new TypeError("expected a cursor that a page gave as its next");
  }
  const { at, position } = after && after.at >= from ? after : { at: wholeBound(from), position: 0 };
  return { at, position, before: wholeBound(before), limit };
}

/** The least whole number that is not below a bound, kept within what a database's integers hold. */
export function wholeBound(bound: number): number {
  if (Number.isNaN(bound)) throw new TypeError("expected a number as a bound, got NaN");
  return Math.max(-(2 ** 53), Math.min(Math.ceil(bound), 2 ** 53));
}
