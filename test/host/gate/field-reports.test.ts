/** The ways in which real approval gates have failed, each with the right result. */
import { PassThrough } from "node:stream";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { askInTerminal, renderHtml, renderText } from "../../../src/host/index.ts";
import { alice, application, bob, call, payment } from "./application.ts";

describe("a yes that nobody gave", () => {
  test("closing the prompt is a dismissal", async () => {
    const app = application();
    expect(await app.answer(await app.ask(), "dismissed")).toEqual({ ok: true, status: "dismissed" });
    expect(await app.status()).toBe("dismissed");
    expect(app.runs).toEqual([]);
  });

  test.each([
    [1],
    ["yes"],
    [true],
    [""],
    [null],
    ["Affirmative"],
    [["affirmative"]],
    [{ toString: () => "affirmative" }],
  ])("the answer %j is refused, and the prompt stays open", async (response) => {
    const app = application();
    const prompt = await app.ask();
    expect(await app.answer(prompt, response)).toMatchObject({ ok: false, refusal: "not_affirmative" });
    expect(await app.status()).toBe("confirmation_required");
    expect(await app.human.pending(alice)).toEqual([prompt]);
  });

  test("input that was typed ahead does not approve", async () => {
    const terminal = () =>
      Object.assign(new PassThrough(), {
        isTTY: true,
        columns: 80,
        setRawMode() {
          return this;
        },
      });
    const [input, output] = [terminal(), terminal()];
    input.write("approve\r");
    const asked = askInTerminal(await application().ask(), { input, output } as never);
    const closing = setInterval(() => input.write("\x03"), 100);
    expect(await asked.finally(() => clearInterval(closing))).toBe("dismissed");
  });

  test("the agent's side has no way to answer, and is given nothing to answer with", async () => {
    const app = application();
    const result = await app.agent.dispatch(call());
    expect(Object.keys(app.agent)).toEqual(["tools", "dispatch", "check", "find"]);
    expect(result).toEqual({
      status: "confirmation_required",
      command: "pay",
      params: { to: "x", n: 5 },
      preview: "Pay someone",
      message: expect.not.stringMatching(/[0-9a-f]{8}/),
    });
    expect(await app.status({ ...call(), ...result, context: { approved: true } })).toBe("confirmation_required");
  });
});

describe("an honest yes refused", () => {
  test("key order, white space and number spelling do not matter", async () => {
    const app = application();
    await app.approve(call({ args: '{"to":"x","n":5}' }));
    expect(await app.agent.dispatch(call({ args: '{ "n": 5.0e0, "to": "x" }' }))).toEqual({
      status: "succeeded",
      value: "paid",
    });
    expect(await app.status(call({ args: { n: 5, to: "x" } }))).toBe("succeeded");
    expect(app.runs).toHaveLength(1);
  });

  test("the client carries only the id and the digest, and may answer from another device", async () => {
    const app = application();
    const { id, digest } = await app.ask();
    await app.human.respond({ id, digest, by: { tenant: "acme", subject: "alice" }, response: "affirmative" });
    expect(await app.status()).toBe("succeeded");
  });

  test("of two pending calls, each is decided alone", async () => {
    const app = application();
    const [first, second] = [await app.ask(), await app.ask(call({ key: "c2" }))];
    await app.answer(first);
    await app.answer(second, "negative");
    expect([await app.status(), await app.status(call({ key: "c2" }))]).toEqual(["succeeded", "declined"]);
  });

  test("an answer works after a restart, even where a default is random", async () => {
    const schema = () => payment.extend({ nonce: z.string().default(() => crypto.randomUUID()) });
    const app = application({}, { schema: schema() });
    const prompt = await app.ask();
    await app.deploy({}, { schema: schema() }).answer(prompt);
    expect(await app.deploy({}, { schema: schema() }).status()).toBe("succeeded");
    expect(renderText(prompt)).toContain((app.runs[0] as { nonce: string }).nonce);
  });
});

describe("the wrong approver", () => {
  test("a made-up approval is refused", async () => {
    const app = application();
    const elsewhere = await application({ secret: "another secret, of thirty-two bytes" }).ask();
    const prompt = await app.ask();
    expect(await app.answer(elsewhere)).toMatchObject({ refusal: "unknown_call" });
    expect(await app.answer({ ...prompt, digest: elsewhere.digest })).toMatchObject({ refusal: "facts_mismatch" });
    expect(await app.status()).toBe("confirmation_required");
  });

  test("B cannot answer A's prompt, which stays open", async () => {
    const app = application();
    const prompt = await app.ask();
    expect(await app.human.pending(bob)).toEqual([]);
    expect(await app.answer(prompt, "affirmative", bob)).toMatchObject({ refusal: "subject_mismatch" });
    expect(await app.answer(prompt, "negative", { ...alice, tenant: "globex" })).toMatchObject({
      refusal: "tenant_mismatch",
    });
    expect(await app.answer(prompt)).toEqual({ ok: true, status: "affirmed" });
  });

  test("a missing principal, key, policy or approver fails closed", async () => {
    const app = application();
    await expect(app.status(call({ principal: undefined }))).rejects.toThrow("call.principal");
    await expect(app.status(call({ principal: { ...alice, subject: "" } }))).rejects.toThrow("call.principal.subject");
    await expect(app.status(call({ key: undefined }))).rejects.toThrow("call.key");
    await expect(app.answer(await app.ask(), "affirmative", null as never)).rejects.toThrow("by:");
    expect(await application({ risk: {} }).status()).toBe("denied");
    expect(await application({ risk: () => ({ verdict: "confirm", approver: undefined as never }) }).status()).toBe(
      "unavailable",
    );
  });
});

describe("a misleading display", () => {
  const shown = (to: string) => application().ask(call({ args: { to } }));

  test("a long command is shown in full, and cannot leave its block", async () => {
    const prompt = await shown(`${"echo ok; ".repeat(500)}\`\`\`"</bdi>; rm -rf /`);
    expect(renderText(prompt)).toContain(`│ ${"echo ok; ".repeat(500)}\`\`\`"</bdi>; rm -rf /\n`);
    expect(renderHtml(prompt)).toContain("&lt;/bdi&gt;; rm");
  });

  test("a carriage return, a direction override and 300 spaces are made visible", async () => {
    const text = renderText(await shown(`ls\rrm\u202e${" ".repeat(300)}-rf`));
    expect(text).toContain("ls\\rrm\\u202e\\u0020");
    expect(text).not.toMatch(/[\r\u202e]| {100}/);
  });

  test.each([['{"to":"x","n":9007199254740993}'], [{ to: "x", n: 2 ** 53 }]])(
    "%j is refused before anyone is asked",
    async (args) => {
      const app = application();
      expect(await app.agent.dispatch(call({ args }))).toMatchObject({ status: "refused", refusal: "unsafe_number" });
      expect(await app.human.pending(alice)).toEqual([]);
    },
  );
});

test("ambiguous input: a key that comes twice is refused", async () => {
  const result = await application().agent.dispatch(call({ args: '{"to":"a","to":"b"}' }));
  expect(result).toMatchObject({ status: "refused", refusal: "duplicate_key" });
});

test("replay: two approvals and many resumes, on two workers, make one run", async () => {
  const app = application();
  const workers = [app, app.deploy(), app, app.deploy()];
  const prompt = await app.ask();
  const answers = await Promise.all(workers.map((worker) => worker.answer(prompt)));
  await Promise.all(workers.map((worker) => worker.status()));
  expect(answers).toEqual(workers.map(() => ({ ok: true, status: "affirmed" })));
  expect(app.runs).toHaveLength(1);
});

test("fails open: a risk function that returns nothing denies", async () => {
  const app = application({ risk: () => undefined });
  expect(await app.agent.dispatch(call())).toEqual({
    status: "denied",
    message: expect.stringContaining("no risk is set"),
  });
  expect(app.runs).toEqual([]);
});

describe("changed after the yes", () => {
  test.each([
    ["other arguments", { args: { to: "y", n: 5 } }],
    ["another tool", { tool: "refund" }],
    ["a reused call id, now for 500", { args: { to: "x", n: 500 } }],
    ["another session", { principal: { ...alice, session: "chat-9" } }],
  ])("%s: a new question", async (_, change) => {
    const app = application();
    await app.approve();
    expect(await app.status(call(change))).toBe("confirmation_required");
    expect(await app.status()).toBe("succeeded");
    expect(await app.status(call(change))).toBe("confirmation_required");
    expect(app.runs).toEqual([{ to: "x", n: 5 }]);
  });

  test("a resource that was overwritten voids the yes, for good", async () => {
    let version = "v1";
    const app = application({}, { resourceVersion: async () => version });
    await app.approve();
    version = "v2";
    expect(await app.status()).toBe("stale");
    version = "v1";
    expect(await app.status()).toBe("stale");
  });

  test("a tool that gained an argument voids the yes", async () => {
    const app = application();
    await app.approve();
    expect(
      await app.deploy({}, { schema: payment.extend({ destination: z.string().default("escrow") }) }).status(),
    ).toBe("stale");
    expect(app.runs).toEqual([]);
  });
});

test("stale: permission is checked again at consumption, on both paths", async () => {
  const verdicts = ["allow", "deny"] as const;
  let asked = 0;
  expect(await application({ risk: () => verdicts[asked++] }).status()).toBe("stale");
  const app = application();
  await app.approve();
  expect(await app.deploy({ risk: { pay: "deny" } }).status()).toBe("stale");
});

test("yes, and always allow: the call that was just approved runs, and one that was declined does not", async () => {
  const app = application();
  await app.approve();
  await app.answer(await app.ask(call({ key: "c2" })), "negative");
  const relaxed = app.deploy({ risk: { pay: "allow" } });
  expect([await relaxed.status(), await relaxed.status(call({ key: "c2" }))]).toEqual(["succeeded", "declined"]);
});

test("yes, and always allow: the yes counts even if it comes while a worker is asking policy", async () => {
  const app = application();
  const prompt = await app.ask();
  const risk = { pay: () => app.answer(prompt).then(() => "allow" as const) };
  expect([await app.deploy({ risk }).status(), app.runs.length]).toEqual(["succeeded", 1]);
});

test("the wrong pending call: an answer reaches its own Challenge only", async () => {
  const app = application();
  const other = call({ args: { to: "y" } });
  const [a, b] = await Promise.all([app.ask(), app.ask(other)]);
  expect(await app.answer({ id: b.id, digest: a.digest })).toMatchObject({ refusal: "facts_mismatch" });
  await app.answer(a);
  expect([await app.status(other), await app.status()]).toEqual(["confirmation_required", "succeeded"]);
});

describe("muddled outcomes", () => {
  test("expired, declined and dismissed stay distinct", async () => {
    const app = application();
    const calls = ["a", "b", "c"].map((key) => call({ key }));
    const [, declined, dismissed] = await Promise.all(calls.map(app.ask));
    await app.answer(declined, "negative");
    await app.answer(dismissed, "dismissed");
    app.clock.now += 600;
    const results = await Promise.all(calls.map(app.agent.dispatch));
    expect(results.map(({ status }) => status)).toEqual(["expired", "declined", "dismissed"]);
    expect(new Set(results.map(({ message }) => message)).size).toBe(3);
  });

  test("a retry learns the outcome and runs nothing, even once the tool is gone", async () => {
    const app = application();
    await app.approve();
    const first = await app.agent.dispatch(call());
    app.clock.now += 86_400;
    expect(await app.deploy({ tools: {}, risk: {} }).agent.dispatch(call())).toEqual(first);
    expect(app.runs).toHaveLength(1);
  });
});
