import fc from "fast-check";
import { expect, test } from "vitest";
import { order } from "../../../models/language/rules.ts";
import { model } from "../../../models/model.ts";
import { profileOf } from "../../../models/world.ts";
import { worldNamed } from "../../../models/worlds.ts";
import { referenceAdapter } from "../../../src/adapter/index.ts";
import { conform } from "../../../src/conformance/index.ts";
import { mixedRuns } from "../../../src/conformance/lifecycle/mixed-sequences.ts";
import { seedOfSequence } from "../../../src/conformance/runner/run-random.ts";
import { attacksOn, purposes } from "../../../src/verify/purposes/purposes.ts";

const sampling = { seed: 1, runs: 400 };
const random = { profiles: ["lifecycle"], filter: "lifecycle/random/sequences" };

test("model and code agree after every step of long random runs, in which every rule that can fire does", async () => {
  const reference = referenceAdapter();
  const codes = [];
  const recording = async (request) => {
    const reply = await reference(request);
    if (request.op in model.steps) codes.push(reply.refusal);
    return reply;
  };
  const { results } = await conform(recording, { ...random, ...sampling });
  expect(results).toMatchObject([{ verdict: "pass", sequences: { runs: sampling.runs, notApplicable: 0 } }]);

  // The same seed draws the same runs. A rule has fired when the model found it broken and the code gave its refusal.
  const runs = Array.from({ length: sampling.runs }, (_, index) => seedOfSequence(sampling.seed, index)).flatMap(
    (seed) => fc.sample(mixedRuns, { seed, numRuns: 1, unbiased: true }),
  );
  const steps = runs.flatMap((run) => run().played).filter(({ move }) => move.move === "step");
  expect(steps).toHaveLength(codes.length);
  const fired = new Map([order, ...model.rules].filter(({ id }) => !purposes[id]?.shadowed).map(({ id }) => [id, 0]));
  for (const [index, { broken }] of steps.entries()) {
    for (const { id, refusal } of broken) if (refusal === codes[index]) fired.set(id, fired.get(id) + 1);
  }
  // A rule whose attacks all need a group or a signature belongs to another profile.
  const isElsewhere = (id) =>
    attacksOn(id).length > 0 && attacksOn(id).every(({ world }) => profileOf(worldNamed(world)) !== "lifecycle");
  expect([...fired].filter(([id, count]) => count === 0 && !isElsewhere(id)).map(([id]) => id)).toEqual([]);
  expect(steps.filter(({ effect }) => effect).length).toBeGreaterThan(sampling.runs / 10);
});

test("a failing run shrinks to the steps that matter, names the rule, and repeats from its seed", async () => {
  const careless = () => {
    const reference = referenceAdapter();
    return (request) => reference(request.op === "respond" ? { ...request, session: "chat-1" } : request);
  };
  const [result] = (await conform(careless(), { ...random, ...sampling })).results;
  expect(result.verdict).toBe("fail");
  expect(result.rules).toContain("respond.session");
  const steps = result.trace.map(({ op }) => op).filter((op) => op in model.steps);
  expect(steps).toEqual(["propose", "require", "freeze", "challenge", "present", "respond"]);

  const again = await conform(careless(), { ...random, seed: result.sequences.seed, runs: 1 });
  expect(again.results[0].trace).toEqual(result.trace);
});
