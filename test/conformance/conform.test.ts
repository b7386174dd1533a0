import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { parseBaseline, writeBaseline } from "../../src/conformance/baseline.ts";
import { conformTo } from "../../src/conformance/conform.ts";
import { renderReport } from "../../src/conformance/index.ts";
import { counting, echo, hello, judge, toyAdapter, toyCase } from "./fixtures/toy-profile.ts";

const wrongAt = (...wrong) => toyAdapter((n) => (wrong.includes(n) ? { said: "wrong" } : undefined));
const verdicts = ({ results }) => results.map(({ verdict }) => verdict);

describe("verdicts", () => {
  test("an attack passes only if its honest control does, which is run once for all that share it", async () => {
    const control = vi.fn(echo(1));
    const attacks = [-1, -2].map((n) => toyCase(`minus${n}`, echo(n), { control, invariant: 3 }));
    expect(verdicts(await judge(toyAdapter(), attacks))).toEqual(["pass", "pass"]);
    expect(control).toHaveBeenCalledTimes(1);

    const { results } = await judge(
      toyAdapter(() => ({ said: "no" })),
      attacks,
    );
    expect(results).toMatchObject(attacks.map(() => ({ verdict: "fail", inControl: true, invariant: 11 })));
  });

  test("an attack with no way in is counted, and does not fail the run", async () => {
    const closed = toyCase("closed", async ({ notApplicable }) => notApplicable("no way in"));
    expect(await judge(toyAdapter(), [...counting, closed])).toMatchObject({ ok: true, summary: { notApplicable: 1 } });
  });

  test("a declined MUST leaves the run incomplete until a baseline lists it, and a declined SHOULD does not", async () => {
    const declining = toyAdapter((n) => (n === 2 ? { unsupported: "no twos" } : undefined));
    const report = await judge(declining);
    expect(report).toMatchObject({ ok: false, summary: { pass: 2, notApplicable: 1 } });
    const baseline = parseBaseline(writeBaseline(report));
    expect(baseline).toEqual(["gate/toy/2"]);
    expect((await judge(declining, counting, { baseline })).ok).toBe(true);
    expect((await judge(toyAdapter(), counting, { baseline })).staleBaseline).toHaveLength(1);

    expect((await judge(declining, [counting[0], toyCase("after", echo(-1), { control: echo(2) })])).ok).toBe(false);
    expect((await judge(declining, [counting[0], toyCase("2", echo(2), { level: "SHOULD" })])).ok).toBe(true);
  });

  test("a run in which nothing was applicable is no success", async () => {
    const all = await judge(
      toyAdapter(() => ({ unsupported: "nothing" })),
      counting,
      { runs: 5 },
    );
    expect(all).toMatchObject({ ok: false, summary: { pass: 0, notApplicable: 4 } });
  });

  test("a function that throws, returns nothing or never returns is an error", async () => {
    const replies = { 2: () => Promise.reject(new Error("boom")), 3: () => undefined, 4: () => new Promise(() => {}) };
    const adapter = (request) => (replies[request.n] ?? toyAdapter())(request);
    const { results } = await judge(adapter, [...counting, toyCase("4", echo(4))], { timeout: 200 });
    expect(results.map(({ reason }) => reason)).toEqual([
      undefined,
      "at echo, the adapter threw Error: boom",
      expect.stringContaining("other than a JSON object"),
      expect.stringContaining("no reply within 200 ms"),
    ]);
  });

  test("a function cannot be several processes", async () => {
    expect(verdicts(await judge(toyAdapter(), [toyCase("two", (session) => session.open())]))).toEqual([
      "notApplicable",
    ]);
  });

  test("a script that throws loses no other result", async () => {
    const broken = toyCase("broken", async () => null.field);
    expect(verdicts(await judge(toyAdapter(), [counting[0], broken, counting[1]]))).toEqual(["pass", "error", "pass"]);
  });

  test("an adapter that has never worked is not tried on every case", async () => {
    const quirk = vi.fn(() => ({ error: "down" }));
    const many = Array.from({ length: 50 }, (_, n) => toyCase(String(n), echo(n)));
    expect((await judge(toyAdapter(quirk), many, { runs: 10 })).summary).toMatchObject({ pass: 0, error: 51 });
    expect(quirk).toHaveBeenCalledTimes(3);
  });
});

describe("choosing cases", () => {
  const cases = [
    toyCase("1", echo(1)),
    toyCase("10", echo(10), { rules: ["a.rule"] }),
    toyCase("2", echo(2), { refusals: ["a_code"] }),
  ];

  test.each([
    ["gate/toy/1", ["1"]],
    ["toy/1", ["1", "10"]],
    ["a.rule", ["10"]],
    ["a_code", ["2"]],
    [
      ["toy/2", "a.rule"],
      ["10", "2"],
    ],
  ])("the filter %j", async (filter, names) => {
    expect((await judge(toyAdapter(), cases, { filter })).results.map(({ id }) => id)).toEqual(
      names.map((name) => `gate/toy/${name}`),
    );
  });

  test.each([
    [{}, { filter: ["toy", "typo"] }, 'the filter "typo" matches no case'],
    [{}, { profiles: ["gates"] }, 'asked for the unknown profile "gates"'],
    [{}, { profiles: ["durable"] }, "does not declare the durable profile, only gate"],
    [{}, { timeout: 2 ** 31 }, "expected timeout to be a whole number"],
    [{}, { runs: Number.NaN }, "expected runs to be a whole number"],
    [{ profiles: ["gates"] }, {}, 'the adapter declares the unknown profile "gates"'],
    [{ profiles: [] }, {}, "declares no profile"],
    [{ version: 2, profiles: "changed" }, {}, "speaks version 2"],
  ])("with hello %j and options %j, nothing can run", async (changes, options, message) => {
    await expect(judge(() => ({ ...hello, ...changes }), cases, options)).rejects.toThrow(message);
  });
});

describe("random sequences", () => {
  const sampling = { runs: 100, seed: 8 };
  /** Wrong about numbers below 40, as the fixed cases show, and about those from `rare` on, which only chance finds. */
  const flawed = (rare) =>
    toyAdapter((n) => (n > 1 && n < 40 ? { said: "small" } : n >= rare ? { said: "large" } : undefined));
  const fixed = counting.slice(0, 2);

  test("a failure shrinks, and repeats alone from its own seed", async () => {
    const adapter = toyAdapter((n) => (n >= 97 ? { said: "wrong" } : undefined));
    const [found] = (await judge(adapter, [], sampling)).results;
    expect(found).toMatchObject({ verdict: "fail", trace: [{ detail: "97" }] });
    expect(found.sequences.runs).toBeGreaterThan(1);
    const [again] = (await judge(adapter, [], { runs: 1, seed: found.sequences.seed })).results;
    expect(again.trace).toEqual(found.trace);
  });

  test("go on past the cause of a fixed case, and do not shrink back into it", async () => {
    const report = await judge(flawed(98), fixed, { ...sampling, baseline: ["gate/toy/2"] });
    expect(report.ok).toBe(false);
    expect(report.results.at(-1)).toMatchObject({ cause: "It says large.", sameAs: undefined });
    expect(report.results.at(-1).sequences.failed).toBeGreaterThan(1);
  });

  test("need no entry in the baseline while they find no new cause, and lose one that they have", async () => {
    const report = await judge(flawed(100), fixed, { ...sampling, baseline: ["gate/toy/2"] });
    expect(report.ok).toBe(true);
    expect(report.results.at(-1)).toMatchObject({ verdict: "fail", sameAs: "gate/toy/2", sequences: { runs: 100 } });
    expect(parseBaseline(writeBaseline(report, "gate/random/sequences"))).toEqual(["gate/toy/2"]);
  });

  test("a script goes on past a known cause, still fails, and is repeated together with the case that showed it", async () => {
    const goingOn = (...rest) => ({
      ...toyCase("on", undefined, { attack: "random" }),
      sequences: () =>
        fc.constant(async (session) => {
          const finding = { expected: "2", actual: "small", cause: "It says small." };
          if (!session.isKnown(finding)) session.fail(finding);
          await echo(...rest)(session);
        }),
    });
    const run = (...rest) => judge(flawed(98), [...fixed, goingOn(...rest)], { filter: "toy/", runs: 1 });
    expect((await run(1)).results.at(-1)).toMatchObject({ verdict: "fail", sameAs: "gate/toy/2" });
    expect(renderReport(await run(99), "text", { command: [] })).toContain(
      "--filter gate/toy/2 --filter gate/toy/on --seed 1 --runs 1",
    );
  });

  test("generated attacks count those that reached their target, and do not pass if none did", async () => {
    const aimed = (name, reaches) => ({
      ...toyCase(name, undefined, { attack: name }),
      sequences: () => fc.nat(9).map((n) => async (session) => void (reaches(n) && session.reached())),
    });
    const report = await judge(toyAdapter(), [aimed("some", (n) => n < 5), aimed("none", () => false)], sampling);
    const [some, none] = report.results;
    expect(some.verdict).toBe("pass");
    expect(some.sequences.reached).toSatisfy((count) => count > 25 && count < 75);
    expect(none).toMatchObject({ verdict: "notApplicable", sequences: { runs: 100, reached: 0 } });
    expect(renderReport(report)).toContain(
      `some  100 generated, ${some.sequences.reached} reached their target, all stopped`,
    );
  });
});

describe("a baseline", () => {
  test("excuses the failures that it lists, and no others", async () => {
    const baseline = ["gate/toy/2"];
    expect(await judge(wrongAt(2), counting, { baseline })).toMatchObject({ ok: true, summary: { fail: 1 } });
    expect((await judge(wrongAt(2, 3), counting, { baseline })).ok).toBe(false);
  });

  test.each([
    ["gate/toy/1", "now passes"],
    ["gate/toy/9", "is not a case"],
    ["durable/random/sequences", "is of a profile that the adapter does not declare"],
  ])("fails the run when %s %s", async (id, reason) => {
    expect(await judge(toyAdapter(), counting, { baseline: [id] })).toMatchObject({
      ok: false,
      staleBaseline: [{ id, reason }],
    });
  });

  test("is not held against cases that were not chosen", async () => {
    expect((await judge(toyAdapter(), counting, { baseline: ["gate/toy/2"], filter: "toy/1" })).ok).toBe(true);
  });

  test("cannot make a success of a run that judged nothing", async () => {
    expect(
      (
        await judge(
          toyAdapter(() => ({ error: "down" })),
          counting,
          { baseline: counting.map(({ id }) => id) },
        )
      ).ok,
    ).toBe(false);
  });

  test("reads as people save it", () => {
    expect(parseBaseline("\ufeff# mine\r\n\r\n  a/b/c\t# why\r\nd/e.f+g\rh/i\u00a0")).toEqual([
      "a/b/c",
      "d/e.f+g",
      "h/i",
    ]);
    expect(() => parseBaseline("a/b\na/c, a/d")).toThrow(
      'line 2: expected one case id, such as gate/replay/answer-resent, got "a/c, a/d"',
    );
  });

  test("is rewritten with its comments, and its entries for cases that were not run", async () => {
    const previous = "# mine\ngate/toy/1 # fixed since\ngate/toy/3 # not run\n";
    const report = await judge(wrongAt(2), counting, { baseline: parseBaseline(previous), filter: ["toy/1", "toy/2"] });
    expect(writeBaseline(report, previous)).toBe("# mine\ngate/toy/3 # not run\ngate/toy/2  # Echoes 2.\n");
  });
});

test.each([
  [["gate/toy/1"], ["gate"]],
  [
    ["gate/toy/1", "toy/2"],
    ["gate", "durable"],
  ],
  [["gate/toy"], ["gate", "durable"]],
])("the filters %j load the profiles %j: all of them, unless each filter is an id", async (filter, profiles) => {
  const loaded = new Set();
  const load = async (name) => {
    loaded.add(name);
    return { name, cases: () => (name === "gate" ? counting : []), schemas: {} };
  };
  const adapter = (line) => (line.op === "hello" ? { ...hello, profiles: ["gate", "durable"] } : toyAdapter()(line));
  expect((await conformTo(load, adapter, { filter })).ok).toBe(true);
  expect([...loaded]).toEqual(profiles);
});
