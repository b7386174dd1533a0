import type { EpochSeconds } from "../protocol/values.ts";
import { type Entry, type Store, StoreError } from "../stores/store.ts";
import type { Entries } from "./entries.ts";
import { outsideExtensions, rejection } from "./reentry.ts";

/**
 * An extension's own part of the gate's store: durable, and shared by every worker. It works during one turn, and the
 * gate waits for each write, whether or not the extension does. Values are Unicode text without U+0000.
 */
export interface Memory {
  /** Stores a value for good unless the index has that key, and returns the value that is there now. */
  claim(index: string, key: string, value: string): Promise<string>;
  /** What has been claimed in an index, the earliest first. Every worker sees the same order. */
  entries(index: string): Promise<Entry[]>;
  /**
   * Gives this call a place in a queue until it ends, and returns the values of the open calls ahead of it, the
   * earliest first. A call that joins again keeps its place.
   */
  join(queue: string, value: string): Promise<string[]>;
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
      join: (queue, value) =>
        this.#begin(() => {
          this.hasJoined = true;
          return join(entries, within("queue", queue), value, borrower);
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

/** A place is an entry whose key starts with its call's Consumption ID, and whose value starts with when it lapses. */
async function join(entries: Entries, index: string, value: string, borrower: Borrower): Promise<string[]> {
  const { host, consumptionId, now, openUntil } = borrower;
  const hasLapsed = (place: string): boolean => Number.parseInt(place, 10) <= now;
  const expiry = { index: placesOf(host), at: openUntil };
  const claim = (key: string) =>
    entries.claim({ index, key, value: `${openUntil} ${value}`, endsWith: consumptionId, expiry });

  // Write first, then read: of two calls that join at once, the second always sees the first.
  let held = await claim(consumptionId);
  // If a worker died between joining and storing the call, that place may have lapsed. The call then joins at the back.
  for (let again = 1; held !== undefined && hasLapsed(held) && openUntil > now; again++) {
    held = await claim(`${consumptionId} ${again}`);
  }
  const ahead: string[] = [];
  for (const place of await entries.list(index)) {
    // A call that nobody comes back for has no end until it is pruned, and must not hold up others until then.
    if (hasLapsed(place.value)) continue;
    if (place.key.startsWith(consumptionId)) break;
    ahead.push(place.value.slice(place.value.indexOf(" ") + 1));
  }
  return ahead;
}

/** Removes a Host's lapsed places in queues. A place ends with its call, but a call that was never stored has no end. */
export async function prunePlaces(store: Store, host: string, now: EpochSeconds): Promise<void> {
  await store.prune(placesOf(host), now + 1);
}

function placesOf(host: string): string {
  return JSON.stringify([host, "places in queues"]);
}
