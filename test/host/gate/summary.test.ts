import fc from "fast-check";
import { expect, test } from "vitest";
import { application, bob, carol } from "./application.ts";

test.each([1, 2])(
  "with a quorum of %i, a pruned call names a yes that raced a no exactly if it was acknowledged",
  async (quorum) => {
    const seen = new Set<boolean>();
    const property = fc.asyncProperty(fc.scheduler(), async (scheduler) => {
      const app = application({ risk: { pay: { verdict: "confirm", approvers: ["bob", "carol"], quorum } } });
      const prompt = await app.ask();
      const claim = (bid) => scheduler.schedule(Promise.resolve()).then(() => app.store.claim(bid));
      const [one, other] = [1, 2].map(() => app.deploy({ store: { ...app.store, claim } }));
      const racing = Promise.all([one.answer(prompt, "affirmative", bob), other.answer(prompt, "negative", carol)]);
      const [yes, no] = await scheduler.waitFor(racing);
      app.clock.now += 10;
      expect([no.ok, (await app.host.prune({ olderThan: 0 })).pruned]).toEqual([true, 1]);
      const { entries } = await app.host.history(prompt.id);
      expect(entries.filter(({ by }) => by === "bob")).toHaveLength(yes.ok ? 1 : 0);
      seen.add(yes.ok);
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
    expect(seen.size).toBe(2);
  },
);
