/** The application's own code, and its store, going wrong. */
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { memoryStore } from "../../../src/stores/memory.ts";
import { alice, application, call, flip, never } from "./application.ts";
import { timesOutIfItHangs, withoutRealTimers } from "./timers.ts";

const throws = () => {
  throw new Error("boom");
};
const throwsTheUnprintable = () => Promise.reject(Object.create(null));
const allow = { risk: { pay: "allow" } } as const;
const trap = new Proxy([], { get: (_, key) => (key === "then" ? undefined : throws()) });
const circular: unknown[] = [];
circular.push(circular);

describe("a risk function", () => {
  const nonsense = [
    null,
    true,
    "Allow",
    ["allow"],
    { verdict: "allow" },
    { verdict: "confirm", approver: "" },
    { verdict: "confirm", approver: undefined, ttl: 5 },
  ];
  test.each([throws, throwsTheUnprintable, never, ...nonsense.map((value) => () => value)])(
    "that misbehaves runs nothing, and decides nothing (%#)",
    async (risk) => {
      withoutRealTimers();
      const app = application({ risk: risk as never });
      expect([await timesOutIfItHangs(app.status()), app.runs]).toEqual(["unavailable", []]);
      expect(app.faults()).toEqual([expect.stringContaining("pay: the risk function")]);
      expect(await app.deploy(allow).status()).toBe("succeeded");
    },
  );

  test.each([throws, never, () => null])(
    "that fails after the yes runs nothing, and does not cost the yes (%#)",
    async (risk) => {
      withoutRealTimers();
      const app = application();
      await app.approve();
      expect([await timesOutIfItHangs(app.deploy({ risk }).status()), app.runs.length]).toEqual(["unavailable", 0]);
      expect(await app.status()).toBe("succeeded");
    },
  );

  test("that is aborted leaves the call undecided", async () => {
    const caller = new AbortController();
    const risk = ({ signal }) => {
      caller.abort(new Error("gone"));
      signal.throwIfAborted();
    };
    const app = application();
    await expect(app.deploy({ risk: risk as never }).status(call({ signal: caller.signal }))).rejects.toThrow("gone");
    expect(await app.status()).toBe("confirmation_required");
  });
});

describe.each([throws, never, () => undefined, () => ({}), () => [5], () => trap])("misbehaviour %#", (fault) => {
  test.each(["resources", "resourceVersion"])("of %s runs nothing", async (name) => {
    withoutRealTimers();
    const app = application(allow, { [name]: fault });
    expect(await timesOutIfItHangs(app.agent.dispatch(call()))).toEqual({
      status: "unavailable",
      message: expect.stringContaining(name),
    });
  });

  test("of a preview falls back to the description", async () => {
    withoutRealTimers();
    const app = application({}, { preview: fault as never });
    expect(await timesOutIfItHangs(app.agent.dispatch(call()))).toMatchObject({ preview: "Pay someone" });
    expect(app.faults()).toHaveLength(1);
  });
});

describe("a tool", () => {
  test.each([
    [throws, { status: "failed", message: expect.stringContaining("boom") }],
    [throwsTheUnprintable, { status: "failed", message: expect.any(String) }],
    [never, { status: "unknown", message: expect.stringContaining("timed out") }],
    [() => undefined, { status: "succeeded", value: null }],
    [
      () => ({ at: new Date(0), text: "\0\ud800" }),
      { status: "succeeded", value: { at: "1970-01-01T00:00:00.000Z", text: "\0\ud800" } },
    ],
    [() => circular, { status: "succeeded", value: null, message: expect.stringContaining("not JSON") }],
    [() => [new Map([[1, 2]])], { status: "succeeded", value: null, message: expect.stringContaining("not JSON") }],
    [() => Promise.reject({ message: "no funds" }), { status: "failed", message: expect.stringContaining("no funds") }],
    [() => ({ id: 2n ** 64n, n: 1 }), { status: "succeeded", value: { id: "18446744073709551616", n: 1 } }],
  ])("runs once whatever it does, and a retry is told the same (%#)", async (run, result) => {
    const app = application(allow, { run, timeout: 0.01 });
    expect([await app.agent.dispatch(call()), await app.deploy().agent.dispatch(call())]).toEqual([result, result]);
    expect(app.runs).toHaveLength(1);
  });

  test("is `running` to others until its time is up, is not pruned meanwhile, and hears its caller's signal", async () => {
    const caller = new AbortController();
    const app = application(allow, { run: (_, { signal }) => once(signal, "abort").then(() => "stopped") });
    const first = app.agent.dispatch(call({ signal: caller.signal }));
    await expect.poll(() => app.runs).toHaveLength(1);
    app.clock.now += 300;
    expect([await app.status(), await app.host.prune({ olderThan: 0 })]).toEqual(["running", { ended: 0, pruned: 0 }]);
    app.clock.now += 1;
    expect(await app.status()).toBe("unknown");
    caller.abort();
    expect(await first).toEqual({ status: "succeeded", value: "stopped" });
  });

  test("is told when its time is up", async () => {
    let reason: unknown;
    const run = (_, { signal }) => once(signal, "abort").then(() => (reason = signal.reason.name));
    await application({ ...allow, timeout: 0.01 }, { run }).status();
    await expect.poll(() => reason).toBe("TimeoutError");
  });

  test.each([z.any().refine(throws), z.any().refine(() => Promise.resolve(true)), z.any().transform(() => new Map())])(
    "whose schema throws, waits or leaves JSON never runs (%#)",
    async (schema) => {
      const app = application(allow, { schema });
      expect([await app.status(), app.faults()]).toEqual(["refused", ["pay: the schema threw, or did not give JSON"]]);
    },
  );

  test.each([
    [{ schema: z.object({ to: z.string().refine(async () => true) }) }, "expected a synchronous schema"],
    [{ schema: z.object({ to: z.coerce.bigint() }) }, "field to: expected JSON"],
    [{ schema: z.object({ to: z.object({}).meta({ secret: true }) }) }, "expected secret(schema)"],
    [{ schema: z.object({ to: z.enum(["a", "b"]).meta({ secret: true }) }) }, "expected secret(schema)"],
    [{ async *run() {} }, "expected no generator"],
  ])("that could never work safely is an error at start-up (%#)", (tool, message) => {
    const pay = { description: "Pay someone", schema: z.object({}), run() {}, ...tool };
    expect(() => application({ tools: { pay }, ...allow })).toThrow(message);
  });

  test("whose schema leaves a member undefined runs without it", async () => {
    const app = application(allow, { schema: z.any().transform(({ to, memo }) => ({ to, memo })) });
    expect([await app.status(), app.runs]).toStrictEqual(["succeeded", [{ to: "x" }]]);
  });

  test("may be named like a member of every object, and have a plain field named secret", async () => {
    const tool = { description: "Pay", schema: z.object({ secret: z.int() }), run: throws };
    const app = application({ tools: { constructor: tool }, risk: { constructor: () => "allow" } });
    const { message } = await app.agent.dispatch(call({ tool: "constructor", args: { secret: 1 } }));
    expect(message).toContain("boom");
  });
});

describe("a listener", () => {
  test.each([throws, throwsTheUnprintable, never])("that misbehaves changes nothing (%#)", async (onEvent) => {
    const app = application({ onEvent });
    await app.approve();
    expect(await app.status()).toBe("succeeded");
  });

  test("that is missing leaves faults to be process warnings", async () => {
    const warned = new Promise((resolve) =>
      process.on("warning", ({ message }) => message.startsWith("pay") && resolve(message)),
    );
    await application({ onEvent: undefined, risk: throws }).status();
    expect(await warned).toBe("pay: the risk function threw: boom");
  });
});

describe("a store", () => {
  test.each(
    ["proposal", "answer", "end", "outcome"].flatMap((slot) => [
      [slot, "before"],
      [slot, "after"],
    ]),
  )("that fails once on %s, %s the write, neither loses the yes nor causes a second run", async (slot, when) => {
    const store = memoryStore();
    let hasFailed = false;
    const claim: typeof store.claim = async (bid) => {
      if (!(slot in bid.slots) || hasFailed) return store.claim(bid);
      hasFailed = true;
      if (when === "after") await store.claim(bid);
      throw new Error("down");
    };
    const app = application({ store: { ...store, claim } });
    const results: string[] = [];
    for (let attempt = 0; attempt < 4; attempt++) {
      results.push(await app.status().catch(String));
      for (const prompt of await app.human.pending(alice)) await app.answer(prompt).catch(String);
    }
    expect([hasFailed, app.runs.length, results.includes("succeeded")]).toEqual([true, 1, true]);
  });

  test.each(["end", "outcome"] as const)("whose %s was edited or lost is found out", async (slot) => {
    const store = memoryStore();
    const app = application({ ...allow, store });
    await app.status();
    const edited = (edit: (text: string) => string | undefined, part = slot) =>
      app.deploy({
        store: {
          ...store,
          read: (id) =>
            store.read(id).then((row) => ({ ...row, slots: { ...row.slots, [part]: edit(row.slots[part] ?? "") } })),
        },
      });
    await expect(edited((text) => flip(text, 30)).status()).rejects.toThrow(`the stored ${slot} of a call was edited`);
    await expect(edited(() => undefined, "end").status()).rejects.toThrow("is missing");
    expect(app.runs).toHaveLength(1);
  });
});
