import { clearImmediate, setImmediate } from "node:timers";
import { filled } from "./storable.ts";
import { type Slots, StoreError, type StoreFailure } from "./store.ts";

/** A group holds at most this many requests and this many characters of values, unless one request alone is larger. */
const most = { requests: 256, size: 1024 * 1024 };

/** The failures that one request can cause by itself, as with a value that the database refuses or has no room for. */
const ownFailures: readonly StoreFailure[] = ["failed", "full", "damaged"];

/** How many characters the values of some slots have. */
export function sizeOf({ slots }: { readonly slots: Slots }): number {
  return filled(slots).reduce((size, [, value]) => size + value.length, 0);
}

export interface GroupOptions<Request> {
  /** How many characters of values a request has. */
  readonly measure?: ((request: Request) => number) | undefined;
  /**
   * For a server, which can work on one group while this process makes the next. A group of this many requests leaves
   * at once, if it is also as large as all that are on their way: so a burst takes few connections.
   */
  readonly enough?: number;
}

/**
 * Gathers the requests made in one turn of the event loop, so that they share a round trip, or a commit and its wait
 * for the disk. `serve` does all of them or none, and gives one result for each, in order.
 */
export function grouped<Request, Result>(
  serve: (requests: readonly Request[]) => Promise<readonly Result[]>,
  { measure = () => 0, enough = Infinity }: GroupOptions<Request> = {},
): (request: Request) => Promise<Result> {
  interface Waiter {
    readonly request: Request;
    resolve(result: Result): void;
    reject(error: unknown): void;
  }
  let open: { readonly waiters: Waiter[]; size: number; readonly turn: NodeJS.Immediate } | undefined;
  let onTheirWay = 0;

  async function send(waiters: readonly Waiter[]): Promise<void> {
    if (open?.waiters === waiters) open = undefined;
    onTheirWay += waiters.length;
    await settle(waiters);
    onTheirWay -= waiters.length;
  }

  async function settle(waiters: readonly Waiter[]): Promise<void> {
    try {
      const results = await serve(waiters.map(({ request }) => request));
      if (results.length !== waiters.length) throw new StoreError("failed", "expected one result for each request");
      for (const [place, result] of results.entries()) waiters[place]?.resolve(result);
    } catch (error) {
      if (waiters.length > 1 && error instanceof StoreError && ownFailures.includes(error.failure)) {
        // Halve the group until the request at fault is alone. A claim that did commit would only lose to itself.
        await settle(waiters.slice(0, waiters.length >> 1));
        await settle(waiters.slice(waiters.length >> 1));
      } else for (const { reject } of waiters) reject(error);
    }
  }

  return (request) =>
    new Promise((resolve, reject) => {
      const size = measure(request);
      if (open === undefined || open.waiters.length >= most.requests || open.size + size > most.size) {
        const waiters: Waiter[] = [];
        open = { waiters, size: 0, turn: setImmediate(send, waiters) };
      }
      open.size += size;
      open.waiters.push({ request, resolve, reject });
      if (open.waiters.length < Math.max(enough, onTheirWay)) return;
      clearImmediate(open.turn);
      void send(open.waiters);
    });
}
