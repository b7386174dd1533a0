import { describe, expect, onTestFinished, test } from "vitest";
import { Databases, kinds } from "./databases.ts";
import { useDatabases } from "./setup.ts";
import { mountSmallDisk } from "./small-disk.ts";
import { payment, runsAt, start, Worker } from "./workers.ts";

const databases = useDatabases();
const rejection = (failure: string, words: string) => ({
  rejected: "StoreError",
  failure,
  message: expect.stringContaining(words),
});

/** Starts a dispatch and holds it at a point. Gives what lets it go on, and returns its result. */
async function heldAt(point: string, worker: Worker, call): Promise<() => Promise<unknown>> {
  let result: Promise<unknown>;
  const release = await new Promise<() => void>((resolve) => {
    result = worker.gate({ holdAt: point, onHold: (_, release) => resolve(release) }).dispatch(call);
  });
  return () => {
    release();
    return result;
  };
}

/** Prepares one of each thing that writes, and returns what tries them all at once. */
async function everyWrite(gate) {
  await gate.approve(payment("approved"));
  const [toAffirm, toDecline] = [await gate.ask(payment("affirm")), await gate.ask(payment("decline"))];
  const toWithdraw = await gate.approve(payment("withdraw"));
  return (worker: Worker) =>
    Promise.all([
      worker.gate().dispatch(payment("approved")),
      worker.gate({ risk: "allow" }).dispatch(payment("allowed")),
      worker.gate().dispatch(payment("new")),
      worker.gate().answer(toAffirm, "affirmative"),
      worker.gate().answer(toDecline, "negative"),
      worker.gate().withdraw(toWithdraw),
    ]);
}
const afterRepair = ["succeeded", "succeeded", "confirmation_required", "affirmed", "declined", "withdrawn"];
const statuses = (results) => results.map(({ status }) => status);

describe.each(kinds)("on %s", (kind) => {
  test("while the database is stopped nothing runs, and the same processes work once it is back", async () => {
    const database = await databases.create(kind);
    const [early, late] = await Promise.all([Worker.start(database), Worker.start(database)]);
    const write = await everyWrite(early.gate());
    const repair = await database.stop();
    for (const worker of [early, late]) {
      expect(await write(worker)).toEqual(afterRepair.map(() => rejection("down", "cannot be reached")));
    }
    expect(["approved", "allowed"].map(runsAt(database))).toEqual([0, 0]);
    await repair();
    for (const worker of [early, late]) expect(statuses(await write(worker))).toEqual(afterRepair);
    expect(["approved", "allowed"].map(runsAt(database))).toEqual([1, 1]);
  });

  test("while it is locked nothing starts, and a tool that had started is never run again", async () => {
    const database = await databases.create(kind);
    const worker = await Worker.start(database);
    const write = await everyWrite(worker.gate());
    const started = payment("started");
    await worker.gate().approve(started);
    const finish = await heldAt("inside the tool, after its effect", worker, started);

    const repair = await database.lock();
    const [blocked, result] = await Promise.all([write(worker), finish()]);
    expect(blocked).toEqual(afterRepair.map(() => rejection("locked", "is locked")));
    expect(result).toEqual({ status: "succeeded", value: "done started" });
    expect(["approved", "allowed"].map(runsAt(database))).toEqual([0, 0]);
    await repair();
    expect(statuses(await write(worker))).toEqual(afterRepair);
    expect(await worker.gate({ now: start + 301 }).status(started)).toBe("unknown");
    expect(["approved", "allowed", "started"].map(runsAt(database))).toEqual([1, 1, 1]);
  });

  test("on a full disk a call runs only if its claim found room, and the rest run once there is some", async ({
    skip,
  }) => {
    const disk = mountSmallDisk() ?? skip("a file system cannot be mounted here");
    // A cluster of its own, since one that has lost a disk cannot start again.
    const apart = new Databases();
    onTestFinished(() => apart.destroy().finally(disk.unmount));
    const database = await apart.create(kind, disk.folder);
    const [early, late] = await Promise.all([Worker.start(database), Worker.start(database)]);
    const calls = Array.from({ length: 100 }, (_, number) => payment(`invoice-${number}`));
    const full = rejection("full", "is full");

    let makeRoom = disk.fill();
    expect(await early.gate().dispatch(calls[0]), "with no room for the tables").toEqual(full);
    makeRoom();
    await Promise.all(calls.map((call) => early.gate().approve(call)));

    // What the database's files have left inside them is used up on the way.
    makeRoom = disk.fill();
    const results = [];
    for (const [number, call] of calls.entries()) results.push(await [early, late][number % 2].gate().dispatch(call));
    const runs = runsAt(database);
    for (const [number, result] of results.entries()) {
      expect(result).toEqual(runs(calls[number].key) ? { status: "succeeded", value: expect.any(String) } : full);
    }
    expect(results).toContainEqual(full);

    makeRoom();
    for (const [number, call] of calls.entries()) {
      const status = await late.gate().status(call);
      // `running` is a call whose outcome found no room.
      expect(results[number].rejected ? ["succeeded"] : ["succeeded", "running"]).toContain(status);
    }
    expect(calls.map(({ key }) => key).map(runsAt(database))).toEqual(calls.map(() => 1));
  });
});

test("a crash of PostgreSQL under load loses nothing that was acknowledged", async () => {
  const database = await databases.create("PostgreSQL");
  const gate = (await Worker.start(database)).gate({ risk: "allow" });
  const told = new Map();
  let crash: Promise<() => unknown> | undefined;
  async function keepBusy(lane: number) {
    for (let number = 0; ; number++) {
      const result = await gate.dispatch(payment(`${lane}-${number}`));
      told.set(`${lane}-${number}`, result);
      if (result.rejected) return;
      if (number === 10) crash ??= database.stop();
    }
  }
  await Promise.all(Array.from({ length: 16 }, (_, lane) => keepBusy(lane)));
  const before = runsAt(database);
  await (await crash)();

  for (const [invoice, result] of told) {
    if (result.rejected) expect([result, before(invoice)]).toEqual([rejection("down", "cannot be reached"), 0]);
    // `running` is a claim whose acknowledgement was lost, or a run whose outcome was.
    const status = await gate.status(payment(invoice));
    expect(["succeeded 1", `running ${before(invoice)}`]).toContain(`${status} ${runsAt(database)(invoice)}`);
  }
});
