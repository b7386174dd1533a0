import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { nonInterference } from "../../src/extensions/index.ts";
import { memoryStore } from "../../src/stores/memory.ts";
import { office } from "./office.ts";
import { alice, bob, call, worker } from "./worker.ts";

const clearance = async ({ subject }) => ({ alice: "SECRET", bob: "INTERNAL", typo: "Secret" })[subject];
const extensions = () => [nonInterference({ clearance })];

test.each([
  ["alice", "readSecret", "succeeded"],
  ["bob", "readInternal", "succeeded"],
  ["bob", "readSecret", "denied"],
  ["bob", "writeSecret", "succeeded"],
  ["nobody", "readPublic", "succeeded"],
  ["nobody", "readInternal", "denied"],
  ["nobody", "executeInternal", "denied"],
  ["typo", "readInternal", "unavailable"],
  ["alice", "leak", "denied"],
])("%s calls %s: %s", async (subject, tool, status) => {
  const gate = worker({ store: memoryStore(), extensions: extensions(), onEvent() {} });
  expect(await gate.status(call(tool, {}, { ...alice, subject }))).toBe(status);
});

test("what a conversation has read bars a write down, after a restart and after pruning", async () => {
  const { start, runs } = office(extensions);
  expect(await start().status(call("writePublic"))).toBe("succeeded");
  await start().status(call("readInternal"));
  const gate = start({ clock: () => Date.now() / 1000 + 1e6 });
  expect((await gate.host.prune()).pruned).toBe(2);
  expect((await gate.agent.dispatch(call("writePublic"))).message).toContain(
    "it writes to a PUBLIC place, from a conversation that reads INTERNAL data.",
  );
  for (const tool of [
    "executeInternal",
    "readSecret",
    "readPublic",
    "writeInternal",
    "executeInternal",
    "writeSecret",
  ]) {
    await gate.status(call(tool));
  }
  expect(runs).toEqual(["writePublic", "readInternal", "executeInternal", "readSecret", "readPublic", "writeSecret"]);
});

test.each([
  [undefined, "confirmation_required"],
  ["deny", "denied"],
])("with afterOthersRead %s, another user of the session is %s, and other sessions are free", async (option, bobs) => {
  const gate = office(() => [nonInterference({ clearance, afterOthersRead: option })]).start();
  await gate.status(call("readSecret"));
  const writes = (changes) => gate.status(call("writePublic", {}, { ...alice, ...changes }));
  const others = [{ subject: "bob" }, { delegation: "grant" }, { session: "new" }, { tenant: "globex" }];
  expect(await Promise.all(others.map(writes))).toEqual([bobs, "denied", "succeeded", "succeeded"]);
});

test("one user's read never locks out another who has the same session, but that user's own read does", async () => {
  const gate = office(extensions).start();
  const asBob = (tool) => call(tool, {}, { ...bob, session: alice.session });
  const write = asBob("executeInternal");
  await gate.status(call("readSecret"));
  await gate.status(write);
  expect(await gate.warnings(write)).toEqual([
    "Someone else in this session has read SECRET data, and this call writes to a place that is only INTERNAL.",
  ]);
  await gate.answer(write, "affirmative");
  expect([await gate.status(write), await gate.status(asBob("writePublic"))]).toEqual(["succeeded", "denied"]);
});

test("a read that has not run leaves no mark", async () => {
  const gate = office(extensions, { risk: ({ args }) => (args.ask ? "confirm" : "allow") }).start();
  await gate.status(call("readSecret", {}, bob));
  await gate.agent.check(call("readInternal", {}, bob));
  await gate.status(call("readInternal", { ask: true }, bob));
  expect(await gate.status(call("writePublic", {}, bob))).toBe("succeeded");
});

test("a yes to a write does not outlive a later read", async () => {
  const { start, runs } = office(extensions, { risk: { writePublic: "confirm", readSecret: "allow" } });
  const write = call("writePublic");
  await start().status(write);
  await start().answer(write, "affirmative");
  await start().status(call("readSecret"));
  expect(await start().agent.dispatch(write)).toMatchObject({
    status: "stale",
    message: expect.stringContaining("SECRET"),
  });
  expect(runs).toEqual(["readSecret"]);
});

test("in any interleaving, a write that is sent once a read has started never runs", async () => {
  const parallel = new Set();
  const property = fc.asyncProperty(fc.scheduler(), async (scheduler) => {
    const shared = memoryStore();
    const delayed = ([name, method]) => [
      name,
      (...given) => scheduler.schedule(Promise.resolve()).then(() => method(...given)),
    ];
    const store = Object.fromEntries(Object.entries(shared).map(delayed));
    let informed: Promise<string>;
    const writer = worker({ store, extensions: extensions() });
    const onRun = {
      push() {
        informed = writer.status(call("writePublic"));
      },
    };
    const reader = worker({ store, extensions: extensions() }, onRun);
    const both = Promise.all([reader.status(call("readSecret")), writer.status(call("writePublic"))]);
    const [read, write] = await scheduler.waitFor(both);
    expect([read, await scheduler.waitFor(informed)]).toEqual(["succeeded", "denied"]);
    parallel.add(write);
  });
  await fc.assert(property, { seed: 5, numRuns: 60 });
  expect(parallel).toContain("succeeded");
  expect(parallel).toContain("stale");
});

test("labels follow the application's own order, and one that was read and is no longer listed bars every write", async () => {
  const ordered = (...labels) => [nonInterference({ labels, clearance: () => labels.at(-1) })];
  const { start } = office(() => ordered("SECRET", "INTERNAL", "PUBLIC"));
  await start().status(call("readInternal"));
  expect([await start().status(call("writeSecret")), await start().status(call("writePublic"))]).toEqual([
    "denied",
    "succeeded",
  ]);

  const capabilities = [{ kind: "WRITE", resource_type: "file", ifc_label: "HIGH", risk: "Low" }];
  const tools = { write: { description: "Write", schema: z.object({}), capabilities, run() {} } };
  expect(await start({ tools, extensions: ordered("LOW", "HIGH") }).status(call("write"))).toBe("denied");
});

test("unfit settings and unlabelled tools are refused at start-up", () => {
  const gateWith = (options, more) => () =>
    worker({ store: memoryStore(), extensions: [nonInterference(options)], ...more });
  const tools = { bare: { description: "Bare", schema: z.object({}), run() {} } };
  expect(gateWith({})).toThrow("nonInterference.clearance: expected a function");
  expect(gateWith({ clearance, labels: ["A", "A"] })).toThrow("expected each label once");
  expect(gateWith({ clearance, labels: ["PUBLIC"] })).toThrow(
    "tools.readInternal.capabilities: expected a label among PUBLIC, got INTERNAL",
  );
  expect(gateWith({ clearance }, { tools })).toThrow(
    "tools.bare.capabilities: expected what the tool reads and writes",
  );
});
