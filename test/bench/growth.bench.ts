// What an operation costs on a store that holds many calls, beside the same on one that holds few.
import type { Store } from "countersign-protocol";
import { memoryStore } from "countersign-protocol/stores/memory";
import { postgresStore } from "countersign-protocol/stores/postgres";
import { sqliteStore } from "countersign-protocol/stores/sqlite";
import pg from "pg";
import { callsWith } from "../../dist/src/host/lifecycle/indexes.js";
import { type Database, Databases, kinds } from "../faults/databases.ts";
import { application, principal, start } from "./application.ts";
import { compare, duration, figure, isLong, rate } from "./measure.ts";

const [few, many] = [1000, isLong ? 1_000_000 : 100_000];
/** The oldest copies are those that get pruned, so they are whole. The others have every row, with an empty value. */
const wholeCopies = 10_000;
const databases = new Databases();
const pools: pg.Pool[] = [];

const drivers = {
  SQLite: {
    store: ({ location }: Database) => sqliteStore(location),
    randomId: "lower(hex(randomblob(32)))",
    positions: "",
    before: "PRAGMA cache_size = -1000000",
  },
  PostgreSQL: {
    store({ location }: Database) {
      const pool = new pg.Pool({ connectionString: location });
      pools.push(pool);
      return postgresStore(pool);
    },
    randomId: "encode(sha256(n::text::bytea), 'hex')",
    positions: "OVERRIDING SYSTEM VALUE",
    before: "SET work_mem = '256MB'",
    after: "CHECKPOINT",
  },
};

/** Adds finished calls, one for each second before the start: copies of a real one, under other ids. */
async function copyInDatabase(database: Database, { randomId, positions, before, after }, copies: number) {
  const ofOneCall = "WHERE id = (SELECT min(id) FROM countersign_slots)";
  const isEmpty = `n <= ${copies - wholeCopies}`;
  // SQLite pads every value to a page, unless its row is marked as pruned.
  await database.execute(`${before};
    CREATE TEMPORARY TABLE copies AS
      WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${copies})
      SELECT n, ${randomId} AS id FROM numbers;
    CREATE TEMPORARY TABLE names AS SELECT name FROM countersign_listings ${ofOneCall};
    CREATE TEMPORARY TABLE slots AS SELECT slot, value FROM countersign_slots ${ofOneCall};
    INSERT INTO countersign_listings (id, name, at, position) ${positions}
      SELECT id, name, ${start} - n, 1 FROM copies, names ORDER BY id;
    INSERT INTO countersign_slots (id, slot, pruned, value)
      SELECT id, slot, ${isEmpty}, CASE WHEN ${isEmpty} THEN '' ELSE value END FROM copies, slots ORDER BY id`);
  if (after) await database.execute(after);
}

/** The same in memory, where all the copies can share their values. */
async function copyInMemory(store: Store, copies: number) {
  const indexes = [callsWith("billing", "succeeded"), callsWith("billing", "succeeded", principal.tenant)];
  const [{ slots }] = (await store.list(indexes[0], { limit: 1 })).calls;
  for (let n = copies; n > 0; n--) await store.claim({ id: `copy-${n}`, slots, listing: { indexes, at: start - n } });
}

/** Microseconds for each operation, on a gate that holds this many finished calls, and ten questions. */
async function holding(kind: string, calls: number) {
  const database = kind === "memory" ? undefined : await databases.create(kind);
  const store = database ? drivers[kind].store(database) : memoryStore();
  const app = application(store);
  const { agent, human, host, clock, callOf } = app;
  for (; clock.now < start + few; clock.now++) await app.allowed();
  // A copy does not open under its new id, so the list is read from where the real calls begin.
  const finished = { status: "succeeded", limit: 10 } as const;
  const { next: after } = await host.calls(finished);
  if (calls > few)
    await (database ? copyInDatabase(database, drivers[kind], calls - few) : copyInMemory(store, calls - few));
  for (let open = 0; open < 10; open++) await agent.dispatch(callOf("pay"));

  const time = (work: () => unknown) => async () => 1e6 / (await rate(work, 1, 50));
  async function tenOf(list: Promise<unknown[] | { calls: unknown[] }>) {
    const found = await list;
    if (("calls" in found ? found.calls : found).length !== 10) throw new Error("expected a list of ten");
  }
  async function approved() {
    const call = callOf("pay", undefined, "bob");
    await agent.dispatch(call);
    const { id, digest } = await human.prompt(call);
    await human.respond({ id, digest, by: call.principal, response: "affirmative" });
    return id;
  }
  return {
    pending: time(() => tenOf(human.pending(principal))),
    "list open calls": time(() => tenOf(host.calls({ status: "confirmation_required" }))),
    "list finished calls": time(() => tenOf(host.calls({ after, ...finished }))),
    async resume() {
      const ids = await Promise.all(Array.from({ length: 20 }, approved));
      const milliseconds = await duration(async () => {
        for (const id of ids) if ((await host.resume(id)).status !== "succeeded") throw new Error("expected a run");
      });
      return (1000 * milliseconds) / ids.length;
    },
    // A second passes, in which one call is made and the oldest is pruned.
    "dispatch and prune": time(async () => {
      clock.now++;
      await app.allowed();
      await host.prune({ olderThan: calls });
    }),
    dispatch: time(app.allowed),
  };
}

try {
  for (const kind of [...kinds, "memory"]) {
    const [short, long] = [await holding(kind, few), await holding(kind, many)];
    for (const work of Object.keys(short)) {
      const name = `${kind}: ${work}, ${figure(many)} stored calls / ${figure(few)}`;
      await compare(name, { atMost: 2 }, "µs", async () => [await long[work](), await short[work]()]);
    }
  }
} finally {
  await Promise.all(pools.map((pool) => pool.end()));
  await databases.destroy();
}
