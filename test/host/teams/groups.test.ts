import { expect, test } from "vitest";
import { renderText } from "../../../src/host/index.ts";
import { alice, application, bob, call, carol } from "../gate/application.ts";

const dan = { ...bob, subject: "dan" };
const group = { verdict: "confirm", approvers: ["dan", "bob", "carol", "bob"], quorum: 2 } as const;
const team = (tool = {}) => application({ risk: { pay: group } }, tool);
const yes = (app, prompt, by, more = {}) => app.answer(prompt, "affirmative", by, more);

test("two of three: nobody counts twice, the prompt shows the progress, and the history names each for good", async () => {
  const app = team();
  const prompt = await app.ask();
  expect(app.events.map(({ approver }) => approver)).toEqual(["bob", "carol", "dan"]);
  expect(await yes(app, prompt, alice)).toMatchObject({ refusal: "subject_mismatch" });
  const repeats = await Promise.all([app, app.deploy(), app].map((worker) => yes(worker, prompt, dan)));
  expect([repeats, await app.status()]).toEqual([
    Array(3).fill({ ok: true, status: "endorsed" }),
    "confirmation_required",
  ]);

  const [[shown], own] = [await app.human.pending(carol), await app.human.pending(dan)];
  expect([shown, own]).toMatchObject([
    { approver: "carol", approvers: ["bob", "carol", "dan"], quorum: 2, agreed: ["dan"] },
    [],
  ]);
  expect(renderText(shown)).toMatch(/"dan"; 1 more must/);
  expect(await yes(app, shown, carol)).toEqual({ ok: true, status: "affirmed" });
  expect(await yes(app, shown, bob)).toMatchObject({ refusal: "already_answered" });
  expect([await app.status(), app.runs.length]).toEqual(["succeeded", 1]);

  app.clock.now += 1;
  await app.host.prune({ olderThan: 0 });
  const { entries } = await app.human.history({ id: prompt.id, by: bob });
  expect(entries.map(({ step, by }) => [step, by])).toEqual([
    ["endorsed", "dan"],
    ["affirmed", "carol"],
    ["consumed", undefined],
  ]);
});

test.each([
  ["before any yes", [], dan, "declined"],
  ["after another's yes", [bob], dan, "declined"],
  ["after their own yes", [bob], bob, "declined"],
  ["after the quorum is met", [bob, carol], dan, "withdrawn"],
])("any member's no ends the call %s", async (_, agreeing, objector, status) => {
  const app = team();
  const prompt = await app.ask();
  for (const by of agreeing) await yes(app, prompt, by);
  expect(await app.answer(prompt, "negative", objector)).toEqual({ ok: true, status });
  expect([(await yes(app, prompt, carol)).ok, await app.status()]).toEqual([false, status]);
  expect((await app.host.history(prompt.id)).entries.at(-1).by).toBe(objector.subject);
});

test.each([
  [{ approvers: [] }, "at least one approver"],
  [{ approvers: ["bob", "bob"], quorum: 2 }, "at most 1, the number of different approvers"],
  [{ approvers: ["bob"], quorum: 0 }, "at least 1"],
  [{ approvers: ["bob", "dan"], quorum: undefined }, "quorum"],
  [{ quorum: 1 }, "`approvers` beside the quorum"],
])("the risk %j is a clear error, and the question that was open stays open", async (terms, words) => {
  const pay = { verdict: "confirm", ...terms };
  const app = team();
  expect(() => app.deploy({ risk: { pay } })).toThrow(words);
  const prompt = await app.ask();
  expect(await app.deploy({ risk: () => pay }).status()).toBe("unavailable");
  expect(app.events.at(-1).cause.message).toContain(words);
  expect(await app.human.pending(bob)).toEqual([prompt]);
});

test("the order of the list does not matter, and another list or quorum voids the call", async () => {
  for (const [change, status] of [
    [{ approvers: ["carol", "dan", "bob"] }, "succeeded"],
    [{ approvers: ["bob", "carol"] }, "stale"],
    [{ quorum: 3 }, "stale"],
  ]) {
    const app = team();
    const prompt = await app.ask();
    for (const by of [bob, carol]) await yes(app, prompt, by);
    expect(await app.deploy({ risk: { pay: { ...group, ...change } } }).status()).toBe(status);
  }
});

test("no yes carries over into an edit", async () => {
  const app = team();
  const { id, digest } = await app.ask();
  await yes(app, { id, digest }, bob);
  const edited = await app.human.edit({ id, digest, by: carol, args: { to: "y" } });
  expect([edited.agreed, await yes(app, edited, carol), await app.status()]).toEqual([
    [],
    { ok: true, status: "endorsed" },
    "confirmation_required",
  ]);
});

test.each([
  [[true, true], "succeeded"],
  [[false, true], "confirmation_required"],
  [[true, false], "confirmation_required"],
])("a grant takes everyone whose yes counted: %j", async (wishes, status) => {
  const app = team({ grant: { label: () => "any payment" } });
  const prompt = await app.ask();
  for (const [seat, by] of [bob, carol].entries()) await yes(app, prompt, by, { grant: wishes[seat] });
  expect(await app.status(call({ key: "c2" }))).toBe(status);
});
