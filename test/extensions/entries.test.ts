import { setImmediate } from "node:timers/promises";
import Database from "libsql";
import { expect, test } from "vitest";
import { pass } from "../../src/extensions/index.ts";
import { memoryStore } from "../../src/stores/memory.ts";
import { sqliteStore } from "../../src/stores/sqlite.ts";
import { office } from "./office.ts";
import { call, worker } from "./worker.ts";

/** Remembers `args.pay` as a known payee, and denies a call whose `args.check` is not one. */
const extensions = () => [
  {
    name: "payees",
    async check({ args }, { memory }) {
      if (args.pay) return { ...pass, warnings: [await memory.claim(args.pay, "known", args.note ?? "yes")] };
      return (await memory.entries(args.check)).length > 0 ? pass : { verdict: "deny" };
    },
  },
];
const pay = (payee, note?) => call("writePublic", { pay: payee, ...(note && { note }) });
const check = (payee) => call("writePublic", { check: payee });
const damaged = { name: "StoreError", failure: "damaged" };
const [first, second, third] = ["a", "b", "c"].map((letter) => letter.repeat(32));

test.each([
  ["its value is edited", "UPDATE countersign_entries SET value = value || '!' WHERE position = 2"],
  ["its MAC is taken off", "UPDATE countersign_entries SET value = 'yes' WHERE position = 2"],
  ["its key is edited", `UPDATE countersign_entries SET key = '"other"' WHERE position = 2`],
  [
    "it is copied from another index",
    "UPDATE countersign_entries SET value = (SELECT value FROM countersign_entries WHERE position = 3) WHERE position = 2",
  ],
  [
    "it is forged",
    `INSERT INTO countersign_entries (name, key_digest, key, value)
     SELECT name, 'new', '"new"', value FROM countersign_entries WHERE position = 2`,
  ],
  ["the store is made to pass for a migrated one", "DELETE FROM countersign_entries WHERE position = 1"],
])("an entry is found out when %s, and nothing runs", async (_, edit) => {
  const { start, path, runs } = office(extensions);
  for (const payee of ["acme", "globex"]) await start().status(pay(payee));
  expect(await start().status(check("acme"))).toBe("succeeded");
  new Database(path).exec(edit);
  await expect(start().status(check("acme"))).rejects.toMatchObject(damaged);
  expect(runs).toHaveLength(3);
});

test("a claim that loses to an edited entry is not given its value", async () => {
  const { start, path } = office(extensions);
  await start().status(pay("acme"));
  new Database(path).exec("UPDATE countersign_entries SET value = value || '!' WHERE position = 2");
  await expect(start().status(pay("acme"))).rejects.toMatchObject(damaged);
});

const format1 = { index: JSON.stringify(["office", "payees", "index", "acme"]), key: "known", value: "of old" };

test("an entry of format 1 keeps its force", async () => {
  const [store, events] = [memoryStore(), []];
  await store.claimEntry(format1);
  const gate = worker({ store, extensions: extensions(), onEvent: (event) => events.push(event) });
  expect([await gate.status(check("acme")), await gate.status(pay("acme", "new"))]).toEqual(["succeeded", "succeeded"]);
  expect(events.flatMap(({ warnings }) => warnings ?? [])).toEqual([{ extension: "payees", text: "of old" }]);
});

test("an entry in the form of format 1 has no force in a store that never had that format", async () => {
  const { start, path } = office(extensions);
  await sqliteStore(path).claimEntry(format1);
  expect(await start().status(check("acme"))).toBe("denied");
});

test("entries outlive two rotations, though no extension is consulted during either", async () => {
  const store = memoryStore();
  const start = (...secret) => worker({ store, extensions: extensions(), secret });
  await start(first).status(pay("acme"));
  start(second, first);
  await setImmediate();
  await start(second).status(pay("globex"));
  start(third, second);
  await setImmediate();
  for (const payee of ["acme", "globex"]) expect(await start(third).status(check(payee))).toBe("succeeded");
});

test("a worker with a stray secret reads no entry, and spoils none", async () => {
  const store = memoryStore();
  const start = (...secret) => worker({ store, extensions: extensions(), secret });
  await start(first).status(pay("acme"));
  await expect(start(second, third).status(check("acme"))).rejects.toMatchObject(damaged);
  expect(await start(first).status(check("acme"))).toBe("succeeded");
});

test("a value cannot be read in the store", async () => {
  const { start, path } = office(extensions);
  await start().status(pay("acme", "IBAN DE02"));
  const rows = new Database(path).prepare("SELECT value FROM countersign_entries").all();
  expect(rows).toHaveLength(2);
  expect(JSON.stringify(rows)).not.toContain("IBAN");
});
