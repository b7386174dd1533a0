import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { startWorker, ToolError } from "../../../src/host/index.ts";
import { alice, application, bob, call, payment } from "../gate/application.ts";

describe("resume", () => {
  test("runs the stored arguments in any process, without parsing them again", async () => {
    const schema = payment.extend({ n: z.number().transform((n) => n * 100) });
    const app = application({}, { schema, run: (_, { context }) => context });
    const prompt = await app.ask();
    expect((await app.deploy().host.resume(prompt.id)).status).toBe("confirmation_required");
    await app.answer(prompt);
    const result = { status: "succeeded", value: "given now" };
    expect([
      await app.deploy().host.resume(prompt.id, { context: "given now" }),
      await app.agent.dispatch(call()),
    ]).toEqual([result, result]);
    expect(app.runs).toEqual([{ to: "x", n: 500 }]);
  });

  test("in a process that lacks the tool leaves the yes, and with a made-up id runs nothing", async () => {
    const app = application();
    const { id } = await app.ask();
    await app.approve();
    expect((await app.deploy({ tools: {}, risk: {} }).host.resume(id)).status).toBe("unavailable");
    for (const madeUp of ["", `${id.slice(0, 8)}${"0".repeat(64)}`]) {
      expect(await app.host.resume(madeUp)).toMatchObject({ status: "refused", refusal: "unknown_call" });
    }
    expect((await app.host.resume(id)).status).toBe("succeeded");
  });
});

describe("a background worker", () => {
  const started = (app, options = {}) => {
    const results = [];
    const worker = startWorker(app, {
      interval: 0.01,
      onResult: ({ key }, { status }) => results.push(`${key} ${status}`),
      ...options,
    });
    onTestFinished(worker.stop);
    return { worker, results };
  };

  test("runs what was left to it with no event, and nothing whose caller checked, cancelled or stayed", async () => {
    const caller = new AbortController();
    const preview = ({ to }) => {
      if (to === "cancelled") caller.abort();
      return "Pay";
    };
    const app = application({ onEvent() {} }, { preview });
    const sent = (key, more = {}) => call({ key, args: { to: key }, background: true, ...more });
    await app.agent.check(sent("checked"));
    await expect(app.status(sent("cancelled", { signal: caller.signal }))).rejects.toThrow();
    await app.status(sent("stayed", { background: false }));
    await app.status(sent("left"));
    const { id, digest } = await app.ask(sent("edited"));
    await app.human.edit({ id, digest, by: alice, args: { to: "the edit" } });
    for (const prompt of await app.human.pending(alice)) await app.answer(prompt);

    const workers = [started(app.deploy()), started(app.deploy())];
    await expect.poll(() => app.runs.length, { timeout: 30_000 }).toBe(2);
    await Promise.all(workers.map(({ worker }) => worker.stop()));
    expect(app.runs.map(({ to }) => to).sort()).toEqual(["left", "the edit"]);
    expect((await app.host.calls({ status: "ready" })).calls.map(({ key }) => key).sort()).toEqual([
      "cancelled",
      "checked",
      "stayed",
    ]);
  });

  test("asks about an edit whose process died before it was proposed, and then runs it", async () => {
    const app = application();
    const claim = (given) => (given.slots.proposal ? Promise.reject(new Error("died")) : app.store.claim(given));
    const dying = app.deploy({ store: { ...app.store, claim } });
    async function strand(key) {
      const { id, digest } = await app.ask(call({ key, background: true }));
      await expect(dying.human.edit({ id, digest, by: alice, args: { to: key } })).rejects.toThrow("died");
    }
    const asked = async () => (await app.human.pending(alice)).length;

    await strand("before the worker started");
    app.clock.now += 86_400;
    const { results } = started(app.deploy());
    await expect.poll(asked, { timeout: 30_000 }).toBe(1);
    await strand("while it was running");
    await expect.poll(asked, { timeout: 30_000 }).toBe(2);
    expect(results).toEqual([]);

    for (const prompt of await app.human.pending(alice)) await app.answer(prompt);
    await expect.poll(() => results.length, { timeout: 30_000 }).toBe(2);
    expect(app.runs.map(({ to }) => to).sort()).toEqual(["before the worker started", "while it was running"]);
  });

  test("is woken at once, keeps to its concurrency, and goes on after a failure", async () => {
    let [running, most, isDown] = [0, 0, true];
    const run = async () => {
      most = Math.max(most, ++running);
      await new Promise((resolve) => setTimeout(resolve, 5));
      running--;
    };
    const app = application({}, { run });
    for (let key = 0; key < 6; key++) await app.approve(call({ key: `${key}`, background: true }));
    const errors = [];
    const list = (...given) => (isDown ? Promise.reject(new Error("down")) : app.store.list(...given));
    const options = { interval: 1000, concurrency: 2, onError: ({ message }) => errors.push(message) };
    const { worker, results } = started(app.deploy({ store: { ...app.store, list } }), options);
    await expect.poll(() => errors).toEqual(["down"]);
    isDown = false;
    worker.wake();
    await expect.poll(() => results.length, { timeout: 30_000 }).toBe(6);
    expect(most).toBe(2);
  });
});

test("calls are listed by status and tenant, in pages", async () => {
  const app = application({ risk: { pay: "confirm", refund: "allow" } });
  const stranger = { ...alice, tenant: "globex" };
  for (const principal of [alice, stranger]) {
    for (const key of "abc") await app.status(call({ principal, key }));
    for (const key of "de") await app.status(call({ principal, key, tool: "refund" }));
  }
  await app.approve(call({ key: "a" }));
  async function pages(filter) {
    const all = [];
    for (let after: string | undefined, isFirst = true; isFirst || after; isFirst = false) {
      const { calls, next } = await app.host.calls({ ...filter, after });
      if (calls.length > 0) all.push(calls.map(({ key, status }) => `${key} ${status.slice(0, 5)}`).join());
      after = next;
    }
    return all;
  }
  expect(await pages({ status: "succeeded", limit: 3 })).toEqual(["d succe,e succe,d succe", "e succe"]);
  expect(await pages({ tenant: "acme", limit: 2 })).toEqual(["b confi,c confi", "a ready,d succe", "e succe"]);
  expect(await pages({ status: "ready", tenant: "globex" })).toEqual([]);
  expect(await pages({ status: "succeeded", from: app.clock.now })).toHaveLength(1);
  expect(await pages({ status: "succeeded", from: app.clock.now + 1 })).toEqual([]);
  const { next } = await app.host.calls({ tenant: "acme", limit: 1 });
  await expect(app.host.calls({ tenant: "globex", after: next })).rejects.toThrow("same list");
  await expect(app.host.calls({ status: "done" })).rejects.toThrow("calls.status");
});

test("an unknown outcome is resolved once, with who and why, and never runs again", async () => {
  const app = application({}, { run: () => Promise.reject(new ToolError("no reply", { outcome: "unknown" })) });
  const { id } = await app.ask();
  const resolve = (outcome = "failed") => app.host.resolve(id, { outcome, by: bob, note: "Not on the statement" });
  expect(await resolve()).toMatchObject({ refusal: "wrong_state" });
  await app.approve();
  await app.status();
  expect([await resolve(), await resolve()]).toEqual(Array(2).fill({ ok: true, status: "failed" }));
  expect(await resolve("succeeded")).toMatchObject({ refusal: "too_late" });
  await expect(app.host.resolve(id, { outcome: "failed", by: "bob" })).rejects.toThrow("resolve.note");

  expect([await app.status(), app.runs.length]).toEqual(["failed", 1]);
  expect((await app.host.history(id)).entries.at(-1).text).toBe(
    '"bob" found that the tool failed: "Not on the statement"',
  );
  expect((await app.host.calls({ status: "unknown" })).calls).toEqual([]);
  app.clock.now += 1;
  expect(await app.host.prune({ olderThan: 0 })).toEqual({ ended: 0, pruned: 1 });
});
