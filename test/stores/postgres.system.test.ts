import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import pg from "pg";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { postgresStore } from "../../src/stores/postgres.ts";
import { expectAgreementWithMemory, storeContract } from "./contract.ts";
import { type PostgresCluster, startPostgres } from "./postgres-cluster.ts";
import { expectOneWinnerAmongProcesses, expectWinsToSurviveKill } from "./processes.ts";

let cluster: PostgresCluster;
beforeAll(async () => {
  cluster = await startPostgres();
});
afterAll(() => cluster.destroy());

const pools: pg.Pool[] = [];
afterEach(() => Promise.all(pools.splice(0).map((pool) => pool.end())));

function connect(connectionString: string, options?: string) {
  const pool = new pg.Pool({ connectionString, options, max: 4 }).on("error", () => {});
  pools.push(pool);
  return pool;
}

const end = (id: string) => ({ id, slots: { end: "consumed" } }) as const;
const failure = (failure: string, message: string) => ({ failure, message: expect.stringContaining(message) });

describe.each(["read committed", "repeatable read"])("when the default is %s", (isolation) => {
  let url: string;
  beforeAll(async () => {
    url = await cluster.createDatabase();
  });
  storeContract(() => postgresStore(connect(url, `-c default_transaction_isolation=${isolation.replace(" ", "\\ ")}`)));
});

test("it answers as the memory store does", async () =>
  expectAgreementWithMemory(postgresStore(connect(await cluster.createDatabase()))));

test("processes that start at once create the tables, and one wins each call", async () =>
  expectOneWinnerAmongProcesses(await cluster.createDatabase(), 8));

test("a win survives the death of its process", async () => {
  const url = await cluster.createDatabase();
  await expectWinsToSurviveKill(url, postgresStore(connect(url)));
});

test("a crash is named and loses no win, even where commits are asynchronous by default", async () => {
  const url = await cluster.createDatabase();
  // No listener of the test's: the store must keep the lost connections from ending the process.
  const pool = new pg.Pool({ connectionString: url, options: "-c synchronous_commit=off" });
  pools.push(pool);
  const [store, unopened] = [postgresStore(pool), postgresStore(connect(url))];
  const ids = Array.from({ length: 100 }, (_, call) => `call-${call}`);
  for (const id of ids) await store.claim(end(id));
  await cluster.stop("immediate");
  await expect(store.claim(end("a"))).rejects.toMatchObject(failure("down", "cannot be reached"));
  await expect(unopened.read("a")).rejects.toMatchObject(failure("down", "ECONNREFUSED"));
  await cluster.start();
  for (const id of ids) expect((await unopened.read(id)).slots.end).toBe("consumed");
  expect(await store.claim(end("a"))).toEqual({ won: true });
});

test("a lock is named, and the store works once it is gone", async () => {
  const pool = connect(await cluster.createDatabase());
  const store = postgresStore(pool);
  await store.read("");
  const other = await pool.connect();
  await other.query("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 20000; LOCK countersign_slots");
  const blocked = await Promise.allSettled([store.claim(end("a")), store.read("a")]);
  await other.query("COMMIT");
  other.release();
  for (const { reason } of blocked) expect(reason).toMatchObject(failure("locked", "is locked"));
  expect(await store.claim(end("a"))).toEqual({ won: true });
});

test("the server's disk_full error is named, keeps nothing of the claim, and passes", async () => {
  const pool = connect(await cluster.createDatabase());
  const store = postgresStore(pool);
  await store.read("");
  await pool.query(`
    CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
    CREATE TRIGGER no_room BEFORE INSERT ON countersign_listings EXECUTE FUNCTION no_room()`);
  const claim = { ...end("a"), listing: { indexes: ["finished"], at: 1 } };
  await expect(store.claim(claim)).rejects.toMatchObject(failure("full", "is full"));
  await pool.query("DROP FUNCTION no_room CASCADE");
  expect(await store.claim(claim)).toEqual({ won: true });
});

test("a server that has gone silent is given up on, whatever the pool's settings", async () => {
  const pool = connect(await cluster.createDatabase());
  const store = postgresStore(pool);
  await store.read("");
  const [{ pid }] = (await pool.query("SELECT pg_backend_pid() AS pid")).rows;
  process.kill(pid, "SIGSTOP");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const read = store.read("a").catch((error) => error);
  while (vi.getTimerCount() === 0) await new Promise(setImmediate);
  await vi.advanceTimersByTimeAsync(30_000);
  const outcome = await Promise.race([read, "still waiting"]);
  vi.useRealTimers();
  process.kill(pid, "SIGCONT");
  expect(outcome).toMatchObject(failure("down", "no reply within 30 seconds"));
  expect(await store.claim(end("a"))).toEqual({ won: true });
});

test("a read-only database is named", async () => {
  const url = await cluster.createDatabase();
  await postgresStore(connect(url)).read("");
  const store = postgresStore(connect(url, "-c default_transaction_read_only=on"));
  await expect(store.claim(end("a"))).rejects.toMatchObject(failure("read_only", "is read-only"));
});

test("a role that may not create anything uses the tables that are there", async () => {
  const url = await cluster.createDatabase();
  const owner = connect(url);
  await postgresStore(owner).read("");
  await owner.query(
    "CREATE ROLE worker; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO worker",
  );
  const store = postgresStore(connect(url, "-c role=worker"));
  expect(await store.claim(end("a"))).toEqual({ won: true });
  expect(await store.claimEntry({ index: "read", key: "a", value: "" })).toEqual({ won: true });
});

test("a newer format is refused, and lost tables are not made again", async () => {
  const pool = connect(await cluster.createDatabase());
  await postgresStore(pool).read("");
  await pool.query("UPDATE countersign_format SET version = 3");
  await expect(postgresStore(pool).read("a")).rejects.toMatchObject(
    failure("newer_format", "expected format 2, got 3"),
  );
  await pool.query("UPDATE countersign_format SET version = 2; DROP TABLE countersign_slots CASCADE");
  await expect(postgresStore(pool).claim(end("a"))).rejects.toMatchObject(failure("damaged", "is damaged"));
});

test("what a LATIN1 database refuses fails alone, and not with the rest of its batch", async () => {
  const store = postgresStore(connect(await cluster.createDatabase(undefined, "LATIN1")));
  const statuses = async (all) => (await Promise.allSettled(all)).map(({ reason }) => reason?.message ?? "done");
  const texts = ["a", "é", "€", "b", "c"];
  const expected = ["done", "done", expect.stringContaining('no equivalent in encoding "LATIN1"'), "done", "done"];
  expect(await statuses(texts.map((outcome, id) => store.claim({ id: `${id}`, slots: { outcome } })))).toEqual(
    expected,
  );
  expect(await statuses(texts.map((id) => store.read(id)))).toEqual(expected);
  expect(await statuses(texts.map((value) => store.claimEntry({ index: "€", key: `€${value}`, value })))).toEqual(
    expected,
  );
  expect((await store.read("1")).slots).toEqual({ outcome: "é" });
  expect((await store.entries("€")).map(({ key }) => key)).toEqual(["€a", "€é", "€b", "€c"]);
});

describe("schemas", () => {
  /** Two roles, each with a schema of its own name, which the default search path puts first. */
  async function twoRoles() {
    const url = await cluster.createDatabase();
    const roles = ["a", "b"].map((name) => `${name}_${crypto.randomUUID().slice(0, 8)}`);
    for (const role of roles) await connect(url).query(`CREATE ROLE ${role}; CREATE SCHEMA AUTHORIZATION ${role}`);
    return { url, roles, pools: roles.map((role) => connect(url, `-c role=${role}`)) };
  }

  test("two roles with a schema each do not get two stores, even if they start at once", async () => {
    const results = await Promise.allSettled(
      (await twoRoles()).pools.map((pool) => postgresStore(pool).claim(end("a"))),
    );
    expect(results.flatMap(({ value }) => value ?? [])).toEqual([{ won: true }]);
    expect(results.flatMap(({ reason }) => reason ?? [])).toMatchObject([
      failure("failed", "postgresStore(pool, { schema })"),
    ]);
  });

  test("roles that name one schema share its store", async () => {
    const { roles, pools } = await twoRoles();
    const [owner, guest] = pools.map((pool) => postgresStore(pool, { schema: roles[0] }));
    expect(await owner.claim(end("a"))).toEqual({ won: true });
    await pools[0].query(`GRANT USAGE ON SCHEMA ${roles[0]} TO ${roles[1]};
      GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA ${roles[0]} TO ${roles[1]}`);
    expect((await guest.claim(end("a"))).won).toBe(false);
  });

  test("named schemas are created and stay apart, and then a store without a name refuses to guess", async () => {
    const pool = connect(await cluster.createDatabase());
    const schemas = ["public", `Odd, "name" $$ '; --`];
    const claims = [...schemas, ...schemas].map((schema) => postgresStore(pool, { schema }).claim(end("a")));
    expect((await Promise.all(claims)).filter(({ won }) => won)).toHaveLength(2);
    await expect(postgresStore(pool).read("a")).rejects.toMatchObject(
      failure("failed", "a store in each of the schemas"),
    );
  });

  test.each(["", "$user", "é".repeat(32), "a\0", 1])("%j is refused as a name", (schema) => {
    expect(() => postgresStore({ query() {} }, { schema })).toThrow("expected the name of a schema");
  });
});

test("a connection string is refused in place of a pool, and not repeated", () => {
  expect(() => postgresStore("postgres://alice:secret@localhost")).toThrow(/^expected a pool, such as [^@]*$/);
});

test("the manual's example runs", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "countersign-example-"));
  const env = { ...process.env, DATABASE_URL: await cluster.createDatabase() };
  const output = execFileSync(resolve("node_modules/.bin/tsx"), [resolve("docs/examples/stores.ts")], { cwd, env });
  rmSync(cwd, { recursive: true });
  expect(String(output)).toBe("true false\n".repeat(3));
});

test("stores that share a pool add one listener to it", () => {
  const pool = new pg.Pool();
  for (const schema of ["one", "two", "three"]) postgresStore(pool, { schema });
  expect(pool.listenerCount("error")).toBe(1);
});
