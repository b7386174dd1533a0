import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import Database from "libsql";
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { sqliteStore } from "../../src/stores/sqlite.ts";
import { SqliteTables } from "../../src/stores/sqlite-tables.ts";
import { winsOfAnotherProcess } from "./processes.ts";

const root = mkdtempSync(join(tmpdir(), "countersign-sqlite-"));
afterAll(() => rmSync(root, { recursive: true }));
afterEach(() => vi.restoreAllMocks());

const newFile = () => join(mkdtempSync(join(root, "store-")), "it's calls.db");
const filesBeside = (file: string) => readdirSync(dirname(file)).map((name) => join(dirname(file), name));
const end = (id: string) => ({ id, slots: { end: "consumed" } });

/** A store that has been in use, and a backup from before its last call. */
async function inUse() {
  const [file, backup] = [newFile(), newFile()];
  const store = sqliteStore(file);
  await store.claim(end("early"));
  copyFileSync(file, backup);
  await store.claim(end("late"));
  return { file, backup, store };
}

/** Another process turns the write-ahead log on, and keeps the file open until the test ends. */
async function holdLogOpen(file: string) {
  const script = `globalThis.database = new (require("libsql"))(process.argv[1]);
    database.exec("PRAGMA journal_mode = WAL; SELECT * FROM countersign_format");
    console.log("open");
    process.stdin.resume();`;
  const child = spawn(process.execPath, ["-e", script, file]);
  onTestFinished(() => void child.stdin.end());
  await once(child.stdout, "data");
}

/** Does something in the middle of the next claim's transaction. */
function duringNextClaim(interfere: () => void) {
  const { claim } = SqliteTables.prototype;
  vi.spyOn(SqliteTables.prototype, "claim").mockImplementationOnce(function (...args) {
    const result = claim.apply(this, args);
    interfere();
    return result;
  });
}

describe.skipIf(process.platform === "win32")("while a store is in use", () => {
  test.each(["its own journal", "a write-ahead log that another program holds open"])(
    "with %s, its process may copy its files",
    async (journal) => {
      const { file, store } = await inUse();
      if (journal.includes("log")) await holdLogOpen(file);
      await store.read("");
      for (const each of filesBeside(file)) copyFileSync(each, newFile());
      expect(await winsOfAnotherProcess(file, 1)).toEqual(["call-0"]);
      expect([(await store.claim(end("call-0"))).won, (await store.claim(end("call-1"))).won]).toEqual([false, true]);
      expect(await winsOfAnotherProcess(file, 3)).toEqual(["call-2"]);
    },
  );

  test("a copy that ends in the middle of a transaction lets no other process in", async () => {
    const { file, store } = await inUse();
    const canLock = (path: string) =>
      spawnSync(process.execPath, ["-e", 'new (require("libsql"))(process.argv[1]).exec("BEGIN IMMEDIATE")', path])
        .status === 0;
    let unlocked: boolean[];
    duringNextClaim(() => {
      copyFileSync(file, newFile());
      unlocked = [file, `${file}-lock`].map(canLock);
    });
    await store.claim(end("a"));
    expect(unlocked).toEqual([true, false]);
  });

  test("every name of the file shares one lock, even if the lock's file was deleted", async () => {
    const { file } = await inUse();
    const link = newFile();
    symlinkSync(file, link);
    const store = sqliteStore(link);
    await store.read("a");
    rmSync(`${file}-lock`);
    const other = new Database(`${file}-lock`);
    other.exec("BEGIN EXCLUSIVE");
    const read = store.read("a");
    expect(await Promise.race([read, new Promise((resolve) => setImmediate(resolve, "waiting"))])).toBe("waiting");
    other.exec("ROLLBACK");
    await read;
  });

  const accidents = {
    deleted: (file) => filesBeside(file).map((each) => rmSync(each)),
    moved: (file) => renameSync(file, newFile()),
    "moved with its folder": (file) => [renameSync(dirname(file), `${dirname(file)}.old`), mkdirSync(dirname(file))],
    replaced: (file, backup) => renameSync(backup, file),
    overwritten: (file, backup) => copyFileSync(backup, file),
  };
  test.each(Object.entries(accidents))("if its file is %s, it wins nothing more", async (_, accident) => {
    const { file, backup, store } = await inUse();
    accident(file, backup);
    const refusal = { name: "StoreError", message: expect.stringContaining("while in use") };
    await expect(store.claim(end("late"))).rejects.toMatchObject(refusal);
    expect(await winsOfAnotherProcess(file, 3)).toHaveLength(3);
    for (const id of ["call-0", "late"]) await expect(store.claim(end(id))).rejects.toMatchObject(refusal);
    await expect(store.read("late")).rejects.toMatchObject(refusal);
  });

  test("if its file is overwritten with a busier store, it wins nothing more", async () => {
    const [{ file, store }, other] = await Promise.all([inUse(), inUse()]);
    await other.store.claim(end("more"));
    copyFileSync(other.file, file);
    await expect(store.claim(end("a"))).rejects.toMatchObject({ failure: "damaged" });
  });

  test("a claim whose file is moved before its commit has not won, and the store works once the file is back", async () => {
    const { file, store } = await inUse();
    duringNextClaim(() => renameSync(file, `${file}.away`));
    await expect(store.claim(end("a"))).rejects.toMatchObject({ failure: "down" });
    renameSync(`${file}.away`, file);
    expect(await store.claim(end("b"))).toEqual({ won: true });
  });
});

test("a write-ahead log that nobody holds open is turned off", async () => {
  const { file, store } = await inUse();
  const other = new Database(file);
  other.exec("PRAGMA journal_mode = WAL");
  other.close();
  await store.read("a");
  expect(new Database(file).prepare("PRAGMA journal_mode").get()).toMatchObject({ journal_mode: "delete" });
});

test("nothing that was pruned or replaced is left in any file, among calls that stay", async () => {
  const call = fc.record({ length: fc.integer({ min: 1, max: 150 }), at: fc.nat(9), isReplaced: fc.boolean() });
  const property = fc.asyncProperty(fc.array(call, { minLength: 600, maxLength: 600 }), async (calls) => {
    const file = newFile();
    const store = sqliteStore(file);
    const slots = (id: number) => ({ proposal: `<secret ${id}>`.repeat(calls[id].length), end: "consumed" });
    await Promise.all(
      calls.map(({ at }, id) => store.claim({ id: `${id}`, slots: slots(id), listing: { indexes: [""], at } })),
    );
    for (let time = 0; time < 10; time++) {
      const replaced = calls.flatMap(({ at, isReplaced }, id) => (at === time && isReplaced ? [`${id}`] : []));
      await Promise.all(replaced.map(async (id) => store.replace(await store.read(id), { slots: { end: "new" } })));
      await store.prune("", time + 1);
      const found = filesBeside(file).flatMap((each) => [...readFileSync(each, "latin1").matchAll(/<secret (\d+)>/g)]);
      const kept = calls.flatMap(({ at }, id) => (at > time ? [id] : []));
      expect([...new Set(found.map(([, id]) => Number(id)))].sort((a, b) => a - b)).toEqual(kept);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 5, endOnFailure: true });
});
