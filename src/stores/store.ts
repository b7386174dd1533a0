/**
 * Names a part of a call that is written at most once: a lower-case word, perhaps with a number, such as `seat2`.
 * A store gives meaning to `end`, `outcome` and `resolution` alone, so a new name needs no new format.
 */
export type Slot = string;

/** The values of a call's filled slots. A value is opaque to the store: any Unicode text without U+0000. */
export type Slots = { readonly [slot: Slot]: string | undefined };

/** The slots that can still be claimed once `end` is filled. */
export const slotsAfterEnd: readonly Slot[] = ["outcome", "resolution"];

/** A call as it stands in a store. */
export interface StoredCall {
  /** The call's Consumption ID. */
  readonly id: string;
  /** Whether every slot but `end` has been dropped. */
  readonly pruned: boolean;
  /** Empty for a call that was never heard of. */
  readonly slots: Slots;
}

/** Where a call is listed. An index is any string; Hosts that share a store put their names in it. */
export interface Listing {
  readonly indexes: readonly string[];
  /** Whole epoch seconds, perhaps negative. An index is sorted by this, and then in the order of listing. */
  readonly at: number;
}

/** A bid for one or more slots of one call. It wins all of them or none. */
export interface Claim {
  readonly id: string;
  readonly slots: Readonly<Record<Slot, string>>;
  /** The claim also loses if any of these is filled. So a record can be sure to sum up all that came before it. */
  readonly unlessFilled?: readonly Slot[];
  /** If the claim wins, this replaces all of the call's listings. Without it they stay. */
  readonly listing?: Listing;
  /**
   * The claim loses, as `isFull`, if it could otherwise win but `index` already lists `most` calls with `at` at or
   * after `from`. The count is exact across workers.
   */
  readonly limit?: { readonly index: string; readonly from: number; readonly most: number };
}

/** A claim wins, or learns of all that is stored. Of two claims with equal values, still only one wins. */
export type ClaimResult =
  { readonly won: true } | { readonly won: false; readonly call: StoredCall; readonly isFull?: boolean };

/** A place in an index. `position` says nothing about a call's id. */
export interface Cursor {
  readonly at: number;
  readonly position: number;
}

/** A part of an index: the calls with `at` at or after `from` and below `before` that come after the cursor. */
export interface Range {
  readonly from?: number;
  readonly before?: number;
  readonly after?: Cursor;
  /** The most calls to give: a whole number, at least 1. */
  readonly limit: number;
}

/** A page ends with the call that takes the UTF-8 size of its values past this, and the rest are not loaded. */
export const pageBytes = 8 * 1024 * 1024;

/** The first calls of a {@link Range}. */
export interface Page {
  readonly calls: StoredCall[];
  /** Present exactly if more calls follow in the range. Pass it as `after` to get them. */
  readonly next?: Cursor;
}

/** What takes the place of all of a call's slots and listings. */
export interface Replacement {
  readonly slots: Slots;
  readonly listing?: Listing;
}

/** Something that an extension remembers. */
export interface Entry {
  readonly key: string;
  /** Opaque to the store, as a claim's value is. */
  readonly value: string;
}

/** A bid for one key of one index of entries. These indexes are apart from those that list calls. */
export interface EntryClaim extends Entry {
  readonly index: string;
  /** The call whose `end` removes the entry. Without one, the entry lasts. */
  readonly endsWith?: string;
  /** Lets `prune(index, before)` remove the entry too, once `at` is below `before`: its call may never be stored. */
  readonly expiry?: { readonly index: string; readonly at: number };
}

/**
 * An index in which a store puts one entry if it holds no entries of format 1. Those are not authenticated, so a Host
 * looks for them only in a store that does not say this.
 */
export const noFormat1Entries = "no entries of format 1";

/** The loser gets the value that is there, or none if the call that the entry would end with has ended. */
export type EntryClaimResult = { readonly won: true } | { readonly won: false; readonly value: string | undefined };

/**
 * Where a Host keeps its calls. A store decides nothing: it only says who was first. Each method is atomic, and a write
 * is durable and visible to every worker before its promise resolves. When a write rejects, it may or may not have
 * happened, and its caller has not won.
 *
 * A call is kept under its Consumption ID, in named slots such as `proposal`, `answer` and `end`. To claim a slot is to
 * write it unless it is filled. The built-in stores refuse a value of more than 33,554,432 characters, which is far
 * above any record that the gate writes. In the two databases, writes that are made at the same moment share one
 * commit, and one that the database rejects fails alone.
 *
 * If your store never held entries of store format 1, put any one entry in its index `no entries of format 1` before
 * its first use.
 */
export interface Store {
  /**
   * Wins if all of its slots are empty and the call is not pruned. Once `end` is filled, only a claim whose slots are
   * all `outcome` or `resolution` can win. Winning `end` removes the entries that end with the call.
   */
  claim(claim: Claim): Promise<ClaimResult>;
  /** Every slot of a call, as of one moment. */
  read(id: string): Promise<StoredCall>;
  /** A page of the calls under an index. It costs the same however long the index is. */
  list(index: string, range: Range): Promise<Page>;
  /**
   * Drops all but the `end` of each finished call under an index with `at` below `before`, takes it off every
   * index, and says how many there were. Open calls are left alone. Each call is pruned atomically.
   * It also removes the entries whose `expiry` is under that index and below `before`, and does not count them.
   */
  prune(index: string, before: number): Promise<number>;
  /**
   * For migration. Replaces all of a call's slots and listings if the call is still exactly `from`, and says whether
   * it did. As far as the database allows, the replaced text does not stay readable in its files.
   */
  replace(from: StoredCall, to: Replacement): Promise<boolean>;
  /** Adds an entry unless its index has that key. */
  claimEntry(claim: EntryClaim): Promise<EntryClaimResult>;
  /** The entries of an index, in the order in which they were won. With a `limit`, only the first so many. */
  entries(index: string, limit?: number): Promise<Entry[]>;
}

/** Why a store could not do its work. */
export type StoreFailure = "down" | "locked" | "full" | "read_only" | "damaged" | "newer_format" | "failed";

/** What a store rejects with when its database fails. The same store works again once the fault is gone. */
export class StoreError extends Error {
  override readonly name = "StoreError";
  readonly failure: StoreFailure;

  constructor(failure: StoreFailure, message: string, options?: ErrorOptions) {
    super(message, options);
    this.failure = failure;
  }
}
