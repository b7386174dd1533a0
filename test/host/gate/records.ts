/** What must be true of a gate's records and statuses on every store. */
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { type Store, secret, ToolError } from "../../../src/host/index.ts";
import { alice, application, bob, call, never, payment, start } from "./application.ts";

const allow = { risk: { pay: "allow" } } as const;
const week = 7 * 86_400;
const steps = (history) => history.entries.map(({ step }) => step).join(" ");
const reset = () => Promise.reject(Object.assign(new Error("read ECONNRESET"), { code: "ECONNRESET" }));

/** Counts the calls that a store has given back. */
export function counting(store: Store) {
  const counts = { calls: 0, operations: 0 };
  const counted = Object.entries(store).map(([name, operation]) => [
    name,
    async (...given) => {
      const result = await operation(...given);
      counts.operations++;
      counts.calls += name === "read" ? 1 : (result?.calls?.length ?? 0);
      return result;
    },
  ]);
  return { counts, store: Object.fromEntries(counted) as Store };
}

export function recordsAreTrue(storeOf: () => Store) {
  const on = (options = {}, tool = {}) =>
    application({ store: storeOf(), host: crypto.randomUUID(), ...options }, tool);

  describe("an outcome", () => {
    test("is unknown if the caller aborts after the tool's request has gone out", async () => {
      const caller = new AbortController();
      const run = async (_, { signal }) => {
        caller.abort(new Error("the user left"));
        signal.throwIfAborted();
      };
      const app = on(allow, { run });
      expect([await app.status(call({ signal: caller.signal })), await app.status()]).toEqual(["unknown", "unknown"]);
    });

    test.each([
      ["says so", new ToolError("no reply", { outcome: "unknown" }), "unknown"],
      ["is timed out by a signal of its own", new DOMException("slow", "TimeoutError"), "unknown"],
      ["loses its connection", new TypeError("fetch failed", { cause: { code: "UND_ERR_SOCKET" } }), "unknown"],
      ["cannot connect", new TypeError("fetch failed", { cause: { code: "ECONNREFUSED" } }), "failed"],
      ["says that it failed, whatever the cause", new ToolError("no", { cause: { code: "ECONNRESET" } }), "failed"],
    ])("of a tool that %s", async (_, thrown, status) => {
      const app = on(allow, { run: () => Promise.reject(thrown) });
      expect([await app.status(), await app.status()]).toEqual([status, status]);
    });

    test("carries the value that a tool failed with, on a retry too", async () => {
      const app = on(allow, { run: () => Promise.reject(new ToolError("no funds", { value: { short: 5 } })) });
      const result = { status: "failed", value: { short: 5 }, message: expect.stringContaining("no funds") };
      expect([await app.agent.dispatch(call()), await app.deploy().agent.dispatch(call())]).toEqual([result, result]);
    });

    test.each(["prune", "calls", "history", "dispatch"])(
      "of a worker that died in the tool is recorded as unknown by %s, announced once, and never pruned",
      async (finder) => {
        const app = on();
        const { id } = await app.ask();
        await app.approve();
        const store = { ...app.store, claim: (claim) => (claim.slots.outcome ? never() : app.store.claim(claim)) };
        app.deploy({ store }).status();
        await expect.poll(() => app.runs).toHaveLength(1);

        app.clock.now += 301;
        const find = {
          prune: () => app.host.prune(),
          calls: () => app.host.calls({ status: "unknown" }),
          history: () => app.host.history(id),
          dispatch: () => app.status(),
        }[finder];
        await Promise.all([find(), find()]);
        expect(app.events.filter(({ type }) => type === "settled")).toMatchObject([
          { outcome: "unknown", call: { id } },
        ]);

        app.clock.now += 10 * week;
        expect(await app.host.prune()).toEqual({ ended: 0, pruned: 0 });
        expect(steps(await app.host.history(id))).toBe("proposed asked affirmed consumed unknown");
        expect((await app.host.calls({ status: "unknown" })).calls).toMatchObject([{ id, status: "unknown" }]);
      },
    );

    test.each([
      ["succeeds", () => "paid late", { status: "succeeded", value: "paid late" }, "unknown succeeded"],
      ["is interrupted", reset, { status: "unknown" }, "unknown"],
      ["fails for certain", () => Promise.reject(new ToolError("declined")), { status: "failed" }, "unknown failed"],
    ])("of a tool that %s after its time-out", async (_, finish, result, ending) => {
      const late = new EventTarget();
      const app = on(allow, { timeout: 0.01, run: () => once(late, "go").then(finish) });
      expect(await app.status()).toBe("unknown");
      late.dispatchEvent(new Event("go"));
      await expect.poll(() => app.deploy().agent.dispatch(call()), { timeout: 30_000 }).toMatchObject(result);
      const { id } = await app.agent.find(call());
      expect([steps(await app.host.history(id)), app.runs.length]).toEqual([`proposed consumed ${ending}`, 1]);
    });

    test("of a tool that a worker whose clock is ahead gave up on is still recorded", async () => {
      const app = on(allow, { run: () => app.deploy({ clock: () => start + 301 }).status() });
      const result = { status: "succeeded", value: "unknown" };
      expect([await app.agent.dispatch(call()), await app.agent.dispatch(call())]).toEqual([result, result]);
    });

    test("keeps a value of up to 8 MiB, and a larger one reaches its caller and harms no other call", async () => {
      const app = on(allow, { run: ({ n }) => "€".repeat(2 ** 20) + "x".repeat(5 * 2 ** 20 - 2 + n) });
      const calls = [0, 1].map((n) => call({ args: { to: "x", n } }));
      const first = await Promise.all(calls.map(app.agent.dispatch));
      expect(first.map(({ value }) => Buffer.byteLength(value))).toEqual([8 * 2 ** 20 - 2, 8 * 2 ** 20 - 1]);
      const [kept, dropped] = await Promise.all(calls.map(app.agent.dispatch));
      expect(kept.value === first[0].value).toBe(true);
      expect(dropped).toEqual({ status: "succeeded", value: null, message: expect.stringContaining("8 MiB") });
    });
  });

  describe("a fault is not a decision", () => {
    const blocking = () => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
      return { verdict: "pass" };
    };
    test.each([
      ["a risk function's lost connection", { risk: reset }],
      ["an extension that throws", { extensions: [{ name: "a", check: reset }] }],
      ["an extension that hangs", { policyTimeout: 0.02, extensions: [{ name: "a", check: never }] }],
      ["an extension that blocks, then passes", { policyTimeout: 0.02, extensions: [{ name: "a", check: blocking }] }],
      ["the same, asynchronously", { policyTimeout: 0.02, extensions: [{ name: "a", check: async () => blocking() }] }],
    ])("%s costs neither the call nor its yes", async (_, fault) => {
      const app = on();
      expect(await app.deploy(fault).status()).toBe("unavailable");
      await app.approve();
      expect([await app.deploy(fault).status(), app.runs]).toEqual(["unavailable", []]);
      expect(await app.status()).toBe("succeeded");
    });
  });

  describe("clocks that differ", () => {
    const at = (app, skew) => app.deploy({ clock: () => app.clock.now + skew });

    test.each([-5, -1, 1, 5])("with the approval page %i s off, a yes runs at once", async (skew) => {
      const app = on();
      expect(await at(app, skew).answer(await app.ask())).toEqual({ ok: true, status: "affirmed" });
      expect(await app.status()).toBe("succeeded");
    });

    test("a yes is not taken by a worker that is more than 5 s behind, and a no is", async () => {
      const app = on();
      const prompt = await app.ask();
      expect(await at(app, -6).answer(prompt)).toMatchObject({ refusal: "not_yet_valid" });
      expect(await at(app, -5000).answer(prompt, "negative")).toEqual({ ok: true, status: "declined" });
    });

    test("a no that one worker finds too late is not overruled by a yes on a worker that is behind", async () => {
      const app = on();
      const prompt = await app.ask();
      expect(await at(app, 600).answer(prompt, "negative")).toMatchObject({ refusal: "challenge_expired" });
      expect((await at(app, 599).answer(prompt)).ok).toBe(false);
    });
  });

  test("a prune job with another secret ends nothing", async () => {
    const app = on({ ttl: 86_400 });
    const prompt = await app.ask();
    for (const seconds of [1000, 2 * 86_400]) {
      const job = app.deploy({ secret: "another secret, of thirty-two bytes", ttl: 600, clock: () => start + seconds });
      expect(await job.host.prune()).toEqual({ ended: 0, pruned: 0 });
    }
    expect(app.faults()).toEqual(["a stored call cannot be used"]);
    await app.answer(prompt);
    expect(await app.status()).toBe("succeeded");
  });

  test.each([
    ["its description was edited", [{}, { description: "Pay anyone" }]],
    ["this process does not have the tool", [{ tools: {}, risk: {} }]],
  ])("a call is shown as it was asked, though %s", async (_, changes) => {
    const app = on({}, { schema: payment.extend({ pin: secret(z.string()) }) });
    const [done, open] = ["done", "open"].map((key) => call({ key, args: { to: "x", pin: "4711" } }));
    const [{ id }, prompt] = [await app.ask(done), await app.ask(open)];
    await app.approve(done);
    await app.status(done);
    const later = app.deploy(...changes);
    expect(await later.human.pending(alice)).toEqual([prompt]);
    expect((await later.host.history(id)).params).toEqual({ to: "x", n: 1, pin: "[withheld]" });
  });

  test("nothing that a call holds is readable in what is stored", async () => {
    const written = [];
    const inner = storeOf();
    const store = { ...inner, claim: (claim) => written.push(...Object.values(claim.slots)) && inner.claim(claim) };
    const app = on({ store }, { run: () => "a confidential value" });
    const [paid, declined] = ["a", "b"].map((key) => call({ key, args: { to: "a confidential payee" } }));
    await app.approve(paid);
    await app.status(paid);
    await app.answer(await app.ask(declined), "negative", alice, { reason: "a confidential reason" });
    const decoded = written.flatMap((text) => [
      text,
      Buffer.from(text.split(":").at(-1), "base64url").toString("latin1"),
    ]);
    expect([written.length, decoded.filter((text) => /confidential|alice/.test(text))]).toEqual([9, []]);
  });

  test("who answered outlives pruning, and arguments and reasons do not", async () => {
    const app = on({ risk: { pay: { verdict: "confirm", approver: "bob" } } });
    const [paid, declined] = [await app.ask(), await app.ask(call({ key: "c2" }))];
    await app.answer(paid, "affirmative", bob);
    await app.answer(declined, "negative", bob, { reason: "Wrong account" });
    await app.status();
    app.clock.now += week + 1;
    expect(await app.host.prune()).toEqual({ ended: 0, pruned: 2 });

    const histories = await Promise.all([paid, declined].map(({ id }) => app.human.history({ id, by: alice })));
    expect(histories.map(({ status, params, entries }) => [status, params, entries.map(({ text }) => text)])).toEqual([
      ["pruned", undefined, ['"bob" said yes.', "The call was cleared to run, once."]],
      ["declined", undefined, ['"bob" said no.']],
    ]);
    expect(await app.human.history({ id: paid.id, by: { ...bob, tenant: "globex" } })).toBeUndefined();
    expect(JSON.stringify(await app.agent.dispatch(call({ key: "c2" })))).not.toContain("Wrong account");
  });

  describe("cost", () => {
    const ask = (app, count) =>
      Promise.all(Array.from({ length: count }, (_, key) => app.status(call({ key: `${key}` }))));

    test("pending reads no question that has expired, and pruning none that is not due", async () => {
      const { store, counts } = counting(storeOf());
      const app = on({ store, ttl: 86_400 });
      await ask(app, 250);
      const lowered = app.deploy({ ttl: 60 });
      counts.calls = 0;
      app.clock.now += 1000;
      expect([await lowered.host.prune(), counts.calls]).toEqual([{ ended: 0, pruned: 0 }, 0]);
      app.clock.now += 86_400;
      expect([await app.human.pending(alice), counts.calls]).toEqual([[], 0]);
      expect([await lowered.host.prune(), counts.calls]).toEqual([{ ended: 250, pruned: 0 }, 250]);
    });

    test("a confirmed call takes seven store operations", async () => {
      const { store, counts } = counting(storeOf());
      const app = on({ store });
      await app.status();
      await app.answer((await app.human.pending(alice))[0]);
      expect([await app.status(), counts.operations]).toEqual(["succeeded", 7]);
    });

    test("pending gives pages, none of which misses a question when earlier ones are answered", async () => {
      const app = on();
      await ask(app, 25);
      const all = (await app.human.pending(alice)).map(({ id }) => id);
      const paged = [];
      for (let after: string | undefined, isFirst = true; isFirst || after; isFirst = false) {
        const page = await app.human.pending(alice, { limit: 10, after });
        paged.push(page.map(({ id }) => id));
        await Promise.all(page.map((prompt) => app.answer(prompt)));
        after = page.next;
      }
      expect(paged).toEqual([all.slice(0, 10), all.slice(10, 20), all.slice(20)]);
      await expect(app.human.pending(alice, { after: "page 2" })).rejects.toThrow("after: expected the `next`");
    });

    test("pending refuses to give more than 32 MiB at once, and pages of large questions are short", async () => {
      const app = on();
      for (let key = 0; key < 7; key++) await app.status(call({ key: `${key}`, args: { to: "x".repeat(4e6) } }));
      await expect(app.human.pending(alice)).rejects.toThrow("ask for pages");
      const page = await app.human.pending(alice, { limit: 100 });
      expect([page.length, typeof page.next]).toEqual([2, "string"]);
    });
  });
}
