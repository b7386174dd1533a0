import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import Database from "libsql";
import { afterAll, expect, test, vi } from "vitest";
import { sqliteStore } from "../../src/stores/sqlite.ts";
import { SqliteConnection } from "../../src/stores/sqlite-connection.ts";
import { expectAgreementWithMemory, storeContract } from "./contract.ts";
import { expectOneWinnerAmongProcesses, expectWinsToSurviveKill } from "./processes.ts";

const folder = mkdtempSync(join(tmpdir(), "countersign-sqlite-"));
afterAll(() => rmSync(folder, { recursive: true }));
const newFile = () => join(folder, `${crypto.randomUUID()}.db`);
const end = (id: string, value = "consumed") => ({ id, slots: { end: value } }) as const;
const failure = (failure: string, message: string) => ({ failure, message: expect.stringContaining(message) });

/** Opens a store, and gives the connection that it made, on which alone some settings can be read or changed. */
async function openWithConnection(file: string) {
  const exec = vi.spyOn(Database.prototype, "exec");
  const store = sqliteStore(file);
  await store.read("");
  const connection = exec.mock.contexts[exec.mock.calls.findIndex(([sql]) => sql.startsWith("ATTACH"))];
  exec.mockRestore();
  return { store, connection };
}

const shared = newFile();
storeContract(() => sqliteStore(shared));

test("it answers as the memory store does", () => expectAgreementWithMemory(sqliteStore(newFile())));

test("processes that start at once create the tables, and one wins each call", () =>
  expectOneWinnerAmongProcesses(newFile(), 4));

test("a win survives the death of its process", () => {
  const file = newFile();
  return expectWinsToSurviveKill(file, sqliteStore(file));
});

test("every commit waits for the disk", async () => {
  const { connection } = await openWithConnection(newFile());
  expect(connection.prepare("PRAGMA store.synchronous").get()).toMatchObject({ synchronous: 3 });
});

test("a short lock is waited out, a long one is named, and neither stops the event loop or a read", async () => {
  const file = newFile();
  const store = sqliteStore(file);
  await store.claim(end("before"));
  const other = new Database(file);
  other.exec("BEGIN IMMEDIATE");
  expect((await store.read("before")).slots.end).toBe("consumed");
  await expect(store.claim(end("a"))).rejects.toMatchObject(failure("locked", `${file} is locked`));
  const waiting = store.claim(end("a"));
  await setTimeout(50);
  other.exec("COMMIT");
  expect(await waiting).toEqual({ won: true });
});

test("a full database is named, keeps nothing of the claim, and works once there is room", async () => {
  const { store, connection } = await openWithConnection(newFile());
  const large = { ...end("a", "x".repeat(1e6)), listing: { indexes: ["finished"], at: 1 } };
  connection.exec("PRAGMA store.max_page_count = 40");
  await expect(store.claim(large)).rejects.toMatchObject(failure("full", "is full"));
  expect([await store.read("a"), await store.list("finished", { limit: 1 })]).toEqual([
    { id: "a", pruned: false, slots: {} },
    { calls: [] },
  ]);
  // The limit goes when the store closes its file, as it does after any failure.
  expect(await store.claim(end("b"))).toEqual({ won: true });
  expect(await store.claim(large)).toEqual({ won: true });
});

test("a claim that there is no room for fails alone, and not with the rest of its batch", async () => {
  const store = sqliteStore(newFile());
  const { attach } = SqliteConnection.prototype;
  const small = vi.spyOn(SqliteConnection.prototype, "attach").mockImplementation(function (file) {
    attach.call(this, file);
    this.exec("PRAGMA store.max_page_count = 40");
  });
  const results = await Promise.allSettled([end("a"), end("b", "x".repeat(5e5)), end("c")].map(store.claim));
  small.mockRestore();
  expect(results.map(({ value, reason }) => value?.won ?? reason.failure)).toEqual([true, "full", true]);
});

test("a database that cannot be written is named, and works once it can", async () => {
  const { store, connection } = await openWithConnection(newFile());
  connection.exec("PRAGMA query_only = ON");
  await expect(store.claim(end("a"))).rejects.toMatchObject(failure("read_only", "is read-only"));
  connection.exec("PRAGMA query_only = OFF");
  expect(await store.claim(end("a"))).toEqual({ won: true });
});

test("a missing folder is named, and the store works once it is there", async () => {
  const store = sqliteStore(join(folder, "later", "calls.db"));
  await expect(store.read("a")).rejects.toMatchObject(failure("down", "no such file or directory"));
  mkdirSync(join(folder, "later"));
  expect(await store.claim(end("a"))).toEqual({ won: true });
});

test("a file that is no database is named, and left as it is", async () => {
  const [file, text] = [newFile(), "a letter to bob\n".repeat(100)];
  writeFileSync(file, text);
  await expect(sqliteStore(file).claim(end("a"))).rejects.toMatchObject(failure("damaged", "not a database"));
  expect(readFileSync(file, "utf8")).toBe(text);
});

test("a newer format is refused", async () => {
  const { store, connection } = await openWithConnection(newFile());
  connection.exec("UPDATE countersign_format SET version = 3");
  store.close();
  await expect(store.read("a")).rejects.toMatchObject(failure("newer_format", "expected format 2, got 3; upgrade"));
});

test.each([undefined, "", ":memory:"])("%j is refused as a path, since its claims would not last", (path) => {
  expect(() => sqliteStore(path)).toThrow("expected the path of a file");
});

test.skipIf(process.platform === "win32")("only their owner can read the files", async () => {
  const file = newFile();
  await sqliteStore(file).claim(end("a"));
  for (const path of [file, `${file}-lock`]) expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("pruned arguments leave the file, and it grows by little more than a claim per call", async () => {
  const file = newFile();
  const store = sqliteStore(file);
  const sizeAfter = async (rounds: number) => {
    for (let round = 0; round < rounds; round++) {
      const ids = Array.from({ length: 200 }, () => crypto.randomUUID());
      await Promise.all(ids.map((id) => store.claim({ id, slots: { proposal: "hunter2 ".repeat(200) } })));
      await Promise.all(ids.map((id) => store.claim({ ...end(id), listing: { indexes: ["finished"], at: 1 } })));
      await store.prune("finished", 2);
    }
    store.close();
    return statSync(file).size;
  };
  const before = await sizeAfter(2);
  expect(((await sizeAfter(10)) - before) / 2000).toBeLessThan(200);
  expect(readFileSync(file).includes("hunter2")).toBe(false);
});

test("a read that failed is not answered to the next caller", async () => {
  const file = newFile();
  const [store, connection] = [sqliteStore(file), new Database(file)];
  await Promise.all([store.claim(end("a", "of a")), store.claim(end("b", "of b")), store.read("a")]);
  connection.exec("ALTER TABLE countersign_slots RENAME TO away");
  await expect(store.read("a")).rejects.toThrow("no such table");
  connection.exec("ALTER TABLE away RENAME TO countersign_slots");
  expect((await store.read("b")).slots.end).toBe("of b");
});
