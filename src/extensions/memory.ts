import type { EpochSeconds } from "../protocol/values.ts";
import { type Entry, type Store, StoreError } from "../stores/store.ts";
import type { Entries } from "./entries.ts";
import { outsideExtensions, rejection } from "./reentry.ts";

/**
 * An extension's own part of the gate's store: durable, and shared by every worker. It works during one turn, and the
 * gate waits for each write, whether or not the extension does. Values are Unicode text without U+0000.
 *
 * If an extension writes before it reads, then of two parallel calls the second always sees the first. If the store
 * fails under an extension that is not `advisory`, `dispatch` rejects with the `StoreError` and the call stays open.
 * `prune` does not remove what was claimed.
 */
export interface Memory {
  /** Stores a value for good unless the index has that key, and returns the value that is there now. */
  claim(index: string, key: string, value: string): Promise<string>;
  /** What has been claimed in an index, the earliest first. Every worker sees the same order. */
  entries(index: string): Promise<Entry[]>;
  /**
   * Gives this call a place in a queue until it ends, and returns the values of the open calls ahead of it, the
   * earliest first. A call that joins again keeps its place. With a `limit`, only the first so many are read.
   */
  join(queue: string, value: string, limit?: number): Promise<string[]>;
}

/** Whose memory it is, and for which call. */
export interface Borrower {
  readonly host: string;
  readonly extension: string;
  readonly consumptionId: string;
  readonly now: EpochSeconds;
  /** When the call can no longer run. */
  readonly openUntil: EpochSeconds;
}

/** A {@link Memory} for the length of one turn. */
export class Loan {
  readonly memory: Memory;
  /** Whether the call was given a place in a queue. */
  hasJoined = false;
  /** The store's failure, if it had one. That is no fault of the extension's or the call's. */
  storeError: StoreError | undefined;
  readonly #begun: Promise<unknown>[] = [];
  #isOver = false;

  constructor(entries: Entries, borrower: Borrower) {
    const within = (kind: string, name: string): string =>
      JSON.stringify([borrower.host, borrower.extension, kind, name]);
    this.memory = Object.freeze<Memory>({
      claim: (index, key, value) =>
        this.#begin(async () => (await entries.claim({ index: within("index", index), key, value })) ?? value),
      entries: (index) => this.#begin(() => entries.list(within("index", index))),
      join: (queue, value, limit = Infinity) =>
        this.#begin(() => {
          this.hasJoined = true;
          return join(entries, { index: within("queue", queue), value, limit }, borrower);
        }),
    });
  }

  /** Takes the memory back, and waits for all that was begun with it. */
  end(): Promise<unknown> {
    this.#isOver = true;
    return Promise.all(this.#begun);
  }

  #begin<Value>(operation: () => Promise<Value>): Promise<Value> {
    if (this.#isOver) return rejection(new Error("an extension's memory cannot be used after its turn"));
    // A timer or a connection that the store makes here goes on to serve the gate.
    const begun = outsideExtensions(async () => operation());
    begun.catch((error: unknown) => {
      if (error instanceof StoreError) this.storeError ??= error;
    });
    this.#begun.push(begun);
    return begun;
  }
}

interface Joining {
  readonly index: string;
  readonly value: string;
  readonly limit: number;
}

/**
 * A queue's name is often an argument, so the store gets it keyed. During a rotation that makes one queue for each
 * secret, and a call is behind whoever is ahead of it in any of them.
 */
async function join(entries: Entries, joining: Joining, borrower: Borrower): Promise<string[]> {
  const { index, limit } = joining;
  if (limit !== Infinity && !(Number.isSafeInteger(limit) && limit > 0))
    throw new TypeError(`expected a limit of at least 1, got ${limit}`);
  const ahead = new Map<string, string>();
  for (const name of entries.keyedNames(index)) {
    // Write first, then read: of two calls that join at once, the second always sees the first.
    await takePlace(entries, name, joining, borrower);
    for (const { key, value } of await placesAhead(entries, name, joining, borrower)) ahead.set(key, value);
  }
  return Array.from(ahead.values(), (place) => place.slice(place.indexOf(" ") + 1)).slice(0, limit);
}

/** A place is an entry whose key starts with its call's Consumption ID, and whose value starts with when it lapses. */
async function takePlace(entries: Entries, name: string, { index, value }: Joining, borrower: Borrower): Promise<void> {
  const { host, consumptionId, now, openUntil } = borrower;
  const expiry = { index: placesOf(host), at: openUntil };
  const claim = (key: string) =>
    entries.claim({ index, key, value: `${openUntil} ${value}`, endsWith: consumptionId, expiry }, name);

  let held = await claim(consumptionId);
  // If a worker died between joining and storing the call, that place may have lapsed. The call then joins at the back.
  for (let again = 1; held !== undefined && hasLapsed(held, now) && openUntil > now; again++) {
    held = await claim(`${consumptionId} ${again}`);
  }
}

/** At least the first `limit` places before the call's own, or else all of them. */
async function placesAhead(entries: Entries, name: string, joining: Joining, borrower: Borrower): Promise<Entry[]> {
  const { index, limit } = joining;
  for (let most = limit; ; most *= 8) {
    const places = await entries.list(index, name, most === Infinity ? undefined : most);
    // A call that nobody comes back for has no end until it is pruned, and must not hold up others until then.
    const open = places.filter(({ value }) => !hasLapsed(value, borrower.now));
    const own = open.findIndex(({ key }) => key.startsWith(borrower.consumptionId));
    if (own >= 0) return open.slice(0, own);
    if (open.length >= limit || places.length < most) return open;
  }
}

function hasLapsed(place: string, now: EpochSeconds): boolean {
  return Number.parseInt(place, 10) <= now;
}

/** Removes a Host's lapsed places in queues. A place ends with its call, but a call that was never stored has no end. */
export async function prunePlaces(store: Store, host: string, now: EpochSeconds): Promise<void> {
  await store.prune(placesOf(host), now + 1);
}

function placesOf(host: string): string {
  return JSON.stringify([host, "places in queues"]);
}
