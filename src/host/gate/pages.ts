/** Reading an index in pages. */
import { z } from "zod";
import { type Cursor, type Page, type Range, type StoredCall, StoreError } from "../../stores/store.ts";
import { format1Indexes, isInFormat1 } from "../lifecycle/format1.ts";
import { Seal } from "../lifecycle/seal.ts";
import type { Host } from "./host.ts";

/** Which page of a list to give. */
export interface Paging {
  /** The most that the page may hold: 100 by default, and up to 1,000. A page ends early once it holds 8 MiB. */
  readonly limit?: number | undefined;
  /** The `next` of the page before. */
  readonly after?: string | undefined;
}

export const paging = z.strictObject({ limit: z.int().min(1).max(1000).optional(), after: z.string().optional() });

export const defaultPageSize = 100;

/** One page of an index. Calls of store format 1 are sealed first, which lists them anew. */
export async function readPage(host: Host, index: string, range: Range): Promise<Page> {
  const page = await host.ledger.store.list(index, range);
  const earlier = page.calls.filter(isInFormat1);
  if (earlier.length === 0) return page;
  const resealed = await eachUsable(host, earlier, (stored) => host.ledger.reseal(stored));
  if (resealed.length > 0) return readPage(host, index, range);
  return { ...page, calls: page.calls.filter((stored) => !isInFormat1(stored)) };
}

/** Where a list that is read backward goes on: before a time, and perhaps within the last second before it. */
export interface BackwardCursor {
  readonly before?: number;
  readonly after?: Cursor;
}

/**
 * One page of an index, the latest first. A store reads only forward, so this finds by bisection a time from which the
 * rest fits in a page. A second that holds more than a page is read forward.
 */
export async function readPageBackward(
  host: Host,
  index: string,
  limit: number,
  { before, after }: BackwardCursor = {},
): Promise<{ readonly calls: StoredCall[]; readonly next?: BackwardCursor }> {
  const read = (from?: number): Promise<Page> => readPage(host, index, { from, before, after, limit });
  const oneSecond = async (at: number): ReturnType<typeof readPageBackward> => {
    const { calls, next } = await read(at);
    return { calls: calls.toReversed(), next: next ? { before: at + 1, after: next } : { before: at } };
  };
  if (after) return oneSecond(after.at);
  const all = await read();
  if (!all.next) return { calls: all.calls.toReversed() };

  // From `tooEarly` on there is more than a page, and from `fits.from` on there is not.
  let tooEarly = all.next.at - 1;
  let fits = { from: before ?? Number.POSITIVE_INFINITY, calls: [] as StoredCall[] };
  while (fits.from - tooEarly > 1 && fits.calls.length < limit / 2) {
    const ahead = 2 * Math.max(host.now() - tooEarly, tooEarly - host.now(), 1);
    const from = tooEarly + Math.floor(Math.min(fits.from - tooEarly, ahead) / 2);
    const { calls, next } = await read(from);
    if (next) tooEarly = Math.max(from, next.at - 1);
    else fits = { from, calls };
  }
  return fits.calls.length > 0 ? { calls: fits.calls.toReversed(), next: { before: fits.from } } : oneSecond(tooEarly);
}

/** Every page of an index within a range. It reads each call once, however many of them stay listed. */
export async function* allPages(
  host: Host,
  index: string,
  { from, before }: Pick<Range, "from" | "before">,
): AsyncGenerator<StoredCall[]> {
  let after: Range["after"];
  do {
    const page = await readPage(host, index, { from, before, after, limit: defaultPageSize });
    yield page.calls;
    after = page.next;
  } while (after);
}

/** Seals every call of this Host that is still in store format 1. Reading them does that. */
export async function resealAll(host: Host): Promise<void> {
  for (const index of format1Indexes(host.name)) for await (const _ of allPages(host, index, {}));
}

/**
 * Does some work for each listed call. A record that is damaged, or sealed under a secret that this worker lacks, is
 * reported and left as it is: it must not hold up the others, and another worker may be able to read it.
 */
export async function eachUsable<Value>(
  host: Host,
  calls: readonly StoredCall[],
  work: (stored: StoredCall) => Value | Promise<Value>,
): Promise<Value[]> {
  const results = await Promise.allSettled(calls.map(async (stored) => work(stored)));
  for (const result of results) {
    if (result.status === "fulfilled") continue;
    const cause: unknown = result.reason;
    if (!(cause instanceof StoreError && cause.failure === "damaged")) throw cause;
    host.report({ type: "fault", message: "a stored call cannot be used", cause });
  }
  return results.filter((result) => result.status === "fulfilled").map(({ value }) => value);
}

/** The `next` of a page. It is sealed, because a place in an index says how busy the store is. */
export function writeCursor(host: Host, list: string, place: unknown): string {
  return new Seal(host.name, host.ledger.origin.secret, list).close("cursor", JSON.stringify(place));
}

/** @throws TypeError if the text is not the `next` of a page of this list. */
export function readCursor<Place>(host: Host, list: string, text: string): Place {
  try {
    return JSON.parse(Seal.of(host.name, host.secrets, list, "cursor", text).open("cursor", text));
  } catch {
    throw new TypeError("after: expected the `next` of an earlier page of the same list");
  }
}
