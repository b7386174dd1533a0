// The gate on PostgreSQL beside LangGraph's checkpointer, and on SQLite beside bare operations.
import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { postgresStore } from "countersign-protocol/stores/postgres";
import { sqliteStore } from "countersign-protocol/stores/sqlite";
import Sqlite from "libsql";
import pg from "pg";
import { type Database, Databases } from "../faults/databases.ts";
import { application, small } from "./application.ts";
import { compare, printRatio, rate } from "./measure.ts";

const databases = new Databases();
const pools: pg.Pool[] = [];

function poolOf({ location }: Database): pg.Pool {
  return pools[pools.push(new pg.Pool({ connectionString: location, max: 16 }).on("error", () => {})) - 1];
}

const stores = {
  SQLite: ({ location }: Database) => sqliteStore(location),
  PostgreSQL: (database: Database) => postgresStore(poolOf(database)),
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

/** @param theirs Measures the other side's calls a second, with so many in flight. */
async function compareConfirmed(
  kind: string,
  other: string,
  theirs: (inFlight: number) => Promise<number>,
  targets: Record<number, number>,
) {
  const { confirmed } = application(stores[kind](await databases.create(kind)));
  for (let round = 0; round < 12; round++) {
    await rate(confirmed, 16);
    await theirs(16);
  }
  for (const [inFlight, atLeast] of Object.entries(targets)) {
    await compare(`${kind}, ${inFlight} in flight: confirmed calls / ${other}`, { atLeast }, "a second", async () => [
      await rate(confirmed, Number(inFlight)),
      await theirs(Number(inFlight)),
    ]);
  }
}

try {
  if (existsSync("test/interop/node_modules")) {
    const { location } = await databases.create("PostgreSQL");
    const langGraph = fork("test/interop/checkpointer.ts", [location, JSON.stringify(small)]);
    const theirs = async (inFlight: number) => langGraph.send(inFlight) && (await once(langGraph, "message"))[0];
    await compareConfirmed("PostgreSQL", "LangGraph's", theirs, { 1: 3, 16: 8 });
    // With one call in flight, no gate that makes these round trips can do better than this.
    const bare = await bareOperations("PostgreSQL");
    await compare("PostgreSQL, 1 in flight: bare operations / LangGraph's", undefined, "a second", async () => [
      await rate(bare),
      await theirs(1),
    ]);
    langGraph.disconnect();
  } else console.log("  Not run beside LangGraph: it needs `npm --prefix test/interop ci`.");
  printRatio("Round trips to the store / confirmed calls", { atMost: 7 }, "", [[await roundTrips(), 1]]);
  const bare = await bareOperations("SQLite");
  await compareConfirmed("SQLite", "bare operations", (inFlight) => rate(bare, inFlight), { 1: 0.7 });
} finally {
  await Promise.all(pools.map((pool) => pool.end()));
  await databases.destroy();
}
