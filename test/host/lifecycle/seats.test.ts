import { expect, test } from "vitest";
import { Ledger, Lifecycle } from "../../../src/host/index.ts";
import * as records from "../../../src/host/lifecycle/records.ts";
import { Boundary, yesesOf } from "../../../src/kernel/index.ts";
import { memoryStore } from "../../../src/stores/memory.ts";
import { alice, noObjection, proposal, secret, shown, taken, terms, window } from "../../kernel/honest.ts";
import { flip } from "../gate/application.ts";

const { call, live } = proposal();
const policy = { verdict: "confirm", approvers: ["bob", "carol", "dan", "erin"], quorum: 3 };
const question = { terms: { ...terms, ...window }, challengeId: "c-1", issuedAt: 100, expiresAt: 150 };

/** A process that has cached nothing. */
const ledgerOn = (store) => new Ledger(new Boundary("billing"), [secret], store);

async function asked(more = {}) {
  const store = memoryStore();
  taken(
    await new Lifecycle(ledgerOn(store), call).propose(
      { ...live, policy: { ...policy, ...more } },
      { ...noObjection, question },
      100,
    ),
  );
  return store;
}

/** Shows the question to someone, in a new process, and gives what takes their yes. */
async function shownTo(store, subject, now = 100) {
  const ledger = ledgerOn(store);
  const worker = new Lifecycle(ledger, call);
  taken(await worker.adopt());
  const { challenge } = worker.retained;
  const presentation = taken(worker.present({ ...shown, subject, challenge, digest: challenge.facts.binding }, now));
  const answer = { ...alice, subject, challenge, presentation, authority: ledger.authority, response: "affirmative" };
  const signed = { keyHolder: subject, digest: challenge.facts.binding, subject, response: "affirmative" };
  return (signature?) =>
    worker.respond({ ...answer, expiresAt: 200, signature: signature && { ...signed, ...signature } }, now + 1);
}

const agree = async (store, subject, now?) => taken(await (await shownTo(store, subject, now))());

test("another process rebuilds every yes of a quorum, with the bindings that they had", async () => {
  const store = await asked();
  await agree(store, "dan", 101);
  await agree(store, "bob", 110);
  const yes = await agree(store, "carol", 120);
  const rebuilt = ledgerOn(store).chainOf(await store.read(call.consumptionId)).answer.yes;
  expect(rebuilt.binding).toBe(yes.binding);
  expect(yesesOf(rebuilt)).toEqual([
    { subject: "dan", presentedAt: 101, confirmedAt: 102 },
    { subject: "bob", presentedAt: 110, confirmedAt: 111 },
    { subject: "carol", presentedAt: 120, confirmedAt: 121 },
  ]);
});

test("a worker that has a call's chain in its cache sees a seat that another has claimed since", async () => {
  const store = await asked();
  const ledger = ledgerOn(store);
  const seats = async () => ledger.chainOf(await store.read(call.consumptionId)).seats.length;
  expect(await seats()).toBe(0);
  await agree(store, "dan");
  expect(await seats()).toBe(1);
});

test("a seat that is edited, dropped, repeated, or swapped for a losing claim, is detected", async () => {
  const store = await asked();
  const claims = [];
  const watched = { read: (id) => store.read(id), claim: (claim) => claims.push(claim) && store.claim(claim) };
  await agree(store, "dan");
  const erinAgrees = await shownTo(watched, "erin");
  await agree(store, "bob");
  expect(await erinAgrees()).toEqual({ ok: false, refusal: "seat_taken" });
  await agree(store, "carol");

  const stored = await store.read(call.consumptionId);
  const { seat1, seat2, ...rest } = stored.slots;
  const warm = ledgerOn(store);
  for (const seats of [
    { seat1: flip(seat1, 40), seat2 },
    { seat1 },
    { seat2 },
    {},
    { seat1: seat2, seat2: seat1 },
    { seat1, seat2: seat1 },
    { seat1, seat2, seat3: seat2 },
    { seat1, seat2: claims[0].slots.seat2 },
  ]) {
    expect(warm.chainOf(stored).seats).toHaveLength(2);
    for (const ledger of [warm, ledgerOn(store)])
      expect(() => ledger.chainOf({ ...stored, slots: { ...rest, ...seats } })).toThrow(
        expect.objectContaining({ name: "StoreError" }),
      );
  }
});

test("each yes keeps its signature, which another process still counts, and which the end leaves out", async () => {
  const store = await asked({ signed: true });
  const sign = async (subject, key) => (await shownTo(store, subject))(key && { key, assertion: { by: subject } });
  expect(await sign("dan", undefined)).toEqual({ ok: false, refusal: "signature_required" });
  taken(await sign("dan", "k2"));
  taken(await sign("bob", "k1"));
  expect(await sign("carol", "k2")).toEqual({ ok: false, refusal: "key_already_used" });
  const yes = taken(await sign("carol", "k3"));

  const chain = ledgerOn(store).chainOf(await store.read(call.consumptionId));
  expect(chain.answer.yes.binding).toBe(yes.binding);
  expect(records.yesesOf(chain).map(({ signature }) => signature)).toEqual([
    { key: "k2", assertion: { by: "dan" } },
    { key: "k1", assertion: { by: "bob" } },
    { key: "k3", assertion: { by: "carol" } },
  ]);
  expect(JSON.stringify(records.summaryOf(chain))).not.toContain("assertion");
});
