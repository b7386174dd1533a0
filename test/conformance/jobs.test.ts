import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { conformTo } from "../../src/conformance/conform.ts";
import { inProcess } from "../../src/conformance/transport/transport.ts";
import { echo, hello, judge, toyAdapter, toyCase } from "./fixtures/toy-profile.ts";

const wrongAtSeven = toyAdapter((n) => (n % 10 === 7 ? { said: "wrong" } : undefined));
const processes = { start: () => inProcess(wrongAtSeven) };

/** Cases that each take so many turns of the event loop, and record which were under way together. */
function watched(drawn) {
  const underWay = new Set();
  const together = [];
  const cases = drawn.map(({ n, turns, attack }, index) => {
    const run = async (session) => {
      together.push([...underWay.add(index)].map((each) => drawn[each].attack));
      for (let turn = 0; turn < turns; turn++) await setImmediate();
      underWay.delete(index);
      await echo(n)(session);
    };
    return toyCase(String(index), run, { attack });
  });
  return { cases, together };
}

test("any number of jobs gives the same results in the same order, and a race runs alone", async () => {
  const drawnCase = fc.record({ n: fc.nat(9), turns: fc.nat(9), attack: fc.constantFrom("toy", "toy", "race") });
  const untimed = ({ results }) => results.map(({ seconds: _, ...result }) => result);
  const property = fc.asyncProperty(fc.array(drawnCase), fc.integer({ min: 2, max: 4 }), async (drawn, jobs) => {
    const { cases, together } = watched(drawn);
    const oneByOne = await judge(processes, watched(drawn).cases, { runs: 5 });
    expect(untimed(await judge(processes, cases, { runs: 5, jobs }))).toEqual(untimed(oneByOne));
    for (const attacks of together) expect(attacks.length).toBeLessThanOrEqual(attacks.includes("race") ? 1 : jobs);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test.each([
  ["processes", processes, 3, 3],
  ["processes, by default", processes, undefined, 1],
  ["a function", wrongAtSeven, 3, 1],
])("how many cases are under way at once on %s", async (_, adapter, jobs, most) => {
  const { cases, together } = watched(Array(6).fill({ n: 1, turns: 3, attack: "toy" }));
  await judge(adapter, cases, { jobs });
  expect(Math.max(...together.map(({ length }) => length))).toBe(most);
});

test("jobs are spread over the profiles, and a random case still hears of every earlier cause", async () => {
  const started = [];
  const slowlyWrong = async (session) => {
    for (let turn = 0; turn < 50; turn++) await setImmediate();
    await echo(7)(session);
  };
  const load = async (name) => ({
    name,
    cases: () => [1, 2].map((n) => toyCase(n, name === "gate" ? slowlyWrong : echo(n), { id: `${name}/toy/${n}` })),
    sequences: name === "durable" ? () => fc.constant(echo(17)) : undefined,
    schemas: {},
  });
  const profiles = ["lifecycle", "gate", "durable"];
  const adapter = {
    start: () => inProcess((line) => (line.op === "hello" ? { ...hello, profiles } : wrongAtSeven(line))),
  };
  const { results } = await conformTo(load, adapter, { jobs: 3, onProgress: ({ id }) => started.push(id) });
  expect(started.slice(0, 3)).toEqual(profiles.map((name) => `${name}/toy/1`));
  expect(results.at(-1)).toMatchObject({ id: "durable/random/sequences", sameAs: "gate/toy/2" });
});

test("cases that are under way together share one run of their control", async () => {
  const control = vi.fn(echo(1));
  const attacks = [-1, -2].map((n) => toyCase(`minus${n}`, echo(n), { control }));
  expect((await judge(processes, attacks, { jobs: 2 })).ok).toBe(true);
  expect(control).toHaveBeenCalledTimes(1);
});
