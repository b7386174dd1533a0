// The gate on PostgreSQL beside LangGraph's checkpointer, on SQLite beside bare operations, and with many stored calls.
import { existsSync } from "node:fs";
import { postgresStore } from "countersign-protocol/stores/postgres";
import { sqliteStore } from "countersign-protocol/stores/sqlite";
import Sqlite from "libsql";
import pg from "pg";
import { type Database, Databases, kinds } from "../faults/databases.ts";
import { application, principal, small, start } from "./application.ts";
import { compare, cpuTime, figure, isLong, printRatio, rate } from "./measure.ts";

const [few, many] = [1000, isLong ? 1_000_000 : 100_000];
const databases = new Databases();
const pools: pg.Pool[] = [];

function poolOf({ location }: Database): pg.Pool {
  return pools[pools.push(new pg.Pool({ connectionString: location, max: 16 }).on("error", () => {})) - 1];
}

const drivers = {
  SQLite: {
    store: ({ location }: Database) => sqliteStore(location),
    randomId: "lower(hex(randomblob(32)))",
    positions: "",
    before: "PRAGMA cache_size = -1000000",
  },
  PostgreSQL: {
    store: (database: Database) => postgresStore(poolOf(database)),
    randomId: "encode(sha256(n::text::bytea), 'hex')",
    positions: "OVERRIDING SYSTEM VALUE",
    before: "SET work_mem = '256MB'",
    after: "CHECKPOINT",
  },
};

/** A confirmed call's three reads and four commits, each of one small row. SQLite is in the store's journal mode. */
async function bareOperations(kind: string) {
  const database = await databases.create(kind);
  await database.execute("CREATE TABLE bare (id text PRIMARY KEY, value text)");
  const prepare = kind === "SQLite" ? sqliteStatements(database) : postgresStatements(database);
  const [insert, select] = ["INSERT INTO bare VALUES ($1, $2)", "SELECT value FROM bare WHERE id = $1"].map(prepare);
  const commit = () => insert([crypto.randomUUID(), "x".repeat(300)]);
  const read = () => select([crypto.randomUUID()]);
  return async () => {
    for (const operation of [read, commit, read, commit, read, commit, commit]) await operation();
  };
}

function sqliteStatements({ location }: Database) {
  const database = new Sqlite(location);
  database.exec("PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON");
  return (sql: string) => {
    const statement = database.prepare(sql.replaceAll("$", "?"));
    return (values: string[]) => (sql.startsWith("SELECT") ? statement.get(values) : statement.run(values));
  };
}

function postgresStatements(database: Database) {
  const pool = poolOf(database);
  return (sql: string) => (values: string[]) => pool.query(sql, values);
}

/** How many queries one confirmed call sends to PostgreSQL, once the store is set up. */
async function roundTrips(): Promise<number> {
  const pool = poolOf(await databases.create("PostgreSQL"));
  let queries = 0;
  const { confirmed } = application(postgresStore({ query: (...given) => ++queries && pool.query(...given) }));
  await confirmed();
  queries = 0;
  await confirmed();
  return queries;
}

async function compareConfirmed(kind: string, other: string, theirs: () => unknown, targets: Record<number, number>) {
  const { confirmed } = application(drivers[kind].store(await databases.create(kind)));
  for (const work of [confirmed, theirs]) await cpuTime(() => rate(work, 16), 2500);
  for (const [inFlight, atLeast] of Object.entries(targets)) {
    await compare(`${kind}, ${inFlight} in flight: confirmed calls / ${other}`, { atLeast }, "a second", async () => [
      await rate(confirmed, Number(inFlight)),
      await rate(theirs, Number(inFlight)),
    ]);
  }
}

/** Adds finished calls, one for each second before the start: copies of a real one, under other ids. */
async function copyCalls(database: Database, { randomId, positions, before, after }, copies: number) {
  const ofOneCall = "WHERE id = (SELECT min(id) FROM countersign_slots)";
  await database.execute(`${before};
    CREATE TEMPORARY TABLE copies AS
      WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${copies})
      SELECT n, ${randomId} AS id FROM numbers;
    CREATE TEMPORARY TABLE names AS SELECT name FROM countersign_listings ${ofOneCall};
    CREATE TEMPORARY TABLE slots AS SELECT slot, value FROM countersign_slots ${ofOneCall};
    INSERT INTO countersign_listings (id, name, at, position) ${positions}
      SELECT id, name, ${start} - n, 1 FROM copies, names ORDER BY n DESC;
    INSERT INTO countersign_slots (id, slot, pruned, value)
      SELECT id, slot, FALSE, value FROM (SELECT id FROM copies ORDER BY n DESC) AS ordered CROSS JOIN slots`);
  if (after) await database.execute(after);
}

/** What is measured on a gate that holds this many finished calls, and ten questions. */
async function holding(kind: string, calls: number) {
  const database = kind === "memory" ? undefined : await databases.create(kind);
  const app = application(database && drivers[kind].store(database));
  const made = database ? few : calls;
  for (; app.clock.now < start + made; app.clock.now++) await app.allowed();
  if (calls > made) await copyCalls(database, drivers[kind], calls - made);
  for (let open = 0; open < 10; open++) await app.agent.dispatch(app.callOf("pay"));
  return {
    pending: () => app.human.pending(principal),
    // A second passes, in which one call is made and the oldest is pruned.
    async "dispatch and prune"() {
      app.clock.now++;
      await app.allowed();
      await app.host.prune({ olderThan: calls });
    },
    dispatch: app.allowed,
  };
}

try {
  if (existsSync("test/interop/node_modules")) {
    const { confirmedByLangGraph } = await import("../interop/checkpointer.ts");
    const theirs = await confirmedByLangGraph(poolOf(await databases.create("PostgreSQL")), small);
    await compareConfirmed("PostgreSQL", "LangGraph's", theirs, { 1: 3, 16: 8 });
    // With one call in flight, no gate that makes these round trips can do better than this.
    const bare = await bareOperations("PostgreSQL");
    await compare("PostgreSQL, 1 in flight: bare operations / LangGraph's", undefined, "a second", async () => [
      await rate(bare),
      await rate(theirs),
    ]);
  } else console.log("  Not run beside LangGraph: it needs `npm --prefix test/interop ci`.");
  printRatio("Round trips to the store / confirmed calls", { atMost: 7 }, "", [[await roundTrips(), 1]]);
  await compareConfirmed("SQLite", "bare operations", await bareOperations("SQLite"), { 1: 0.7 });
  for (const kind of [...kinds, "memory"]) {
    const [short, long] = [await holding(kind, few), await holding(kind, many)];
    for (const work of Object.keys(short)) {
      const time = async (gate) => 1e6 / (await rate(gate[work], 1, 100));
      const name = `${kind}: ${work}, ${figure(many)} stored calls / ${figure(few)}`;
      await compare(name, { atMost: 2 }, "µs", async () => [await time(long), await time(short)]);
    }
  }
} finally {
  await Promise.all(pools.map((pool) => pool.end()));
  await databases.destroy();
}
