import { describe, expect, test } from "vitest";
import { kinds } from "./databases.ts";
import { misbehaviours } from "./misbehaviours.js";
import { useDatabases } from "./setup.ts";
import { payment, runsAt, Worker } from "./workers.ts";

const databases = useDatabases();

function outcomeOf(fault: string): string {
  if (fault.startsWith("returns")) return "succeeded";
  return /hangs|its time/.test(fault) ? "unknown" : "failed";
}

/** What each piece of application code may cost by misbehaving. `witness` is another, healthy process. */
const pieces = {
  async tool(faulty, witness, call, fault) {
    await witness.approve(call);
    const result = await faulty.dispatch(call);
    expect([result.status, await witness.dispatch(call)]).toEqual([outcomeOf(fault), result]);
    return 1;
  },
  async risk(faulty, witness, call) {
    expect([await faulty.status(call), await witness.status(call)]).toEqual(["unavailable", "confirmation_required"]);
    return 0;
  },
  async preview(faulty, witness, call) {
    expect(await faulty.dispatch(call)).toMatchObject({ status: "confirmation_required", preview: "Pay an invoice" });
    await witness.approve(call);
    expect(await faulty.status(call)).toBe("succeeded");
    return 1;
  },
  async listener(faulty, _, call) {
    await faulty.approve(call);
    expect(await faulty.status(call)).toBe("succeeded");
    return 1;
  },
};

describe.each(kinds)("on %s", (kind) => {
  test("misbehaving code harms no other call, and its process lives on and then ends by itself", async () => {
    const database = await databases.create(kind);
    const [worker, witness] = await Promise.all([Worker.start(database), Worker.start(database)]);
    // All at once, so that the writes of good calls share commits with those of bad ones.
    const trials = Object.entries(pieces).flatMap(([piece, trial]) =>
      Object.keys(misbehaviours).map(async (fault) => {
        const [call, bystander] = [payment(`${piece} ${fault}`), payment(`beside ${piece} ${fault}`)];
        const faulty = worker.gate({ faults: { [piece]: fault }, timeout: 0.1, policyTimeout: 0.1 });
        const [runs, status] = await Promise.all([
          trial(faulty, witness.gate(), call, fault),
          worker.gate({ risk: "allow" }).status(bystander),
        ]);
        expect([runsAt(database)(call.key), status], call.key).toEqual([runs, "succeeded"]);
      }),
    );
    await Promise.all(trials);

    // A timer left behind by a call with the default time-out would hold the process for five minutes.
    const { code, log } = await worker.dismiss();
    const unexpected = log
      .split("\n")
      .filter((line) => line && !/CountersignWarning: onEvent|--trace-warnings/.test(line));
    expect([code, unexpected]).toEqual([0, []]);
    expect(await witness.dismiss()).toEqual({ code: 0, log: "" });
  }, 120_000);
});
