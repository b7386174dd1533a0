/**
 * A store that lasts as long as its process. See {@link memoryStore}.
 *
 * @module stores/memory
 */

import { canWin, isSameCall, pageOf } from "./rules.ts";
import { assertCall, assertClaim, assertEntry, boundsOf, filledSlots, wholeBound } from "./storable.ts";
import type { Claim, Cursor, Entry, EntryClaim, Listing, Slots, Store, StoredCall } from "./store.ts";
import { type Place, Timeline } from "./timeline.ts";

const earliest: Cursor = { at: -Infinity, position: 0 };

/**
 * A store in this process's memory, for tests and for one process whose calls need not outlive it.
 * A restart forgets what has run, so a call that is sent again is then a new call.
 */
export function memoryStore(): Store {
  // A stored call is replaced and never changed, so it can be handed out as it is.
  const calls = new Map<string, StoredCall>();
  const listings = new Listings();
  const entries = new Entries();

  const read = (id: string): StoredCall => calls.get(id) ?? { id, pruned: false, slots: {} };

  function write(id: string, pruned: boolean, ...parts: Slots[]): void {
    const slots: Record<string, string | undefined> = {};
    for (const part of parts) for (const slot of filledSlots(part)) slots[slot] = part[slot];
    calls.set(id, Object.freeze({ id, pruned, slots: Object.freeze(slots) }));
    if (slots.end !== undefined) entries.end(id);
  }

  return {
    async claim(claim) {
      assertClaim(claim);
      const { id, slots, listing, limit } = claim;
      const call = read(id);
      if (!canWin(claim, Object.keys(call.slots), call.pruned)) return { won: false, call };
      if (limit && listings.isFull(limit)) return { won: false, call, isFull: true };
      write(id, false, call.slots, slots);
      if (listing) listings.set(id, listing);
      return { won: true };
    },

    read: async (id) => read(id),

    async list(index, range) {
      const bounds = boundsOf(range);
      return pageOf(listings.between(index, bounds, bounds.before), bounds.limit, ({ id }) => read(id));
    },

    async prune(index, before) {
      const finished = [...listings.between(index, earliest, wholeBound(before))]
        .map(({ id }) => read(id))
        .filter(({ slots }) => slots.end !== undefined);
      for (const { id, slots } of finished) {
        write(id, true, { end: slots.end });
        listings.set(id, undefined);
      }
      entries.prune(index, before);
      return finished.length;
    },

    async replace(from, to) {
      assertCall(from.id, to);
      if (!isSameCall(read(from.id), from)) return false;
      write(from.id, from.pruned, to.slots);
      listings.set(from.id, to.listing);
      return true;
    },

    async claimEntry(claim) {
      assertEntry(claim);
      const { index, key, endsWith } = claim;
      const stored = entries.under(index).get(key);
      const hasEnded = endsWith !== undefined && read(endsWith).slots.end !== undefined;
      if (stored !== undefined || hasEnded) return { won: false, value: stored };
      entries.add(claim);
      return { won: true };
    },

    async entries(index, limit) {
      const first: Entry[] = [];
      for (const [key, value] of entries.under(index)) if (first.push({ key, value }) === limit) break;
      return first;
    },
  };
}

/** So few indexes are not worth a search for the empty ones. */
const fewIndexes = 256;

/** The indexes of calls. */
class Listings {
  readonly #byIndex = new Map<string, Timeline>();
  readonly #byCall = new Map<string, { readonly place: Place; readonly timelines: readonly Timeline[] }>();
  #position = 0;
  #sweepAt = fewIndexes;

  between(index: string, after: Cursor, before: number): Iterable<Place> {
    return this.#byIndex.get(index)?.between(after, before) ?? [];
  }

  isFull({ index, from, most }: NonNullable<Claim["limit"]>): boolean {
    let count = 0;
    for (const _place of this.between(index, { at: from, position: 0 }, Infinity)) if (++count >= most) break;
    return count >= most;
  }

  /** Replaces all of a call's listings. */
  set(id: string, listing: Listing | undefined): void {
    const old = this.#byCall.get(id);
    if (old) for (const timeline of old.timelines) timeline.delete(old.place);
    if (listing === undefined) {
      this.#byCall.delete(id);
      return;
    }
    if (this.#byIndex.size >= this.#sweepAt) this.#dropEmptyIndexes();
    const place = { id, at: listing.at, position: ++this.#position };
    const timelines = listing.indexes.map((index) => this.#timelineOf(index));
    for (const timeline of timelines) timeline.add(place);
    this.#byCall.set(id, { place, timelines });
  }

  #timelineOf(index: string): Timeline {
    const known = this.#byIndex.get(index);
    if (known) return known;
    const timeline = new Timeline();
    this.#byIndex.set(index, timeline);
    return timeline;
  }

  /**
   * Empty indexes go together, whenever the number of indexes has doubled. In a large Map, V8 takes ever longer to find
   * a key that is deleted and added over and over, as that of the calls that are running would be.
   */
  #dropEmptyIndexes(): void {
    for (const [index, timeline] of this.#byIndex) if (timeline.isEmpty) this.#byIndex.delete(index);
    this.#sweepAt = 2 * this.#byIndex.size + fewIndexes;
  }
}

/** The indexes of entries. An entry is removed when its call ends or its expiry is pruned, if it has either. */
class Entries {
  readonly #byIndex = new Map<string, Map<string, string>>();
  /** Entries that can be removed, under a name made of their index and key. */
  readonly #removable = new Map<string, EntryClaim>();
  readonly #byCall = new Map<string, Set<string>>();
  readonly #expiries = new Listings();

  under(index: string): Map<string, string> {
    return this.#byIndex.get(index) ?? new Map();
  }

  add({ index, key, value, endsWith, expiry }: EntryClaim): void {
    this.#byIndex.set(index, this.under(index).set(key, value));
    if (endsWith === undefined && expiry === undefined) return;
    const name = JSON.stringify([index, key]);
    this.#removable.set(name, { index, key, value, endsWith });
    if (endsWith !== undefined) this.#byCall.set(endsWith, (this.#byCall.get(endsWith) ?? new Set()).add(name));
    if (expiry) this.#expiries.set(name, { indexes: [expiry.index], at: expiry.at });
  }

  end(call: string): void {
    for (const name of this.#byCall.get(call) ?? []) this.#remove(name);
  }

  prune(index: string, before: number): void {
    for (const { id } of [...this.#expiries.between(index, earliest, before)]) this.#remove(id);
  }

  #remove(name: string): void {
    const entry = this.#removable.get(name);
    if (entry === undefined) return;
    this.#removable.delete(name);
    this.#expiries.set(name, undefined);
    deleteFrom(this.#byIndex, entry.index, entry.key);
    if (entry.endsWith !== undefined) deleteFrom(this.#byCall, entry.endsWith, name);
  }
}

/** Deletes a member of a group, and the group with its last member. */
function deleteFrom(groups: Map<string, Set<string> | Map<string, string>>, name: string, member: string): void {
  const group = groups.get(name);
  group?.delete(member);
  if (group?.size === 0) groups.delete(name);
}
