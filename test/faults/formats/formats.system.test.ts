// Every release must pass this on the fixture of every format that was ever released. Mend the code, never a fixture.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createGate } from "../../../src/host/index.ts";
import { kinds } from "../databases.ts";
import { useDatabases } from "../setup.ts";
import { alice, start } from "../workers.ts";
import { application, callOf, carol, fixtureSecret } from "./application.ts";

const databases = useDatabases();
const now = start + 10;

/** The digest of the question `asked`, as the release that wrote each fixture gave it. */
const digests = {
  SQLite: "1e80e07e.d71e1ec3bad562a957f29d4ca21c52ff28ced18281927d66ecb829597943ec2f",
  PostgreSQL: "1e80e07e.0f201fbc1c182f1cabc6c30dbc6d3a5188e4dacac8803a78bb422e953ea0eac7",
};

/** What a retry of each call is told, and the steps of its history. */
const closed = {
  pruned: ["pruned"],
  "pruned after a no": ["declined"],
  succeeded: ["succeeded", "proposed asked affirmed consumed succeeded"],
  failed: ["failed", "proposed asked affirmed consumed failed"],
  "timed out": ["unknown", "proposed asked affirmed consumed unknown"],
  consumed: ["unknown", "proposed asked affirmed consumed unknown"],
  stale: ["stale", "proposed asked affirmed stale"],
  expired: ["expired", "proposed asked lapsed expired"],
  lapsed: ["expired", "proposed asked lapsed expired"],
  denied: ["denied"],
  declined: ["declined", "proposed asked declined"],
  dismissed: ["dismissed", "proposed asked dismissed"],
  withdrawn: ["withdrawn", "proposed asked affirmed withdrawn"],
};

describe.each([1])("format %i", (version) => {
  const fixture = (name: string) => readFileSync(new URL(`${version}/${name}`, import.meta.url), "utf8");

  test.each(kinds)("on %s opens whole, finishes its open calls and refuses its replays", async (kind) => {
    const database = await databases.create(kind);
    await database.execute(fixture(`${kind.toLowerCase()}.sql`));
    const ids = JSON.parse(fixture("ids.json"));
    await database.withStore(async (store) => {
      const runs = [];
      const run = (args) => runs.push(args);
      const [gate, allowing] = ["confirm", "allow"].map((risk) => application(store, { now, risk, run }));
      const status = async (call, { agent } = gate) => (await agent.dispatch(call)).status;

      for (const [name, [expected, steps]] of Object.entries(closed)) {
        expect([await status(callOf(name)), await status(callOf(name), allowing)], name).toEqual([expected, expected]);
        const history = await gate.host.history(ids[name]);
        expect(history?.entries.map(({ step }) => step).join(" "), name).toBe(steps);
      }
      expect(await gate.agent.dispatch(callOf("succeeded"))).toMatchObject({ value: { receipt: "succeeded" } });

      // Extensions remember that one session has read a secret, and which call came first for an account.
      expect(await status(callOf("leak", { principal: { ...alice, session: "chat-2" } }), allowing)).toBe("denied");
      const rival = callOf("rival", { principal: { ...alice, subject: "bob" }, account: "asked" });
      expect(await status(rival, allowing)).toBe("confirmation_required");
      await gate.host.withdraw((await gate.human.prompt(rival)).id);
      expect(runs).toEqual([]);

      expect((await gate.human.pending(carol)).map(({ id }) => id)).toEqual([ids.asked]);
      expect(await status(callOf("proposed"))).toBe("confirmation_required");
      for (const { id, digest } of await gate.human.pending(carol)) {
        await gate.human.respond({ id, digest, by: carol, response: "affirmative" });
      }
      const open = { proposed: gate, asked: gate, affirmed: gate, allowed: allowing };
      for (const _ of ["finish", "replay"]) {
        for (const [name, on] of Object.entries(open)) expect(await status(callOf(name), on), name).toBe("succeeded");
      }
      expect(runs).toEqual(Object.keys(open).map((name) => ({ ...callOf(name).args, lines: [{ cents: 125_000 }] })));

      await application(store, { now: now + 1000 }).host.prune({ olderThan: 0 });
      const kept = await database.query("SELECT DISTINCT id FROM countersign_slots WHERE NOT pruned");
      const { calls } = await gate.host.calls();
      expect([kept.length, calls.map(({ key, status }) => `${key}: ${status}`).sort()]).toEqual([
        2,
        ["consumed: unknown", "timed out: unknown"],
      ]);
    });
  });

  test.each(kinds)("on %s is sealed by several workers at once, and its questions keep their digests", async (kind) => {
    const database = await databases.create(kind);
    await database.execute(fixture(`${kind.toLowerCase()}.sql`));
    const ids = JSON.parse(fixture("ids.json"));
    const workers = [1, 2, 3].map(() =>
      database.withStore(async (store) => {
        const { host, human } = application(store, { now });
        const [prompts] = await Promise.all([human.pending(carol), host.prune()]);
        const { calls } = await host.calls();
        return { prompts: prompts.map(({ id, digest }) => ({ id, digest })), calls: calls.length };
      }),
    );
    const asked = { prompts: [{ id: ids.asked, digest: digests[kind] }], calls: 16 };
    expect(await Promise.all(workers)).toEqual([asked, asked, asked]);
    const values = await database.query("SELECT value FROM countersign_slots WHERE NOT pruned");
    expect([values.length > 50, values.filter(({ value }) => !value.startsWith("v2:"))]).toEqual([true, []]);
  });

  test.each(kinds)("on %s loses nothing if a worker without the tools or the secret comes first", async (kind) => {
    const database = await databases.create(kind);
    await database.execute(fixture(`${kind.toLowerCase()}.sql`));
    await database.withStore(async (store) => {
      const job = { host: "billing", store, tools: {}, risk: {}, clock: () => now, onEvent() {} };
      await createGate({ ...job, secret: "another secret, of thirty-two bytes" }).host.prune({ olderThan: 0 });
      await createGate({ ...job, secret: fixtureSecret }).host.prune();
      const gate = application(store, { now });
      expect(await gate.human.pending(carol)).toMatchObject([{ title: "Pay an invoice" }]);
      for (const name of ["affirmed", "succeeded"]) {
        expect(await gate.agent.dispatch(callOf(name))).toEqual({ status: "succeeded", value: { receipt: name } });
      }
    });
  });
});
