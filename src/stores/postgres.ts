/**
 * A store for any number of machines. See {@link postgresStore}.
 *
 * @module stores/postgres
 */

import { setTimeout } from "node:timers/promises";
import { grouped, sizeOf } from "./grouped.ts";
import { prepareSchema, storeName } from "./postgres-schema.ts";
import {
  digest,
  encodeKey,
  errorCode,
  lockWaitMs,
  type PrunedBatch,
  pruneInBatches,
  storeError,
  toEntry,
} from "./sql.ts";
import { assertCall, assertClaim, assertEntry, boundsOf, isStorableId, wholeBound } from "./storable.ts";
import type { ClaimResult, Entry, Page, Replacement, Store, StoredCall, StoreFailure } from "./store.ts";

/** What the store needs of a `pg` Pool. Each query must commit on its own, outside any transaction of yours. */
export interface PostgresPool {
  /** Runs one statement on any connection. */
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
  /** Reports the loss of an idle connection. */
  on?(event: "error", listener: (error: Error) => void): unknown;
}

/** Where in its database a {@link postgresStore} lives. */
export interface PostgresOptions {
  /**
   * The schema that holds the tables, spelled exactly; it is created if need be. Without it the store is the only one
   * in the database, and is created in the pool's current schema.
   *
   * Without it, every operation also fails if the database has a store outside the role's search path, or has two.
   * Otherwise two roles could get a store each, and both run the same call.
   */
  readonly schema?: string;
}

/**
 * A store in PostgreSQL, which any number of machines may share. At first use it creates its tables and functions, all
 * named `countersign_*`. The pool stays yours to end.
 *
 * - Each operation is one query. One with no reply fails as `down` after 30 seconds, or sooner by the pool's own
 *   time-outs. Set those: they also free the silent connection.
 * - It commits synchronously even where `synchronous_commit` is `off`, and works at any default isolation level.
 * - It listens to the pool's `error` event, so that a database restart does not end your process.
 * - A pruned or replaced record stays in the server's files until it is vacuumed, and in any archived log.
 *
 * @throws TypeError if `pool` has no `query` method, or `schema` is no name that PostgreSQL keeps whole.
 * @example
 * createGate({ store: postgresStore(new pg.Pool({ connectionString })), ... });
 */
export function postgresStore(pool: PostgresPool, { schema }: PostgresOptions = {}): Store {
  if (typeof pool?.query !== "function") throw new TypeError("expected a pool, such as new pg.Pool({ ... })");
  if (schema !== undefined && !isSchemaName(schema)) {
    throw new TypeError(`expected the name of a schema, of 1 to 63 bytes, got ${JSON.stringify(schema)}`);
  }
  const call = connect(pool, schema);
  const writing = <Request, Result>(name: string, measure: (request: Request) => number) =>
    grouped((requests: readonly Request[]) => call<Result>(name, requests), { measure });
  // Reads leave in small groups, so that the server works while this process does. A turn's writes keep their order.
  const reading = <Request, Result>(name: string) =>
    grouped((requests: readonly Request[]) => call<Result>(name, requests), { enough: 8 });

  const claimSlots = writing<Columns & { unless: readonly string[] }, ClaimResult>("claim_slots", sizeOf);
  const readCall = reading<string, StoredCall>("read_calls");
  const listCalls = reading<object, Page>("list_calls");
  const replaceCall = writing<Columns & { was: StoredCall }, boolean>(
    "replace_calls",
    (request) => sizeOf(request) + sizeOf(request.was),
  );
  const claimEntry = writing<Entry & Record<string, unknown>, { won: boolean; value?: string | null }>(
    "claim_entries",
    ({ key, value }) => key.length + value.length,
  );
  const readEntries = reading<{ name: string; most: number | undefined }, Entry[]>("first_entries");

  return {
    async claim(claim) {
      assertClaim(claim);
      const { id, limit } = claim;
      const quota = limit && {
        limited: digest(limit.index),
        since: wholeBound(limit.from),
        most: wholeBound(limit.most),
      };
      return claimSlots({ ...columnsOf(id, claim), ...quota, unless: claim.unlessFilled ?? [] });
    },
    read: async (id) => (isStorableId(id) ? readCall(id) : { id, pruned: false, slots: {} }),
    list: async (index, range) => listCalls({ name: digest(index), ...boundsOf(range) }),
    prune: (index, before) =>
      pruneInBatches(async () => {
        const request = { name: digest(index), before: wholeBound(before) };
        const [batch = { found: 0, pruned: 0 }] = await call<PrunedBatch>("prune_calls", [request]);
        return batch;
      }),
    async replace({ id, pruned, slots }, to) {
      assertCall(id, to);
      return replaceCall({ ...columnsOf(id, to), was: { id, pruned, slots } });
    },
    async claimEntry(claim) {
      assertEntry(claim);
      const { index, key, value, endsWith, expiry } = claim;
      const stored = await claimEntry({
        name: digest(index),
        digest: digest(key),
        id: endsWith,
        expiry_name: expiry && digest(expiry.index),
        expiry_at: expiry?.at,
        key: encodeKey(key),
        value,
      });
      return stored.won ? { won: true } : { won: false, value: stored.value ?? undefined };
    },
    entries: async (index, most) => (await readEntries({ name: digest(index), most })).map(toEntry),
  };
}

/** A call's slots and listing, as the functions in the database take them. */
type Columns = ReturnType<typeof columnsOf>;

function columnsOf(id: string, { slots, listing }: Replacement) {
  return { id, slots, names: listing && [...new Set(listing.indexes)].map(digest), at: listing?.at };
}

/** PostgreSQL silently cuts a longer name, and reads "$user" in a search path as the role's name. */
function isSchemaName(name: unknown): boolean {
  return (
    typeof name === "string" && isStorableId(name) && !["", "$user"].includes(name) && Buffer.byteLength(name) <= 63
  );
}

/** Many stores can share a pool, and Node warns of a leak at its eleventh listener. */
const listenedTo = new WeakSet<PostgresPool>();

/** Gives a way to call the functions of postgres-functions.ts, which sets the database up at its first use. */
function connect(pool: PostgresPool, named: string | undefined) {
  // A pool reports a lost idle connection as an event, which ends the process if nothing listens. The pool
  // replaces the connection by itself, and if it cannot, the next query says so.
  if (!listenedTo.has(pool)) pool.on?.("error", () => {});
  listenedTo.add(pool);
  const query = (text: string, values?: unknown[]) => inTime(pool.query(text, values));
  let schema: Promise<string> | undefined;

  return async <Result>(name: string, requests: readonly unknown[]): Promise<Result[]> => {
    const deadline = performance.now() + lockWaitMs;
    for (let attempt = 1; ; attempt++) {
      try {
        schema ??= prepareSchema(query, named).catch((error) => {
          schema = undefined;
          throw error;
        });
        const { rows } = await query(`SELECT ${await schema}.countersign_${name}($1) AS result`, [
          JSON.stringify(requests),
        ]);
        return rows.map((row) => JSON.parse(Object(row).result));
      } catch (error) {
        // Only what the server has surely rolled back is tried again. A lost connection may have committed.
        const isRetried = rolledBack.test(errorCode(error)) && performance.now() < deadline;
        if (!isRetried) throw storeError(storeName, diagnose(error), error);
        await setTimeout(Math.random() * Math.min(attempt, 10));
      }
    }
  };
}

/** `pg` waits for ever by default, and a claim that is won an hour late must not start a tool. */
const replyWaitMs = 30_000;

function inTime<Reply>(reply: Promise<Reply>): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new Error(`no reply within ${replyWaitMs / 1000} seconds`));
    const timer = globalThis.setTimeout(giveUp, replyWaitMs);
    reply.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

// These and the codes below are SQLSTATEs, from the appendix "PostgreSQL Error Codes" of its manual.
const rolledBack = /^(40001|40P01)$/;

const failures: readonly (readonly [RegExp, StoreFailure])[] = [
  // Node's network errors start with E, and `pg` gives no code to a connection that ends or times out.
  [/^(08|57P0|53300|E|$)/, "down"],
  [/^(55P03|57014|40001|40P01)/, "locked"],
  [/^53100/, "full"],
  [/^25006/, "read_only"],
  [/^(XX001|XX002|42P01|42883|3F000)/, "damaged"],
];

function diagnose(error: unknown): StoreFailure {
  return failures.find(([codes]) => codes.test(errorCode(error)))?.[1] ?? "failed";
}
