import { describe, expect, test } from "vitest";
import { kinds } from "./databases.ts";
import { useDatabases } from "./setup.ts";
import { alice, payment, runsAt, start, Worker } from "./workers.ts";

const databases = useDatabases();

describe.each(kinds)("on %s, a clock that steps back", (kind) => {
  test("reopens no call that has ended, before pruning or after it", async () => {
    const database = await databases.create(kind);
    const workers = await Promise.all([Worker.start(database), Worker.start(database)]);
    const at = (seconds: number, risk?: string) => workers[0].gate({ now: start + seconds, risk });
    const endings = {
      unanswered: ["expired", at(0).ask, (call) => at(600).dispatch(call)],
      unused: ["expired", at(0).approve, (call) => at(900).dispatch(call)],
      declined: ["declined", at(0).ask, (_, prompt) => at(10).answer(prompt, "negative")],
      withdrawn: ["withdrawn", at(0).approve, (_, prompt) => at(10).withdraw(prompt)],
      stale: ["stale", at(0).approve, (call) => at(10, "deny").dispatch(call)],
      paid: ["succeeded", at(0).approve, (call) => at(10).dispatch(call)],
      swept: ["expired", at(0).approve, () => at(900).prune()],
    };
    const prompts = {};
    for (const [invoice, [, open, end]] of Object.entries(endings)) {
      prompts[invoice] = await open(payment(invoice));
      await end(payment(invoice), prompts[invoice]);
    }

    for (const isPruned of [false, true]) {
      if (isPruned) expect(await at(5000).prune({ olderThan: 0 })).toEqual({ ended: 0, pruned: 7 });
      for (const gate of workers.flatMap((worker) => [start + 5, start, 0].map((now) => worker.gate({ now })))) {
        expect(await gate.pending(alice)).toEqual([]);
        for (const [invoice, [status]] of Object.entries(endings)) {
          const hasRun = status === "succeeded";
          expect((await gate.answer(prompts[invoice], "affirmative")).ok, invoice).toBe(hasRun && !isPruned);
          expect(await gate.status(payment(invoice)), invoice).toBe(hasRun && isPruned ? "pruned" : status);
          expect(runsAt(database)(invoice), invoice).toBe(Number(hasRun));
        }
      }
    }
  });

  test("takes no yes from well before the question, and keeps a yes until it has nearly caught up", async () => {
    const database = await databases.create(kind);
    const worker = await Worker.start(database);
    const at = (seconds: number) => worker.gate({ now: start + seconds });
    const call = payment("1042");
    const prompt = await at(0).ask(call);
    expect(await at(-6).answer(prompt, "affirmative")).toMatchObject({ refusal: "not_yet_valid" });
    expect(await at(100).answer(prompt, "affirmative")).toEqual({ ok: true, status: "affirmed" });
    expect([await at(94).status(call), await at(-5000).status(call)]).toEqual(["unavailable", "unavailable"]);
    expect([runsAt(database)("1042"), await at(95).status(call)]).toEqual([0, "succeeded"]);
  });
});
