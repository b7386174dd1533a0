import { describe, expect, test } from "vitest";
import { z } from "zod";
import { conflictQueue } from "../../../src/extensions/index.ts";
import { renderText, secret } from "../../../src/host/index.ts";
import { memoryStore } from "../../../src/stores/memory.ts";
import { StoreError } from "../../../src/stores/store.ts";
import { alice, application, bob, call, carol, payment } from "../gate/application.ts";

const edit = (app, { id, digest }, args, by = alice) => app.human.edit({ id, digest, by, args });
const texts = async (app, id) => (await app.host.history(id)).entries.map(({ text }) => text);

test("an edit needs its own yes, runs in the old call's place, and the agent is told what ran", async () => {
  const app = application();
  const old = await app.ask();
  await app.answer(old);
  const prompt = await edit(app, old, { to: "x", n: 3 });
  expect([prompt.editedBy, await app.human.pending(alice), await app.human.prompt(call())]).toEqual([
    "alice",
    [prompt],
    prompt,
  ]);
  const edited = { by: "alice", params: { to: "x", n: 3 } };
  expect(await app.agent.dispatch(call())).toMatchObject({
    status: "confirmation_required",
    params: edited.params,
    edited,
  });
  expect(await app.answer(old)).toMatchObject({ refusal: "too_late" });
  expect(await app.answer({ id: prompt.id, digest: old.digest })).toMatchObject({ refusal: "facts_mismatch" });

  await app.answer(prompt);
  const told = { status: "succeeded", value: "paid", edited, message: expect.stringMatching(/^"alice" edited.*"n":3/) };
  expect([await app.agent.dispatch(call()), await app.host.resume(old.id)]).toEqual([told, told]);
  expect(app.runs).toEqual([edited.params]);
  expect(await app.host.history(old.id)).toMatchObject({ status: "edited", editedTo: prompt.id });
  expect((await texts(app, old.id)).at(-1)).toBe('"alice" replaced the call with an edit: "n" from 5 to 3.');
  expect(await app.agent.find(call())).toEqual({ id: prompt.id, status: "succeeded" });
});

test("an edit can be edited and repeated, and the link outlives pruning", async () => {
  const app = application();
  const old = await app.ask();
  const [first, repeat] = await Promise.all([app, app.deploy()].map((worker) => edit(worker, old, '{"to":"y"}')));
  expect(repeat).toEqual(first);
  expect(await edit(app, old, { to: "z" })).toMatchObject({ refusal: "too_late" });
  await app.answer(await edit(app, first, { to: "z" }));
  expect(await app.agent.dispatch(call())).toMatchObject({
    status: "succeeded",
    edited: { params: { to: "z", n: 1 } },
  });
  app.clock.now += 1;
  expect(await app.host.prune({ olderThan: 0 })).toEqual({ ended: 0, pruned: 3 });
  expect([await app.agent.dispatch(call()), app.runs.length]).toMatchObject([
    { status: "pruned", edited: { by: "alice" } },
    1,
  ]);
});

describe("who confirms an edit", () => {
  const risk = ({ args }) =>
    args.n < 2 ? "allow" : { verdict: "confirm", approver: args.n > 100 ? "carol" : "bob", ttl: 5000 };
  test.each([
    ["the old approver, where policy would allow it", 1, bob],
    ["whoever policy now names", 500, carol],
  ])("is %s", async (_, n, approver) => {
    const app = application({ risk });
    const prompt = await edit(app, await app.ask(), { to: "x", n }, bob);
    expect([prompt.approver, prompt.expiresAt - app.clock.now]).toEqual([approver.subject, 5000]);
    expect(await app.status()).toBe("confirmation_required");
    await app.answer(prompt, "affirmative", approver);
    expect([await app.status(), app.runs]).toEqual(["succeeded", [{ to: "x", n }]]);
  });
});

const extension = { name: "limit", check: ({ args }) => ({ verdict: args.n === 7 ? "deny" : "pass" }) };
const picky = {
  risk: ({ args }) => (args.n === 8 ? Promise.reject(new Error("down")) : args.n > 100 ? "deny" : "confirm"),
  extensions: [extension],
};
test.each([
  ["fails the schema", { to: 5 }, alice, "invalid_arguments", "to: "],
  ["is not JSON", '{"to":"a","to":"b"}', alice, "duplicate_key", "twice"],
  ["policy denies", { to: "x", n: 500 }, alice, "denied", "not permitted"],
  ["an extension denies", { to: "x", n: 7 }, alice, "denied", "limit"],
  ["policy cannot judge", { to: "x", n: 8 }, alice, "unavailable", "risk function"],
  ["is not an approver's", { to: "x" }, bob, "subject_mismatch", "approver"],
])("an edit that %s changes nothing", async (_, args, by, refusal, words) => {
  const app = application(picky);
  const old = await app.ask();
  expect(await edit(app, old, args, by)).toEqual({ ok: false, refusal, message: expect.stringContaining(words) });
  expect(await app.human.pending(alice)).toEqual([old]);
});

test("an edit needs the tool as it was, the prompt's digest, and a call that is still open", async () => {
  const app = application();
  const [old, other] = [await app.ask(), await app.ask(call({ key: "c2" }))];
  const args = { to: "y" };
  expect(await edit(app.deploy({ tools: {}, risk: {} }), old, args)).toMatchObject({ refusal: "unknown_tool" });
  expect(await edit(app.deploy({}, { version: 2 }), old, args)).toMatchObject({ refusal: "stale_registry" });
  expect(await edit(app, { ...old, digest: other.digest }, args)).toMatchObject({ refusal: "facts_mismatch" });
  await app.approve();
  await app.status();
  expect(await edit(app, old, args)).toMatchObject({
    refusal: "too_late",
    message: expect.stringContaining("started"),
  });
  app.clock.now += 600;
  expect(await edit(app, other, args)).toMatchObject({
    refusal: "too_late",
    message: expect.stringContaining("expired"),
  });
});

test("a worker that dies between the old call's end and the proposal strands nothing", async () => {
  const app = application();
  const old = await app.ask();
  const claim = (bid) => (bid.slots.proposal ? Promise.reject(new Error("dead")) : app.store.claim(bid));
  await expect(edit(app.deploy({ store: { ...app.store, claim } }), old, { to: "y" })).rejects.toThrow("dead");
  expect(await app.agent.dispatch(call())).toMatchObject({ status: "confirmation_required", params: { to: "y" } });
  expect([await edit(app, old, { to: "y" })]).toEqual(await app.human.pending(alice));
});

test("the agent cannot use an edit's key, and an edit does not queue behind the call that it replaces", async () => {
  const capabilities = [{ kind: "WRITE", resource_type: "bank", ifc_label: "PUBLIC", risk: "High" }];
  const app = application({ extensions: [conflictQueue()] }, { capabilities, resources: () => ["account"] });
  const prompt = await edit(app, await app.ask(), { to: "y" });
  expect(prompt.warnings).toEqual([]);
  const { key } = await app.host.history(prompt.id);
  await expect(app.status(call({ key }))).rejects.toThrow("the key of an edit");
});

describe("secret fields", () => {
  const pin = secret(z.string()).transform((text) => `${text}!`);
  const line = z.object({ n: z.int(), pin });
  const schema = payment.extend({ pin, lines: z.array(line).optional() });
  const sent = call({ args: { to: "x", pin: "hunter2", lines: [{ n: 1, pin: "hunter3" }] } });

  test.each([
    ["left out", { to: "y", lines: [{ n: 2 }] }],
    ["left as they were shown", { to: "y", pin: "[withheld]", lines: [{ n: 2, pin: "[withheld]" }] }],
  ])("carry over as they were sent, if %s, and are never shown", async (_, args) => {
    const app = application({}, { schema });
    const old = await app.ask(sent);
    const prompt = await edit(app, await edit(app, old, args), args);
    await app.answer(prompt);
    const seen = [renderText(prompt), await app.agent.dispatch(sent), await app.host.history(old.id), app.events];
    expect(app.runs).toEqual([{ to: "y", n: 1, pin: "hunter2!", lines: [{ n: 2, pin: "hunter3!" }] }]);
    expect(JSON.stringify(seen)).not.toContain("hunter");
  });

  test.each([
    [{ to: "y", pin: "mine" }, '"pin" is secret'],
    [{ to: "y", lines: [{ n: 0 }, { n: 1 }] }, '"lines" holds secret fields'],
  ])("cannot be set or moved by %j", async (args, words) => {
    const app = application({}, { schema });
    expect(await edit(app, await app.ask(sent), args)).toMatchObject({
      ok: false,
      message: expect.stringContaining(words),
    });
  });

  test("cannot be brought to light by choosing another branch of a union", async () => {
    const branch = (kind, code) => z.object({ kind: z.literal(kind), code });
    const app = application(
      {},
      { schema: z.object({ how: z.union([branch("card", secret(z.string())), branch("memo", z.string())]) }) },
    );
    const old = await app.ask(call({ args: { how: { kind: "card", code: "hunter2" } } }));
    const result = await edit(app, old, { how: { kind: "memo" } });
    expect([result.ok, JSON.stringify(result).includes("hunter2")]).toEqual([false, false]);
  });
});

test("the caller that ran an edit gets its outcome and its arguments, even if the store has gone down", async () => {
  const store = memoryStore();
  const goDown = () => {
    store.read = store.claim = () => Promise.reject(new StoreError("down", "the store is down"));
    return "paid";
  };
  const app = application({ store }, { run: goDown });
  await app.answer(await edit(app, await app.ask(), { to: "y" }));
  expect(await app.agent.dispatch(call())).toMatchObject({ value: "paid", edited: { params: { to: "y", n: 1 } } });
});

test("a worker that lacks the tool does not end an edit, even if it is given the old call's id", async () => {
  const app = application();
  const old = await app.ask();
  await app.answer(await edit(app, old, { to: "y" }));
  expect(await app.deploy({ tools: {}, risk: {} }).host.resume(old.id)).toMatchObject({ status: "unavailable" });
  expect([await app.status(), app.runs]).toEqual(["succeeded", [{ to: "y", n: 1 }]]);
});

test("an edit whose details cannot be looked up is refused, and the old question stays open", async () => {
  const details = ({ to }) => (to === "x" ? [] : Promise.reject(new Error("no such payee")));
  const app = application({}, { details });
  const old = await app.ask();
  expect(await edit(app, old, { to: "a typo" })).toMatchObject({ refusal: "unavailable" });
  expect(await app.human.pending(alice)).toEqual([old]);
});

test("an edit that would show a secret field is refused before any look-up or extension is given it", async () => {
  const seen = [];
  const schema = z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("pin"), text: secret(z.string()) }),
    z.object({ kind: z.literal("note"), text: z.string() }),
  ]);
  const echo = {
    name: "echo",
    check: ({ args }) => ({ verdict: args.kind === "pin" ? "pass" : "deny", reason: args.text }),
  };
  const app = application({ extensions: [echo] }, { schema, resources: (args) => (seen.push(args) ? [] : []) });
  const result = await edit(app, await app.ask(call({ args: { kind: "pin", text: "7391" } })), { kind: "note" });
  expect(JSON.stringify([result, seen])).not.toContain("7391");
  expect(result).toMatchObject({ refusal: "invalid_arguments" });
});

test("the mark of a secret field is refused where no secret carries over, since it would run unseen", async () => {
  const app = application({}, { schema: z.record(z.string(), z.object({ pin: secret(z.string()) })) });
  const old = await app.ask(call({ args: { savings: { pin: "7391" } } }));
  expect(await edit(app, old, { current: { pin: "[withheld]" } })).toMatchObject({
    refusal: "invalid_arguments",
    message: expect.stringContaining('"current"."pin"'),
  });
  expect(await app.human.pending(alice)).toEqual([old]);
});

test("a secret field under a key that parsing renamed is not silently dropped", async () => {
  const account = z.object({ pin: secret(z.string()).default("0000") });
  const app = application({}, { schema: z.record(z.string().toLowerCase(), account) });
  const old = await app.ask(call({ args: { Savings: { pin: "7391" } } }));
  for (const savings of [{}, { pin: "[withheld]" }]) {
    expect(await edit(app, old, { savings })).toMatchObject({ refusal: "invalid_arguments" });
  }
});

test("to send an edit again once it has its yes runs nothing", async () => {
  const app = application();
  const old = await app.ask();
  await app.answer(await edit(app, old, { to: "y" }));
  expect([await edit(app, old, { to: "y" }), app.runs]).toMatchObject([{ ok: false, refusal: "too_late" }, []]);
});

test("an edit that was stored, and could not be proposed, is still found, and is asked about later", async () => {
  let rated = 0;
  // The call and the trial of its edit are rated, and then policy fails twice.
  const pay = () => ([3, 4].includes(++rated) ? Promise.reject(new Error("down")) : ("confirm" as const));
  const app = application({ risk: { pay } });
  const old = await app.ask();
  expect(await edit(app, old, { to: "y" })).toMatchObject({ ok: false, refusal: "unavailable" });
  expect(await app.agent.find(call())).toEqual({ id: old.id, status: "edited" });
  const { status, edited, message } = await app.agent.dispatch(call());
  expect([status, edited, message.includes("arguments")]).toStrictEqual(["unavailable", { by: "alice" }, false]);
  expect(await app.status()).toBe("confirmation_required");
});

describe("a list whose items hold secrets", () => {
  const hook = z.object({ url: z.string(), tries: z.number().default(1), token: secret(z.string()) });
  const schema = z.object({ hooks: z.array(hook), tags: z.array(z.string()) });
  const sent = { hooks: ["a", "b", "c"].map((url) => ({ url, token: `for-${url}` })), tags: ["x", "y"] };
  const asked = async () => {
    const app = application({}, { schema });
    return { app, old: await app.ask(call({ args: sent })) };
  };

  test.each([
    ["two items swapped", [{ url: "b" }, { url: "a" }, { url: "c" }]],
    ["a swap beside other changes", [{ url: "b", tries: 2 }, { url: "a", tries: 3 }, { url: "c" }]],
    ["the first taken out and another added", [{ url: "b" }, { url: "c" }, { url: "d" }]],
    ["a swap in which both items are respelled", [{ url: "b/" }, { url: "a/" }, { url: "c" }]],
    ["one item replaced by a new one", [{ url: "a" }, { url: "b" }, { url: "d" }]],
  ])("refuses an edit with %s, which could give one item another's secret", async (_, hooks) => {
    const { app, old } = await asked();
    expect(await edit(app, old, { hooks, tags: sent.tags })).toMatchObject({
      refusal: "invalid_arguments",
      message: expect.stringContaining("holds a secret field, and is one of several items, so it cannot be edited"),
    });
    expect(await app.human.pending(alice)).toEqual([old]);
  });

  test("takes changes to all else, with each secret left out or left as it was shown", async () => {
    const { app, old } = await asked();
    const hooks = [{ url: "a" }, { url: "b", token: "[withheld]" }, { url: "c" }];
    await app.answer(await edit(app, old, { hooks, tags: ["y", "x"] }));
    await app.agent.dispatch(call({ args: sent }));
    expect(app.runs).toEqual([{ hooks: sent.hooks.map((hook) => ({ ...hook, tries: 1 })), tags: ["y", "x"] }]);
  });

  test("refuses a change beside a list of one, if the two together are one of several items", async () => {
    const groups = z.array(z.object({ name: z.string(), hooks: z.array(hook) }));
    const app = application({}, { schema: z.object({ groups }) });
    const args = { groups: ["a", "b"].map((name) => ({ name, hooks: [{ url: "same", token: `for-${name}` }] })) };
    const edited = { groups: ["B", "A"].map((name) => ({ name, hooks: [{ url: "same" }] })) };
    expect(await edit(app, await app.ask(call({ args })), edited)).toMatchObject({
      message: expect.stringContaining('"groups".#1 holds a secret field'),
    });
  });
});
