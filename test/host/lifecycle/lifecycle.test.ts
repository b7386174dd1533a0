import { expect, test } from "vitest";
import { Ledger } from "../../../src/host/lifecycle/ledger.ts";
import { Lifecycle } from "../../../src/host/lifecycle/lifecycle.ts";
import * as kernel from "../../../src/kernel/index.ts";
import { memoryStore } from "../../../src/stores/memory.ts";
import { alice, honestChain, noObjection, proposal, secret, shown, taken, terms, window } from "../../kernel/honest.ts";
import { flip } from "../gate/application.ts";

const { call, live } = proposal();
const hostOn = (store = memoryStore(), secrets = [secret]) =>
  new Ledger(new kernel.Boundary("billing"), secrets, store);

async function affirmed(host: Ledger, of = call) {
  const lifecycle = new Lifecycle(host, of);
  const decision = taken(await lifecycle.propose(live, noObjection, 100));
  const requirement = taken(lifecycle.require({ decision }));
  const prospective = taken(lifecycle.freeze({ ...terms, ...window, requirement }));
  const challenge = taken(await lifecycle.challenge({ prospective, challengeId: "c-1", expiresAt: 150 }, 100));
  const presentation = taken(lifecycle.present({ ...shown, challenge, digest: challenge.facts.binding }, 100));
  const authority = host.boundary.establish("confirmation");
  const answer = { ...alice, challenge, presentation, authority, response: "affirmative", expiresAt: 200 };
  taken(await lifecycle.respond(answer, 100));
  return lifecycle;
}

function validated(lifecycle: Lifecycle) {
  const { decision, presentation, yes } = lifecycle.retained as Required<Lifecycle["retained"]>;
  const artifact = taken(lifecycle.confirm({ presentation, yes, expiresAt: 200 }, 100));
  const eligibility = taken(lifecycle.qualify({ artifact }, 100));
  const authorization = taken(lifecycle.authorize({ ...terms, decision, eligibility }, live));
  const consumptionBinding = taken(lifecycle.bind({ authorization }));
  const reference = taken(lifecycle.validate({ authorization, consumptionBinding, scope: live.scope }, 100));
  return { reference, escalation: "allow" };
}

test("a Permit executes once, however steps overlap on one lifecycle and its forks", async () => {
  const lifecycle = await affirmed(hostOn());
  const submitted = validated(lifecycle);
  const workers = [lifecycle, lifecycle, taken(lifecycle.fork()), taken(lifecycle.fork())];
  const runs = await Promise.all(
    workers.map(async (worker) => {
      await worker.consume(submitted, live, 100);
      return [worker.execute(), worker.fork(), worker.execute()];
    }),
  );
  expect(runs.flat().filter((run) => run.ok && "tool" in run.value)).toHaveLength(1);
  expect(lifecycle.state).toBe("running");
  expect(lifecycle.fork()).toEqual({ ok: false, refusal: "wrong_state" });
});

test("a restarted worker with a newer secret rebuilds the same chain, and continues it under the old one", async () => {
  const store = memoryStore();
  await affirmed(hostOn(store));
  const lifecycle = new Lifecycle(hostOn(store, [new kernel.Secret("k2", "n".repeat(32)), secret]), call);
  expect(await lifecycle.adopt()).toEqual({ ok: true, value: "affirmed" });
  expect(validated(lifecycle).reference.binding).toBe(honestChain().reference.binding);
});

test.each(["proposal", "challenge", "answer"] as const)("an edited or swapped %s is never adopted", async (slot) => {
  const host = hostOn();
  const other = proposal("call-1").call;
  await affirmed(host);
  await affirmed(host, other);
  const stored = await host.store.read(call.consumptionId);
  const faults = [
    flip(stored.slots[slot], 30),
    `${stored.slots[slot]} `,
    (await host.store.read(other.consumptionId)).slots[slot],
    "",
  ];
  for (const text of faults) {
    await expect(
      new Lifecycle(host, call).adopt({ ...stored, slots: { ...stored.slots, [slot]: text } }),
    ).rejects.toMatchObject({
      failure: "damaged",
      message: expect.stringContaining(slot),
    });
  }
  expect((await new Lifecycle(host, call).adopt(stored)).ok).toBe(true);
});

test("a step whose write fails changes nothing, and can be taken again", async () => {
  const store = memoryStore();
  let isDown = false;
  const lifecycle = await affirmed(
    hostOn({ ...store, claim: (claim) => (isDown ? Promise.reject(new Error("down")) : store.claim(claim)) }),
  );
  const submitted = validated(lifecycle);
  isDown = true;
  await expect(lifecycle.consume(submitted, live, 100)).rejects.toThrow("down");
  expect(lifecycle.execute().ok).toBe(false);
  isDown = false;
  expect((await lifecycle.consume(submitted, live, 100)).ok).toBe(true);
});

test("a denial is stored in one commit with its end", async () => {
  const store = memoryStore();
  const claims = [];
  const host = hostOn({ ...store, claim: (claim) => claims.push(Object.keys(claim.slots)) && store.claim(claim) });
  await new Lifecycle(host, call).propose(live, { ...noObjection, escalation: "deny" }, 100);
  expect(claims).toEqual([["proposal", "end"]]);
  expect(host.endOf(await store.read(call.consumptionId))).toMatchObject({ kind: "denied", at: 100 });
});

test("a record of the same call in another store does not follow this store's proposal", async () => {
  const [host, elsewhere] = [hostOn(), hostOn()];
  await Promise.all([affirmed(host), affirmed(elsewhere)]);
  const [stored, other] = await Promise.all([host, elsewhere].map(({ store }) => store.read(call.consumptionId)));
  const mixed = { ...stored, slots: { ...stored.slots, answer: other.slots.answer } };
  await expect(new Lifecycle(host, call).adopt(mixed)).rejects.toMatchObject({ failure: "damaged" });
});
