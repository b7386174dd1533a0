import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { secret } from "../../../src/host/index.ts";
import { alice, application, bob, call, carol, start } from "../gate/application.ts";

const team = { risk: { pay: { verdict: "confirm", approvers: ["bob", "carol"], quorum: 2 } } } as const;
const listed = async (app, by, open) => (await app.human.calls(by, { open })).calls;
const listingBy = ({ deploy, store }, list) =>
  deploy({ store: new Proxy(store, { get: (_, name) => (name === "list" ? list : store[name]?.bind(store)) }) });

test("a question is listed for each approver, also once they have agreed, and then with its outcome", async () => {
  const app = application(team);
  const prompt = await app.ask();
  await app.answer(prompt, "affirmative", bob);
  const entry = { id: prompt.id, title: "Pay someone", params: { to: "x", n: 5 }, quorum: 2, agreed: ["bob"] };
  for (const by of [bob, carol]) {
    expect([await listed(app, by, true), await listed(app, by, false)]).toMatchObject([[entry], []]);
  }

  await app.answer(prompt, "affirmative", carol);
  expect(await listed(app, bob, false)).toMatchObject([{ status: "ready", agreed: ["bob", "carol"] }]);
  await app.status();
  expect(await listed(app, bob, true)).toEqual([]);
  expect(await listed(app, bob, false)).toMatchObject([{ id: prompt.id, status: "succeeded" }]);
  const { title, fields, digest } = prompt;
  expect(await app.human.call({ id: prompt.id, by: bob })).toMatchObject({ prompt: { title, fields, digest } });

  app.clock.now += 1;
  await app.host.prune({ olderThan: 0 });
  expect([await listed(app, bob, false), await app.human.call({ id: prompt.id, by: bob })]).toEqual([[], undefined]);
});

test("nobody but an approver finds it, even if the store lists it for them", async () => {
  const app = application(team);
  const { id } = await app.ask();
  const misled = listingBy(app, (_, range) => app.store.list('["askedOf","billing","acme","bob"]', range));
  expect(await listed(misled, bob, true)).toHaveLength(1);
  for (const by of [alice, { ...bob, tenant: "globex" }]) {
    expect([await listed(misled, by, true), await app.human.call({ id, by })]).toEqual([[], undefined]);
  }
});

test("a question or a yes whose time is up is listed as expired, though nothing has pruned", async () => {
  const app = application();
  await app.ask(call({ key: "unanswered" }));
  await app.approve(call({ key: "unused" }));
  app.clock.now += 3600;
  expect(await listed(app, alice, true)).toEqual([]);
  expect((await listed(app, alice, false)).map(({ key, status, agreed }) => [key, status, agreed]).sort()).toEqual([
    ["unanswered", "expired", []],
    ["unused", "expired", ["alice"]],
  ]);
});

test("pages of closed calls have each call once, the latest first, however they are spread over time", async () => {
  const gaps = fc.array(fc.constantFrom(0, 0, 0, 1, 2, 60, 1_000_000), { maxLength: 24, size: "max" });
  await fc.assert(
    fc.asyncProperty(gaps, fc.integer({ min: 1, max: 6 }), fc.constantFrom(0, 1e6, -1e6), async (gaps, limit, wait) => {
      const app = application();
      for (const [index, gap] of gaps.entries()) {
        app.clock.now += gap;
        await app.answer(await app.ask(call({ key: `c${index}` })), "negative");
      }
      app.clock.now += wait;
      const all = [];
      let after: string | undefined;
      do {
        const page = await app.human.calls(alice, { open: false, limit, after });
        expect(page.calls.length).toBeLessThanOrEqual(limit);
        all.push(...page.calls);
        after = page.next;
      } while (after);
      expect(all.map(({ key }) => key).sort()).toEqual(gaps.map((_, index) => `c${index}`).sort());
      expect(all.map(({ at }) => at)).toEqual(all.map(({ at }) => at).sort((one, other) => other - one));
    }),
    { seed: 17, numRuns: 40 },
  );
});

test("the latest page of a long history takes a few reads", async () => {
  const app = application();
  for (let hour = 1; hour <= 400; hour++) {
    app.clock.now = start + hour * 3600;
    await app.answer(await app.ask(call({ key: `c${hour}` })), "negative");
  }
  const list = vi.fn((index, range) => app.store.list(index, range));
  const counted = listingBy(app, list);
  expect((await counted.human.calls(alice, { open: false, limit: 10 })).calls[0]?.key).toBe("c400");
  expect(list.mock.calls.length).toBeLessThan(12);
});

test("the arguments to edit are those that were sent, so an edit that changes nothing is the same call", async () => {
  const schema = z.object({ to: z.string(), euros: z.number().transform((euros) => euros * 100) });
  const app = application({}, { schema });
  const { id, digest, fields } = await app.ask(call({ args: { to: "x", euros: 5 } }));
  const { args, params } = await app.human.call({ id, by: alice });
  expect([JSON.stringify(args), params]).toEqual(['{"to":"x","euros":5}', { to: "x", euros: 500 }]);
  expect(await app.deploy({ tools: {}, risk: {} }).human.call({ id, by: alice })).not.toHaveProperty("args");
  expect(await app.human.edit({ id, digest, by: alice, args })).toMatchObject({ fields });
  expect(await app.human.call({ id, by: alice })).not.toHaveProperty("args");
});

test("they hold no secret field, even a misspelled one, and are not given if they are very long", async () => {
  const app = application({}, { schema: z.object({ to: z.string(), pin: secret(z.string()).optional() }) });
  const argsOf = async (args) => (await app.human.call({ id: (await app.ask(call({ args }))).id, by: alice })).args;
  expect(await argsOf({ to: "x", pin: "7391" })).toEqual({ to: "x", pin: "[withheld]" });
  expect(await argsOf({ to: "x", pinn: "7391" })).toEqual({ to: "x" });
  expect(await argsOf({ to: "x".repeat(100_000) })).toBeUndefined();
});

test.each([
  ["a default", z.literal("pin").default("pin"), { text: "7391" }],
  ["a transform", z.string().toLowerCase().pipe(z.literal("pin")), { kind: "PIN", text: "7391" }],
])("they hold no secret field whose branch of a union was chosen by %s", async (_, kind, sent) => {
  const schema = z.union([
    z.object({ kind, text: secret(z.string()) }),
    z.looseObject({ kind: z.enum(["PIN", "note"]).optional(), text: z.string() }),
  ]);
  const app = application({}, { schema });
  const { id, digest } = await app.ask(call({ args: sent }));
  const { args } = await app.human.call({ id, by: alice });
  expect(args).toEqual({ ...sent, text: "[withheld]" });
  await app.answer(await app.human.edit({ id, digest, by: alice, args }));
  await app.host.resume(id);
  expect(app.runs).toEqual([{ kind: "pin", text: "7391" }]);
});

test("they are still given after an edit that could not be asked about, so that a page can send it again", async () => {
  const app = application();
  const { id, digest } = await app.ask();
  const claim = (bid) => (bid.slots.proposal ? Promise.reject(new Error("down")) : app.store.claim(bid));
  const edit = { id, digest, by: alice, args: { to: "y" } };
  await expect(app.deploy({ store: { ...app.store, claim } }).human.edit(edit)).rejects.toThrow("down");
  expect(await app.human.call({ id, by: alice })).toMatchObject({ status: "edited", args: { to: "x", n: 5 } });
  await app.human.edit(edit);
  expect(await app.human.call({ id, by: alice })).not.toHaveProperty("args");
});

const card = z.object({ pin: secret(z.string()) });
test.each([
  ["an object was replaced", card.nullable().catch(null), { pinn: "7391" }],
  ["a list was replaced", z.array(card).catch([]), [{ pinn: "7391" }]],
  ["keys were renamed", z.record(z.string().toLowerCase(), card), { Main: { pin: "7391" } }],
])("they are not given if %s in parsing, since nothing then says what is secret", async (_, cards, sent) => {
  const app = application({}, { schema: z.object({ cards }) });
  const { id } = await app.ask(call({ args: { cards: sent } }));
  expect(await app.human.call({ id, by: alice })).not.toHaveProperty("args");
});
