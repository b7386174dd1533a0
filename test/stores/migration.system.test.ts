// The tables alone. What a gate makes of the migrated records is tested in test/faults/formats.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import pg from "pg";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { postgresStore } from "../../src/stores/postgres.ts";
import { digest } from "../../src/stores/sql.ts";
import { sqliteStore } from "../../src/stores/sqlite.ts";
import { noFormat1Entries } from "../../src/stores/store.ts";
import { type PostgresCluster, startPostgres } from "./postgres-cluster.ts";
import { expectOneWinnerAmongProcesses } from "./processes.ts";

const folder = mkdtempSync(join(tmpdir(), "countersign-migration-"));
const pools: pg.Pool[] = [];
let cluster: PostgresCluster;
beforeAll(async () => {
  cluster = await startPostgres();
});
afterEach(() => Promise.all(pools.splice(0).map((pool) => pool.end())));
afterAll(() => cluster.destroy().then(() => rmSync(folder, { recursive: true })));

const fixture = (name: string) => readFileSync(new URL(`../faults/formats/1/${name}`, import.meta.url), "utf8");
const end = (id: string) => ({ id, slots: { end: "consumed" } });

function connect(connectionString: string, options?: string) {
  pools.push(new pg.Pool({ connectionString, options }));
  return pools.at(-1);
}

/** Each gives a store of format 1, with a connection and the writes of a worker of that release. */
const format1 = {
  async SQLite() {
    const location = join(mkdtempSync(join(folder, "store-")), "calls.db");
    const old = new Database(location);
    old.exec(`PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; ${fixture("sqlite.sql")}`);
    const claim = old.prepare(`INSERT INTO countersign_calls AS call (id, "end") VALUES (?, 'old')
      ON CONFLICT (id) DO UPDATE SET "end" = excluded."end" WHERE call."end" IS NULL`);
    const hasEnded = old.prepare('SELECT 1 FROM countersign_calls WHERE id = ? AND "end" IS NOT NULL');
    return {
      location,
      open: () => sqliteStore(location),
      query: async (sql: string) => old.prepare(sql).all(),
      oldClaim: async (id: string) => claim.run([id]).changes === 1,
      oldEntry: async () => hasEnded.get([null]),
    };
  },
  async PostgreSQL() {
    const location = await cluster.createDatabase();
    await connect(location).query(fixture("postgresql.sql"));
    const old = connect(location);
    return {
      location,
      open: () => postgresStore(connect(location)),
      query: async (sql: string) => (await old.query(sql)).rows,
      async oldClaim(id: string) {
        const claims = JSON.stringify([{ place: 0, id, slot: "end", value: "old" }]);
        return (await old.query("SELECT won, (stored).* FROM countersign_claim($1) ORDER BY place", [claims])).rows[0]
          .won;
      },
      oldEntry: () =>
        old.query("SELECT * FROM countersign_claim_entry($1, $2, $3, $4, $5)", ["a", "b", '"c"', "", null]),
    };
  },
};

describe.each(Object.entries(format1))("format 1 on %s", (_, create) => {
  test("keeps every record, listing and entry", async () => {
    const { open, query } = await create();
    await query(`INSERT INTO countersign_listings SELECT id, '${digest("known")}', 7 FROM countersign_calls`);
    const tables = async () => [
      await query("SELECT id, name, at FROM countersign_listings ORDER BY id, name"),
      await query(
        "SELECT position, name, key_digest, ends_with, key, value FROM countersign_entries ORDER BY position",
      ),
    ];
    const [calls, before] = [await query("SELECT * FROM countersign_calls"), await tables()];
    const store = open();
    for (const { id, pruned, ...columns } of calls) {
      const slots = Object.fromEntries(Object.entries(columns).filter(([, value]) => value !== null));
      expect(await store.read(id)).toEqual({ id, pruned: Boolean(pruned), slots });
    }
    expect(await tables()).toEqual(before);
    expect(await store.entries(noFormat1Entries)).toEqual([]);
    expect(Math.min(calls.length, ...before.map(({ length }) => length))).toBeGreaterThan(3);

    await store.claim({ ...end("new"), listing: { indexes: ["known"], at: 7 } });
    const listed = (await store.list("known", { limit: 100 })).calls.map(({ id }) => id);
    const ids = calls.map(({ id }) => id).sort();
    expect([listed.pop(), listed.toSorted()]).toEqual(["new", ids]);
    expect(listed).not.toEqual(ids);
  });

  test("with no entries, says from then on that it has none of format 1", async () => {
    const { open, query } = await create();
    await query("DELETE FROM countersign_entries");
    expect(await open().entries(noFormat1Entries)).toHaveLength(1);
  });

  test("is migrated once by processes that start together, and one wins each call", async () =>
    expectOneWinnerAmongProcesses((await create()).location, 4));

  test("an old worker's wins are kept, and after the migration it wins nothing", async () => {
    const { open, oldClaim, oldEntry } = await create();
    expect(await oldClaim("before")).toBe(true);
    await oldEntry();
    const store = open();
    expect(await store.claim(end("before"))).toMatchObject({ won: false, call: { slots: { end: "old" } } });
    await expect(oldClaim("after")).rejects.toThrow(/no such table|does not exist/);
    await expect(oldEntry()).rejects.toThrow(/no such table|does not exist/);
    expect(await store.claim(end("after"))).toEqual({ won: true });
  });
});

test("an old worker's claim that was waiting for PostgreSQL's migration wins nothing", async () => {
  const { location, open, query, oldClaim } = await format1.PostgreSQL();
  const waiting = (count: number) =>
    vi.waitFor(async () => expect(await query("SELECT FROM pg_locks WHERE NOT granted")).toHaveLength(count), 4000);
  const blocker = await connect(location).connect();
  await blocker.query("BEGIN; LOCK countersign_entries");
  const claimed = open().claim(end("a"));
  await waiting(1);
  const old = oldClaim("a").catch(String);
  await waiting(2);
  await blocker.query("COMMIT");
  blocker.release();
  expect([await claimed, await old]).toEqual([
    { won: true },
    expect.stringMatching(/does not exist|cache lookup failed/),
  ]);
});

test("a role that could use PostgreSQL's old tables can use the new ones, once their owner has migrated them", async () => {
  const { location, open, query } = await format1.PostgreSQL();
  await query("CREATE ROLE worker; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO worker");
  const store = postgresStore(connect(location, "-c role=worker"));
  await expect(store.read("a")).rejects.toThrow("as the role that owns its tables");
  await open().read("a");
  expect(await store.claim({ ...end("a"), listing: { indexes: ["finished"], at: 1 } })).toEqual({ won: true });
  expect(await store.prune("finished", 2)).toBe(1);
});

test("replaced records leave SQLite's files, even while an old worker keeps its log open", async () => {
  const { location, open, query } = await format1.SQLite();
  const [calls, store] = [await query("SELECT id FROM countersign_calls"), open()];
  for (const { id } of calls) await store.replace(await store.read(id), { slots: { end: "sealed" } });
  const files = readdirSync(join(location, ".."));
  expect(files).toContain("calls.db-wal");
  expect(files.filter((file) => readFileSync(join(location, "..", file)).includes('"pin"'))).toEqual([]);
});

test("a SQLite file that no old worker holds loses its log, and takes the smaller pages", async () => {
  const location = join(mkdtempSync(join(folder, "store-")), "calls.db");
  const old = new Database(location);
  old.exec(`PRAGMA journal_mode = WAL; ${fixture("sqlite.sql")}`);
  old.close();
  expect(await sqliteStore(location).claim(end("a"))).toEqual({ won: true });
  expect(readdirSync(join(location, ".."))).toEqual(["calls.db", "calls.db-lock"]);
  expect(new Database(location).prepare("PRAGMA page_size").get()).toMatchObject({ page_size: 1024 });
});
