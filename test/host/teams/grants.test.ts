import { expect, test } from "vitest";
import { alice, application, bob, call, start } from "../gate/application.ts";

const grant = { label: ({ to }) => (to === "anyone" ? undefined : `payments to ${to}`), uses: 3, ttl: 1000 };
const next = (changes = {}) => call({ key: crypto.randomUUID(), ...changes });

async function granted(options = {}) {
  const app = application(options, { grant });
  const prompt = await app.ask();
  const { grant: id } = await app.answer(prompt, "affirmative", alice, { grant: true });
  return { ...app, prompt, id };
}

test("a grant allows as many calls as it has uses, however many come at once, and is never a yes", async () => {
  const app = await granted();
  expect(app.prompt.grant).toEqual({ label: "payments to x", ttl: 1000, uses: 3 });
  const listed = {
    id: app.id,
    tool: "pay",
    label: "payments to x",
    by: ["alice"],
    expiresAt: start + 1000,
    usesLeft: 3,
  };
  expect([await app.human.grants(alice), await app.human.grants(bob)]).toMatchObject([[listed], []]);

  const calls = Array.from({ length: 6 }, () => next());
  await Promise.all([...calls, ...calls].map((sent) => app.deploy().agent.check(sent)));
  const statuses = await Promise.all(calls.map(app.status));
  expect(statuses.toSorted()).toEqual([...Array(3).fill("confirmation_required"), ...Array(3).fill("succeeded")]);
  expect([await app.status(), await app.human.grants(alice)]).toEqual(["succeeded", []]);
  const { entries } = await app.host.history((await app.agent.find(calls[statuses.indexOf("succeeded")])).id);
  expect(entries.map(({ step }) => step)).toEqual(["proposed", "consumed", "succeeded"]);
  expect(entries[0].text).toContain('allowed under a grant by "alice" for "payments to x"');
});

test.each([
  ["another label", (app) => app.status(next({ args: { to: "y" } }))],
  ["another tool", (app) => app.status(next({ tool: "refund" }))],
  ["another session", (app) => app.status(next({ principal: { ...alice, session: "chat-9" } }))],
  ["another delegation", (app) => app.status(next({ principal: { ...alice, delegation: "d" } }))],
  ["another tenant", (app) => app.status(next({ principal: { ...alice, tenant: "globex" } }))],
  ["another definition", (app) => app.deploy({}, { version: 2 }).status(next())],
  ["another approver", (app) => app.deploy({ risk: { pay: { verdict: "confirm", approver: "bob" } } }).status(next())],
  [
    "an extension's doubt",
    (app) => app.deploy({ extensions: [{ name: "a", check: () => ({ verdict: "confirm" }) }] }).status(next()),
  ],
  ["its deadline", (app) => app.deploy({ clock: () => start + 1000 }).status(next())],
])("a grant does not reach past %s, and loses no use", async (_, dispatch) => {
  const app = await granted();
  expect(await dispatch(app)).toBe("confirmation_required");
  expect(await app.human.grants(alice)).toMatchObject([{ usesLeft: 3 }]);
});

test("a denial outranks a grant, and extensions are told that nobody will look", async () => {
  const app = await granted();
  expect(await app.deploy({ risk: { pay: "deny" } }).status(next())).toBe("denied");
  const extensions = [
    { name: "a", check: ({ policy }) => ({ verdict: policy.verdict === "allow" ? "deny" : "pass" }) },
  ];
  expect(await app.deploy({ extensions }).status(next())).toBe("denied");
});

test("a grant voids no question that was open, and a no to one revokes it", async () => {
  const app = application({}, { grant });
  const earlier = await app.ask(call({ key: "earlier" }));
  await app.answer(await app.ask(), "affirmative", alice, { grant: true });
  expect(await app.status(call({ key: "earlier" }))).toBe("confirmation_required");
  await app.answer(earlier, "negative");
  expect([await app.human.grants(alice), await app.status(next())]).toEqual([[], "confirmation_required"]);
});

test.each([
  ["has been withdrawn", (app, prompt) => app.host.withdraw(prompt.id)],
  ["has been dismissed", (app, prompt) => app.answer(prompt, "dismissed")],
  ["is past its deadline", (app) => (app.clock.now += 600)],
  ["has expired", (app) => app.deploy({ clock: () => start + 600 }).host.prune()],
])("an approver's no revokes a grant even if its call %s, and nobody else's does", async (_, close) => {
  const app = application({}, { grant });
  const earlier = await app.ask(call({ key: "earlier" }));
  await app.answer(await app.ask(), "affirmative", alice, { grant: true });
  await close(app, earlier);
  await app.answer(earlier, "negative", bob);
  await app.answer({ id: earlier.id, digest: "another" }, "negative");
  expect(await app.human.grants(alice)).toHaveLength(1);
  await app.answer(earlier, "negative");
  expect(await app.human.grants(alice)).toEqual([]);
});

test("a no that is sent again does not revoke a grant that was made since", async () => {
  const app = application({}, { grant });
  const earlier = await app.ask(call({ key: "earlier" }));
  await app.answer(earlier, "negative");
  await app.answer(await app.ask(), "affirmative", alice, { grant: true });
  expect(await app.answer(earlier, "negative")).toEqual({ ok: true, status: "declined" });
  expect(await app.human.grants(alice)).toHaveLength(1);
});

test.each([
  ["revoked", (app) => app.human.revoke({ id: app.id, by: alice })],
  ["revoked by the application", (app) => app.host.revoke(app.id)],
  ["expired", (app) => (app.clock.now += 1000)],
  ["taken back by a no after its call ran", (app) => app.status().then(() => app.answer(app.prompt, "negative"))],
])("a grant that is %s stops a call that has its use, and no repeat of the yes brings it back", async (_, end) => {
  const app = await granted({ ttl: 5000 });
  const sent = next();
  expect((await app.agent.check(sent)).status).toBe("ready");
  await end(app);
  expect(await app.status(sent)).toBe("stale");
  await app.host.prune({ olderThan: 0 });
  await app.answer(app.prompt, "affirmative", alice, { grant: true });
  expect([await app.human.grants(alice), await app.status(next())]).toEqual([[], "confirmation_required"]);
});

test("only a party can revoke, and a grant's id is no call's", async () => {
  const app = await granted();
  expect(await app.human.revoke({ id: app.id, by: bob })).toMatchObject({ refusal: "unknown_grant" });
  expect(await app.human.revoke({ id: app.prompt.id, by: alice })).toMatchObject({ refusal: "unknown_grant" });
  expect([await app.host.history(app.id), (await app.host.withdraw(app.id)).ok]).toEqual([undefined, false]);
  expect(await app.status(next())).toBe("succeeded");
});

test.each([
  ["a tool that offers none", {}, "x"],
  ["a call for which the tool offers none", { grant }, "anyone"],
])("a grant on %s is refused, and the question stays open", async (_, tool, to) => {
  const app = application({}, tool);
  const prompt = await app.ask(call({ args: { to } }));
  expect(await app.answer(prompt, "affirmative", alice, { grant: true })).toMatchObject({
    refusal: "no_grant_offered",
  });
  expect(await app.human.pending(alice)).toEqual([prompt]);
});

test("a plain yes makes no grant, and a repeat of the yes makes one that a fault left unmade", async () => {
  const app = application({}, { grant });
  const [plain, prompt] = [await app.ask(next()), await app.ask()];
  expect(await app.answer(plain)).toEqual({ ok: true, status: "affirmed" });
  expect(await app.answer(plain, "affirmative", alice, { grant: true })).toMatchObject({ refusal: "already_answered" });
  const claim = (bid) => (bid.slots.grant ? Promise.reject(new Error("down")) : app.store.claim(bid));
  const failing = app.deploy({ store: { ...app.store, claim } });
  await expect(failing.answer(prompt, "affirmative", alice, { grant: true })).rejects.toThrow("down");
  const { grant: id } = await app.answer(prompt, "affirmative", alice, { grant: true });
  expect(await app.human.grants(alice)).toMatchObject([{ id }]);
});

test("taking a call back also takes back the grant that came with its yes, and no other", async () => {
  const app = application({}, { grant });
  const [plain, prompt] = [await app.ask(next()), await app.ask()];
  await app.answer(prompt, "affirmative", alice, { grant: true });
  await app.human.withdraw({ id: plain.id, by: alice });
  await app.human.withdraw({ id: prompt.id, by: bob });
  expect(await app.human.grants(alice)).toHaveLength(1);
  expect(await app.human.withdraw({ id: prompt.id, by: alice })).toEqual({ ok: true, status: "withdrawn" });
  expect([await app.status(next()), await app.human.grants(alice)]).toEqual(["confirmation_required", []]);
});
