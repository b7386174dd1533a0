import { describe, expect, test } from "vitest";
import { Arguments, Call } from "../../src/kernel/index.ts";
import { flip } from "../host/gate/application.ts";
import { type Database, kinds } from "./databases.ts";
import { useDatabases } from "./setup.ts";
import { alice, payment, runsAt, start, Worker } from "./workers.ts";

const databases = useDatabases();
const damaged = {
  rejected: "StoreError",
  failure: "damaged",
  message: expect.stringMatching(/the stored \w+ of a call/),
};

async function rowOf(database: Database, invoice: string) {
  const { principal, key, tool, args } = payment(invoice);
  const fields = { host: "billing", principal: { ...principal, delegation: null }, key, tool };
  const id = new Call({ ...fields, arguments: new Arguments(args).digest }).consumptionId;
  const rows = await database.query("SELECT slot, value FROM countersign_slots WHERE id = $1", id);
  return { id, ...Object.fromEntries(rows.map(({ slot, value }) => [slot, value])) };
}

async function put(database: Database, id: string, { id: _, ...row }) {
  await database.query("DELETE FROM countersign_slots WHERE id = $1", id);
  const insert = "INSERT INTO countersign_slots (id, slot, pruned, value) VALUES ($1, $2, FALSE, $3)";
  for (const [slot, value] of Object.entries(row)) if (value !== null) await database.query(insert, id, slot, value);
}

/** What can be put in place of a record: itself changed, or a genuine one from elsewhere. */
const edits = {
  "another secret": (text) => flip(text, 4),
  "another nonce": (text) => flip(text, 14),
  "other content": (text) => flip(text, 40),
  "another tag": (text) => flip(text, text.length - 5),
  "an unsealed record": () => `${"0".repeat(64)}"00000000"\n{}`,
  "its first half": (text) => text.slice(0, text.length >> 1),
  "one more space": (text) => `${text} `,
  "no text": () => "",
  "that of another call": (_, other) => other,
  "that of another slot": (text, _, row) => (text === row.proposal ? row.answer : row.proposal),
};

describe.each(kinds)("on %s", (kind) => {
  test("an edited or moved record runs nothing, is named, and works again once it is restored", async () => {
    const database = await databases.create(kind);
    const gate = (await Worker.start(database)).gate();
    for (const invoice of ["open", "done", "other"]) await gate.approve(payment(invoice));
    for (const invoice of ["done", "other"]) await gate.dispatch(payment(invoice));
    const other = await rowOf(database, "other");

    for (const [invoice, needed] of [
      ["open", ["proposal", "challenge", "answer"]],
      ["done", ["end", "outcome"]],
    ] as const) {
      const row = await rowOf(database, invoice);
      const versions = {
        ...Object.fromEntries(
          needed.flatMap((slot) =>
            Object.entries(edits).map(([name, edit]) => [
              `${slot}: ${name}`,
              { ...row, [slot]: edit(row[slot], other[slot], row) },
            ]),
          ),
        ),
        [`${needed[0]}: removed`]: { ...row, [needed[0]]: null },
        "another call's whole row": other,
      };
      for (const [name, version] of Object.entries(versions)) {
        // The worker has the genuine record in its cache each time.
        await gate.check(payment(invoice));
        await put(database, row.id, version);
        expect(await gate.dispatch(payment(invoice)), name).toEqual(damaged);
        await put(database, row.id, row);
      }
      expect(runsAt(database)(invoice)).toBe(invoice === "done" ? 1 : 0);
      expect([await gate.status(payment(invoice)), runsAt(database)(invoice)]).toEqual(["succeeded", 1]);
    }
  });

  test("swapping the rows of an approved call and a waiting one approves nothing, and holds up no other", async () => {
    const database = await databases.create(kind);
    const reported = [];
    const gate = (await Worker.start(database)).gate({ onReply: (reply) => reported.push(...reply.reported) });
    const invoices = ["approved", "waiting"];
    await gate.approve(payment("approved"));
    const [prompt, bystander] = [await gate.ask(payment("waiting")), await gate.ask(payment("bystander"))];
    const rows = await Promise.all(invoices.map((invoice) => rowOf(database, invoice)));
    for (const [place, { id }] of rows.entries()) await put(database, id, rows[1 - place]);

    for (const invoice of invoices) expect(await gate.dispatch(payment(invoice))).toEqual(damaged);
    // A worker that has just shown the question claims its yes without a read, so this one has not seen it.
    expect(await (await Worker.start(database)).gate().answer(prompt, "affirmative")).toEqual(damaged);
    expect([await gate.pending(alice), reported]).toEqual([[bystander], ["a stored call cannot be used"]]);
    expect(invoices.map(runsAt(database))).toEqual([0, 0]);

    for (const row of rows) await put(database, row.id, row);
    expect(await Promise.all(invoices.map((invoice) => gate.status(payment(invoice))))).toEqual([
      "succeeded",
      "confirmation_required",
    ]);
  });

  test("indexes that list ended calls show no question, and do not keep pruning from finishing", async () => {
    const database = await databases.create(kind);
    const worker = await Worker.start(database);
    const prompt = await worker.gate().ask(payment("declined"));
    const listings = await database.query("SELECT name, at FROM countersign_listings");
    await worker.gate().answer(prompt, "negative");
    // More than the page that pruning reads at once.
    const denied = Array.from({ length: 120 }, (_, number) => payment(`denied-${number}`));
    await Promise.all(denied.map(worker.gate({ risk: "deny" }).dispatch));
    const overriding = kind === "PostgreSQL" ? "OVERRIDING SYSTEM VALUE" : "";
    for (const { name, at } of listings) {
      const ended = "SELECT $1, $2, -row_number() OVER (), id FROM countersign_slots WHERE slot = 'end'";
      await database.query(
        `INSERT INTO countersign_listings (name, at, position, id) ${overriding} ${ended}`,
        name,
        at,
      );
    }
    expect(await worker.gate().pending(alice)).toEqual([]);
    expect(await worker.gate({ now: start + 1000 }).prune({ olderThan: 0 })).toEqual({ ended: 0, pruned: 121 });
  }, 60_000);
});

test.each(["x'ff'", "x'00'"])(
  "on SQLite, the byte %s in a record is named, and does not end the process",
  async (byte) => {
    const database = await databases.create("SQLite");
    const gate = (await Worker.start(database)).gate();
    await gate.approve(payment("open"));
    await gate.ask(payment("waiting"));
    const bystander = await gate.ask(payment("bystander"));
    const row = await rowOf(database, "open");
    const spoil = `value = substr(value, 1, 99) || CAST(${byte} AS TEXT) || substr(value, 101)`;
    const spared = (await rowOf(database, "bystander")).id;
    await database.query(`UPDATE countersign_slots SET ${spoil} WHERE slot = 'proposal' AND id <> $1`, spared);
    expect([await gate.dispatch(payment("open")), await gate.pending(alice)]).toEqual([damaged, [bystander]]);
    await put(database, row.id, row);
    expect(await gate.status(payment("open"))).toBe("succeeded");
  },
);
