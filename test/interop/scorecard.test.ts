import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { conform, renderReport } from "../../src/conformance/index.ts";
import { confirmationsOf, entrants } from "../../src/docgen/scorecard/entrants.ts";
import { filesOf } from "../../src/docgen/scorecard/files.ts";
import { failuresOf } from "../../src/docgen/scorecard/page.ts";
import { adapterOf, type EntrantRun, runAll, timeout } from "../../src/docgen/scorecard/runs.ts";

let runs: EntrantRun[];
beforeAll(async () => {
  runs = await runAll();
});

test("the page, the baselines and the README's summary are what a fresh run gives", () => {
  for (const [path, text] of filesOf(runs))
    expect.soft(text, `${path} is out of date: npm run scorecard`).toBe(readFileSync(path, "utf8"));
});

test("each difference on the page is confirmed with its framework alone", () => {
  const unconfirmed = failuresOf(runs).flatMap(({ entrant: { framework }, difference: { name } }) => {
    const tests = readFileSync(new URL(confirmationsOf(framework), import.meta.url), "utf8");
    return new RegExp(`["']${name}: `).test(tests) ? [] : `${framework}: ${name}`;
  });
  expect([...new Set(unconfirmed)]).toEqual([]);
});

// Faults that users of these frameworks have met. A suite that passed one would have a gap.
test.each([
  ["langgraph-python-strongest", "ignored no"],
  ["langgraph-python-basic", "yes spent again"],
  ["mastra-basic", "yes spent again"],
  ["mastra-suspend", "self-approval"],
])("%s fails a MUST for the difference %s", (name, kind) => {
  const found = failuresOf(runs).filter(({ entrant, difference }) => entrant.name === name && difference.name === kind);
  expect(found.map(({ result }) => `${result.level} ${result.harm}`)).toContain("MUST unapproved");
});

describe.each(entrants.filter(({ kind }) => kind === "countersign"))("$name", (entrant) => {
  test("passes the gate profile, and the durable profile on SQLite, with no baseline", () => {
    const [{ report }] = runs.filter((run) => run.entrant === entrant) as [EntrantRun];
    expect(report.ok, renderReport(report, "text")).toBe(true);
    expect(new Set(report.results.map(({ profile }) => profile))).toEqual(new Set(["gate", "durable"]));
  });

  test.concurrent("passes random sequences in both", async () => {
    const report = await conform(adapterOf(entrant), { filter: "random", runs: 30, timeout });
    expect(report.ok, renderReport(report, "text")).toBe(true);
    const passed = report.results.filter(({ verdict }) => verdict === "pass").map(({ id }) => id);
    expect(passed).toEqual(expect.arrayContaining(["gate/random/sequences", "durable/random/sequences"]));
  });
});
