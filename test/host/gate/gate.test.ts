import { describe, expect, test } from "vitest";
import { z } from "zod";
import { createGate } from "../../../src/host/index.ts";
import { memoryStore } from "../../../src/stores/memory.ts";
import { alice, application, bob, call, payment, secret, start } from "./application.ts";

describe("start-up", () => {
  const tools = { pay: { description: "Pay", schema: payment, run() {} } };
  test.each([
    [{ secret: undefined }, /^createGate.secret: expected a secret of at least 32 bytes.*got undefined$/],
    [{ secret: ["a".repeat(32), undefined] }, "got undefined"],
    [{ secret: [secret, "short"] }, "at least 32 bytes, got 5"],
    [{ secret: [] }, "createGate.secret"],
    [{ host: "" }, "createGate.host"],
    [{ store: undefined }, "expected a store"],
    [{ risk: undefined }, "createGate.risk"],
    [{ risk: { pay: "ask" } }, "createGate.risk"],
    [{ risk: { pya: "allow" } }, "createGate.risk.pya: there is no tool"],
    [{ ttl: 0.5 }, "createGate.ttl"],
    [{ timeout: Infinity }, "createGate.timeout"],
    [{ tll: 5 }, '"tll"'],
    [{ tools: { pay: { ...tools.pay, schema: 5 } } }, "tools.pay.schema: expected a Standard Schema"],
    [{ tools: { pay: { ...tools.pay, resourceVerison() {} } } }, '"resourceVerison"'],
  ])("%j is an error", (change, message) => {
    const options = { host: "h", secret, store: memoryStore(), tools, risk: {}, ...change };
    expect(() => createGate(options as never)).toThrow(message);
  });
});

test("check goes as far as dispatch, and never runs", async () => {
  const app = application({ risk: { pay: "confirm", refund: "allow" } });
  const check = async (sent = call()) => (await app.agent.check(sent)).status;
  expect([await check(), await check(call({ tool: "refund" }))]).toEqual(["confirmation_required", "ready"]);
  await app.approve();
  expect([await check(), await check(), app.runs.length]).toEqual(["ready", "ready", 0]);
  expect([await app.status(), await check()]).toEqual(["succeeded", "succeeded"]);
});

test("looking for a prompt proposes nothing", async () => {
  const app = application();
  expect(await app.human.prompt(call())).toBeUndefined();
  expect(app.events).toEqual([]);
});

test.each(["missing", "constructor", "__proto__", "\ud800", 5])("%j is an unknown tool", async (tool) => {
  expect(await application().agent.dispatch(call({ tool: tool as string }))).toMatchObject({ refusal: "unknown_tool" });
});

test("the schema parses once, and no later change to what was sent, shown or rated reaches the tool", async () => {
  let parses = 0;
  const schema = z.object({ list: z.array(z.number()).transform((list) => [...list, ++parses]) });
  const app = application(
    { risk: ({ args }) => (Reflect.set(args.list, 0, 666) ? "deny" : "confirm") },
    { schema, run: ({ list }) => list.reverse() },
  );
  const args = { list: [7] };
  const asking = app.agent.dispatch(call({ args }));
  args.list.push(666);
  expect(Object.isFrozen((await asking).params.list)).toBe(true);
  await app.approve(call({ args: { list: [7] } }));
  expect(await app.deploy().agent.dispatch(call({ args: { list: [7] } }))).toEqual({
    status: "succeeded",
    value: [1, 7],
  });
});

test("the context reaches the risk function and the tool, and is not stored", async () => {
  const app = application(
    { risk: ({ context }) => (context ? "confirm" : "deny") },
    { run: (_, { context, id }) => [context, id] },
  );
  const prompt = await app.ask(call({ context: "first" }));
  await app.answer(prompt);
  expect(await app.agent.dispatch(call({ context: "second" }))).toMatchObject({ value: ["second", prompt.id] });
});

describe("a supervisor", () => {
  const risk = { pay: { verdict: "confirm", approver: "bob" } } as const;

  test("is the only one who is asked, and who can answer", async () => {
    const app = application({ risk });
    const prompt = await app.ask();
    expect([await app.human.pending(alice), await app.human.pending(bob)]).toEqual([[], [prompt]]);
    expect(await app.answer(prompt)).toMatchObject({ refusal: "subject_mismatch" });
    await app.answer(prompt, "affirmative", bob);
    expect(await app.answer(prompt, "negative")).toMatchObject({ refusal: "subject_mismatch" });
    expect(await app.status()).toBe("succeeded");
  });

  test("who is named after the caller's own yes voids it", async () => {
    const app = application();
    await app.approve();
    expect(await app.deploy({ risk }).status()).toBe("stale");
  });
});

describe("a no", () => {
  test.each(["negative", "dismissed"])("%s after a yes ends the call, even past the deadline", async (response) => {
    const app = application();
    const prompt = await app.ask();
    await app.answer(prompt);
    app.clock.now += 700;
    expect(await app.answer(prompt, response)).toEqual({ ok: true, status: "withdrawn" });
    expect(await app.answer(prompt)).toMatchObject({ refusal: "too_late" });
    expect(await app.status()).toBe("withdrawn");
  });

  test("is final, and can be repeated", async () => {
    const app = application();
    const prompt = await app.ask();
    await app.answer(prompt, "negative");
    expect(await app.answer(prompt, "negative")).toEqual({ ok: true, status: "declined" });
    expect(await app.answer(prompt)).toMatchObject({ refusal: "too_late" });
    expect(await app.status()).toBe("declined");
  });

  test("is too late once the call has run", async () => {
    const app = application();
    const prompt = await app.ask();
    await app.answer(prompt);
    await app.status();
    expect(await app.answer(prompt, "negative")).toMatchObject({ refusal: "too_late" });
    expect(await app.human.withdraw({ id: prompt.id, by: alice })).toMatchObject({ refusal: "too_late" });
    expect(await app.answer(prompt)).toEqual({ ok: true, status: "affirmed" });
  });

  test("by withdrawal is open to the parties and the Host alone", async () => {
    const app = application();
    const [{ id }, other] = [await app.ask(), await app.ask(call({ key: "c2" }))];
    expect(await app.human.withdraw({ id, by: bob })).toMatchObject({ refusal: "not_a_party" });
    await expect(app.human.withdraw({ id, by: "host" as never })).rejects.toThrow(TypeError);
    const results = [
      await app.human.withdraw({ id, by: alice }),
      await app.human.withdraw({ id, by: alice }),
      await app.host.withdraw(other.id),
    ];
    expect(results).toEqual(results.map(() => ({ ok: true, status: "withdrawn" })));
    expect(await app.human.withdraw({ id, by: bob })).toMatchObject({ refusal: "not_a_party" });
    expect(await app.human.pending(alice)).toEqual([]);
  });
});

describe("time", () => {
  test.each([
    [599, 899, "succeeded"],
    [599, 900, "expired"],
    [600, 600, "expired"],
  ])("a yes at %i s, dispatched at %i s: %s", async (answeredAt, dispatchedAt, status) => {
    const app = application();
    const prompt = await app.ask();
    app.clock.now = start + answeredAt;
    expect((await app.human.pending(alice)).length).toBe(answeredAt < 600 ? 1 : 0);
    expect((await app.answer(prompt)).ok).toBe(answeredAt < 600);
    app.clock.now = start + dispatchedAt;
    expect(await app.status()).toBe(status);
  });

  test("a clock that steps back reopens nothing", async () => {
    const app = application();
    const prompt = await app.ask();
    app.clock.now += 600;
    await app.status();
    app.clock.now = start;
    expect(await app.answer(prompt)).toMatchObject({ refusal: "challenge_expired" });
    expect(await app.status()).toBe("expired");
  });

  test("a worker whose clock is behind the yes waits, and loses nothing", async () => {
    const app = application();
    const prompt = await app.ask();
    app.clock.now += 10;
    await app.answer(prompt);
    expect(await app.deploy({ clock: () => start }).status()).toBe("unavailable");
    expect(await app.status()).toBe("succeeded");
  });

  test("a yes that runs out while policy is being read is not used", async () => {
    const app = application();
    await app.approve();
    const slow = async () => {
      app.clock.now += 900;
      return "confirm" as const;
    };
    expect(await app.deploy({ risk: slow }).status()).toBe("expired");
  });

  test.each([Number.NaN, Infinity, undefined, "5", 1_700_000_000_000])(
    "a clock that reads %s stops everything",
    async (reading) => {
      const app = application({ risk: { pay: "allow" }, clock: () => reading as number });
      await expect(app.status()).rejects.toThrow("expected epoch seconds");
      expect(app.runs).toEqual([]);
    },
  );
});

describe("a deploy", () => {
  test.each([
    ["description", { description: "Pay anyone" }],
    ["version", { version: 2 }],
    ["resources", { resources: () => ["everything"] }],
    ["capabilities", { capabilities: [{ kind: "WRITE", resource_type: "bank", ifc_label: "SECRET", risk: "High" }] }],
    ["field called default", { schema: payment.extend({ default: z.string().optional() }) }],
  ])("that changes the tool's %s voids its yes", async (_, change) => {
    const app = application();
    await app.approve();
    expect(await app.deploy({}, change).status()).toBe("stale");
  });

  test("that changes anything else does not", async () => {
    const app = application();
    await app.approve();
    const next = app.deploy(
      { risk: { pay: () => "confirm", refund: "deny" }, ttl: 5 },
      { schema: payment.extend({ n: z.number().default(2) }) },
    );
    expect(await next.status()).toBe("succeeded");
  });

  test("that relaxes policy does not let an open question run", async () => {
    const app = application();
    await app.ask();
    expect(await app.deploy({ risk: { pay: "allow" } }).status()).toBe("stale");
  });
});

describe("rotation", () => {
  const newer = "a newer secret, of thirty-two bytes";

  test("keeps open calls working, under the same id and digest", async () => {
    const app = application();
    const prompt = await app.ask();
    const rotated = app.deploy({ secret: [newer, secret] });
    expect(await rotated.human.pending(alice)).toEqual([prompt]);
    await rotated.answer(prompt);
    expect(await rotated.status()).toBe("succeeded");
    await rotated.approve(call({ key: "c2" }));
    expect(await app.deploy({ secret: newer }).status(call({ key: "c2" }))).toBe("succeeded");
  });

  test("never lets a call of a dropped secret run, or run again", async () => {
    const app = application();
    await app.approve();
    await app.status();
    await app.ask(call({ key: "c2" }));
    const next = app.deploy({ secret: newer });
    await expect(next.status()).rejects.toThrow("a secret that this Host does not have");
    expect(await next.human.pending(alice)).toEqual([]);
    app.clock.now += 900;
    expect(await next.host.prune()).toEqual({ ended: 0, pruned: 0 });
    await expect(next.status(call({ key: "c2" }))).rejects.toMatchObject({ failure: "damaged" });
    expect(app.runs).toHaveLength(1);
  });
});

test("each event comes once, and the history tells the same story to the parties alone", async () => {
  const app = application();
  const prompt = await app.ask();
  await app.status();
  app.clock.now += 30;
  await app.answer(prompt, "affirmative", bob);
  await Promise.all([app.answer(prompt), app.answer(prompt)]);
  await Promise.all([app.status(), app.status()]);
  expect(app.events.map(({ type, call }) => [type, call?.id])).toEqual(
    ["asked", "refused", "answered", "consumed", "settled"].map((type) => [type, prompt.id]),
  );

  const history = await app.human.history({ id: prompt.id, by: alice });
  expect(history).toMatchObject({ id: prompt.id, key: "c1", params: { to: "x", n: 5 } });
  expect(history?.entries.map(({ at, text }) => `${at - start} ${text}`)).toEqual([
    '0 The agent of "alice" proposed "pay". It needs confirmation.',
    '0 "alice" was given 10 minutes to answer.',
    '30 "alice" said yes.',
    "30 The call was cleared to run, once.",
    "30 The tool succeeded.",
  ]);
  expect(await app.host.history(prompt.id)).toEqual(history);
  expect(await app.human.history({ id: prompt.id, by: bob })).toBeUndefined();
});

describe("pruning", () => {
  test("ends what was abandoned, drops what is over, and reopens nothing", async () => {
    const app = application({ risk: { pay: "confirm", refund: "allow" } });
    const calls = [call(), call({ key: "unanswered" }), call({ key: "unused" }), call({ tool: "refund" })];
    await Promise.all(calls.map(app.agent.check));
    await app.approve(calls[0]);
    await app.approve(calls[2]);
    await app.status();
    for (const [seconds, ended] of [
      [599, 0],
      [600, 1],
      [899, 0],
      [900, 2],
    ]) {
      app.clock.now = start + seconds;
      expect(await app.host.prune()).toEqual({ ended, pruned: 0 });
    }
    app.clock.now += 61;
    expect(await app.host.prune({ olderThan: 60 })).toEqual({ ended: 0, pruned: 4 });
    app.clock.now = start;
    expect(await Promise.all(calls.map(app.status))).toEqual(["pruned", "expired", "expired", "withdrawn"]);
    expect(app.runs).toHaveLength(1);
  });

  test("leaves the questions of a worker with a longer ttl, and gets past them", async () => {
    const app = application();
    const patient = app.deploy({ ttl: 86_400 });
    for (let key = 0; key < 330; key++) await (key % 3 ? app : patient).status(call({ key: `${key}` }));
    app.clock.now += 900;
    expect(await app.host.prune()).toEqual({ ended: 220, pruned: 0 });
    expect(await app.human.pending(alice)).toHaveLength(110);
  });
});

describe("limits", () => {
  test("a flood opens exactly 1,000 questions, and harms nobody else", async () => {
    const app = application({ risk: { pay: "confirm", refund: "allow" } });
    const flood = Array.from({ length: 1200 }, (_, key) =>
      call({ key: `${key}`, principal: { ...alice, session: `s${key}` } }),
    );
    const results = await Promise.all(flood.map(app.agent.dispatch));
    expect(results.filter(({ status }) => status === "confirmation_required")).toHaveLength(1000);
    expect(results.at(-1)).toMatchObject({ refusal: "too_many_challenges", message: expect.stringContaining("1,000") });
    expect(await app.status(flood[0])).toBe("confirmation_required");
    expect(await app.status(call({ tool: "refund" }))).toBe("succeeded");
    expect(await app.status(call({ principal: bob }))).toBe("confirmation_required");
    app.clock.now += 600;
    expect(await app.status(flood.at(-1))).toBe("confirmation_required");
  });

  test("several workers that count at the same moment do not pass the limit either", async () => {
    const app = application();
    for (let key = 0; key < 999; key++) await app.status(call({ key: `${key}` }));
    const statuses = await Promise.all(["a", "b", "c"].map((key) => app.deploy().status(call({ key }))));
    expect(statuses.sort()).toEqual(["confirmation_required", "refused", "refused"]);
    expect(await app.human.pending(alice)).toHaveLength(1000);
  });

  const nested = (depth: number) => `{"to":"x","more":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;
  const sized = (bytes: number) => `{"n":1,"to":"${"x".repeat(bytes - 15)}"}`;
  test.each([
    ["too_deep", nested(100), nested(101)],
    ["too_large", sized(4 * 2 ** 20), sized(4 * 2 ** 20 + 1)],
  ])("%s begins just past its limit", async (refusal, within, past) => {
    const app = application();
    expect(await app.agent.dispatch(call({ args: past }))).toMatchObject({ refusal });
    await app.approve(call({ args: within }));
    expect(await app.deploy().status(call({ args: within }))).toBe("succeeded");
  });
});
