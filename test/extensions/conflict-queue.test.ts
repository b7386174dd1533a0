import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { conflictQueue } from "../../src/extensions/index.ts";
import { memoryStore } from "../../src/stores/memory.ts";
import { office } from "./office.ts";
import { alice, bob, call, worker } from "./worker.ts";

const extensions = () => [conflictQueue()];
const risk = ({ args }) => (args.ask ? "confirm" : { verdict: "allow", approver: "carol" });
const holding = (on = ["ledger"], principal = alice) =>
  call("writePublic", { on, ask: true, pin: "hunter2" }, principal);
const wanting = (on = ["ledger"], principal = bob) => call("writeInternal", { on }, principal);

test("a later call waits, on another worker, until the person that policy names lets it go first", async () => {
  const { start, runs } = office(extensions, { risk });
  const [first, second] = [holding(), wanting()];
  await start().status(first);
  const gate = start();
  expect([await gate.status(second), await gate.status(second), runs]).toEqual([
    "confirmation_required",
    "confirmation_required",
    [],
  ]);
  expect(await gate.warnings(first)).toEqual([]);
  expect(await gate.warnings(second)).toEqual([
    'An earlier open call contests "ledger": "writePublic" for "alice". A yes lets this call go first.',
  ]);
  const { id, digest } = await gate.human.prompt(second);
  expect((await gate.human.respond({ id, digest, by: bob, response: "affirmative" })).ok).toBe(false);
  await gate.answer(second, "affirmative");
  expect([await start().status(second), await gate.status(first)]).toEqual(["succeeded", "confirmation_required"]);
});

test("a no ends the later call, and leaves the first its turn", async () => {
  const gate = office(extensions, { risk }).start();
  const [first, second] = [wanting(["ledger"], alice), wanting()];
  await gate.agent.check(first);
  await gate.status(second);
  await gate.answer(second, "negative");
  expect([await gate.status(second), await gate.status(first)]).toEqual(["declined", "succeeded"]);
});

test.each([
  ["another resource", wanting(["other"]), "succeeded"],
  ["another tenant", wanting(["ledger"], { ...bob, tenant: "globex" }), "succeeded"],
  ["the same principal", wanting(["ledger"], alice), "succeeded"],
  ["a read", call("readPublic", { on: ["ledger"] }, bob), "succeeded"],
  [
    "another conversation of the same person",
    wanting(["ledger"], { ...alice, session: "new" }),
    "confirmation_required",
  ],
  ["one shared resource of two", wanting(["other", "ledger"]), "confirmation_required"],
])("%s", async (_, later, status) => {
  const gate = worker({ store: memoryStore(), extensions: extensions(), risk });
  await gate.status(holding());
  expect(await gate.status(later)).toBe(status);
});

test.each([
  ["runs", async (gate, first) => (await gate.answer(first, "affirmative")) && gate.status(first)],
  ["is declined", (gate, first) => gate.answer(first, "negative")],
  ["is withdrawn", async (gate, first) => gate.host.withdraw((await gate.human.prompt(first)).id)],
  ["is abandoned", (_, __, clock) => Object.assign(clock, { now: 900 })],
])("a place is given up when its call %s", async (_, end) => {
  const clock = { now: 0 };
  const gate = office(extensions, { risk, clock: () => clock.now }).start();
  const first = holding();
  await gate.status(first);
  await end(gate, first, clock);
  expect(await gate.status(wanting())).toBe("succeeded");
});

test("a call keeps its place when the secret is rotated", async () => {
  const { start } = office(extensions, { risk, secret: "a".repeat(32) });
  const first = wanting(["ledger"], alice);
  await start().agent.check(first);
  await start().status(wanting());
  expect(await start({ secret: ["b".repeat(32), "a".repeat(32)] }).status(first)).toBe("succeeded");
});

test("a call that is turned away for too many questions keeps no place", async () => {
  const store = memoryStore();
  const gate = worker({
    store: { ...store, claim: (claim) => store.claim({ ...claim, limit: claim.limit && { ...claim.limit, most: 0 } }) },
    extensions: extensions(),
    risk,
  });
  expect(await gate.status(holding())).toBe("denied");
  expect(await gate.status(wanting())).toBe("succeeded");
});

test("many resources with long names still make a question, and too many are denied", async () => {
  const gate = worker({ store: memoryStore(), extensions: extensions(), risk });
  const names = (count) => Array.from({ length: count }, (_, index) => `${"\u202e".repeat(100)}${index}`);
  const later = wanting(names(1000));
  await gate.status(holding(names(1000), { ...alice, subject: "\u202e".repeat(5000) }));
  await gate.status(later);
  expect((await gate.warnings(later)).slice(10)).toEqual([
    "Earlier open calls also contest 990 more of this call's resources.",
  ]);
  expect((await gate.agent.dispatch(wanting(names(1001)))).message).toContain("1000 is the limit");
});

test("a place whose call was never stored lapses and is pruned, and that call joins at the back if it returns", async () => {
  const [shared, clock, queues] = [memoryStore(), { now: 0 }, new Set<string>()];
  const claimEntry = (claim) => queues.add(claim.index) && shared.claimEntry(claim);
  const options = { extensions: extensions(), risk, clock: () => clock.now };
  const dying = worker({
    ...options,
    store: { ...shared, claimEntry, claim: () => Promise.reject(new Error("killed")) },
  });
  const gate = worker({ ...options, store: shared });
  const [returning, lost] = [holding(["ledger"]), holding(["other"])];
  for (const sent of [returning, lost]) await expect(dying.status(sent)).rejects.toThrow("killed");
  const places = () => Promise.all([...queues].map(async (queue) => (await shared.entries(queue)).length));
  await gate.host.prune();
  expect(await places()).toEqual([1, 1]);

  clock.now = 10_000;
  await gate.status(returning);
  await gate.host.prune();
  expect(await places()).toEqual([1, 0]);
  expect(await gate.status(wanting())).toBe("confirmation_required");
});

test("ten calls of 1,000 resources take little of the store at once, and hold up nobody else", async () => {
  const shared = memoryStore();
  const load = { now: 0, most: 0, writes: 0 };
  async function claimEntry(claim) {
    load.writes++;
    load.most = Math.max(load.most, ++load.now);
    await setImmediate();
    load.now--;
    return shared.claimEntry(claim);
  }
  const gate = worker({ store: { ...shared, claimEntry }, extensions: extensions(), risk, policyTimeout: 600 });
  const approved = holding();
  await gate.status(approved);
  await gate.answer(approved, "affirmative");

  const mallory = { ...bob, tenant: "globex" };
  const names = (call) => Array.from({ length: 1000 }, (_, index) => `${call}/${index}`);
  const large = Array.from({ length: 10 }, (_, call) => gate.status(wanting(names(call), mallory)));
  await setImmediate();
  const others = await Promise.all([gate.status(approved), gate.status(wanting(["small"], mallory))]);
  expect([others, load.writes < 1000]).toEqual([["succeeded", "succeeded"], true]);
  expect(new Set(await Promise.all(large))).toEqual(new Set(["succeeded"]));
  expect(load.most).toBeLessThan(60);
});

test("what the store is given shows neither a resource nor who waits for it, and differs with the secret", async () => {
  async function written(secret) {
    const [store, claims] = [memoryStore(), []];
    const claimEntry = (claim) => claims.push(claim) && store.claimEntry(claim);
    await worker({ store: { ...store, claimEntry }, extensions: extensions(), risk, secret }).status(holding());
    return claims;
  }
  const [[one], [other]] = [await written("a".repeat(32)), await written("b".repeat(32))];
  for (const word of ["ledger", alice.subject, alice.session, "writePublic"])
    expect(JSON.stringify(one)).not.toContain(word);
  expect(one.index).not.toBe(other.index);
});

test("calls meet in each phase of a rotation", async () => {
  const [old, fresh] = ["a".repeat(32), "b".repeat(32)];
  const phases = [[old], [old, fresh], [fresh, old], [fresh]];
  for (const pair of phases.slice(1).map((phase, index) => [phases[index], phase])) {
    for (const secrets of [pair, pair.toReversed()]) {
      const store = memoryStore();
      const [first, second] = secrets.map((secret) => worker({ store, extensions: extensions(), risk, secret }));
      const later = wanting();
      await first.status(holding());
      await second.status(later);
      expect(await second.warnings(later)).toEqual([expect.stringContaining('for "alice". A yes')]);
    }
  }
});

test("a call reads only the front of a long queue, and finds a rival behind its own and lapsed places", async () => {
  const [shared, clock, lengths] = [memoryStore(), { now: 0 }, []];
  const entries = (...given) => shared.entries(...given).then((read) => lengths.push(read.length) && read);
  const gate = worker({ store: { ...shared, entries }, extensions: extensions(), risk, clock: () => clock.now });
  async function queue(length, principal) {
    for (let place = 0; place < length; place++) await gate.status(holding(["ledger"], principal));
  }
  async function warningOf(principal) {
    const sent = wanting(["ledger"], principal);
    lengths.length = 0;
    await gate.status(sent);
    return (await gate.warnings(sent)).join();
  }
  await queue(40, alice);
  expect(await warningOf(bob)).toContain('for "alice", and at least 4 more');
  expect(Math.max(...lengths)).toBeLessThan(10);
  expect(await warningOf(alice)).toContain('for "bob". A yes');

  clock.now = 10_000;
  await queue(1, bob);
  expect(await warningOf({ ...alice, session: "new" })).toContain('for "bob". A yes');
});
