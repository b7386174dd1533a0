import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { childProcess, conform, parseBaseline, renderReport } from "../../src/conformance/index.ts";

export const folder = "docs/examples/gate-adapter";
const baseline = parseBaseline(readFileSync(`${folder}/baseline.txt`, "utf8"));

/** Runs an adapter of the manual, expects just the failures of its baseline, and returns the report for people. */
export async function expectExampleToMatchBaseline(command: string[]): Promise<string> {
  const report = await conform(childProcess(command), { baseline, runs: 20, timeout: 30_000 });
  expect(report.ok, renderReport(report, "text")).toBe(true);
  expect(report.summary.error).toBe(0);
  return renderReport({ ...report, results: report.results.map(({ known, ...result }) => result) }, "text");
}

/**
 * Runs an adapter in released/, which holds the manual's examples as version 0.1.0 had them, written without a kit.
 * Their gate has the same faults as today's, so they may fail nothing else.
 */
export async function expectReleasedExampleToRun(command: string[]): Promise<void> {
  const { results, summary } = await conform(childProcess(command), { baseline, runs: 0, timeout: 30_000 });
  const unexpected = results.filter(({ verdict, known, declined }) => declined || (verdict === "fail" && !known));
  expect(unexpected.map(({ id }) => id)).toEqual([]);
  expect(summary.error).toBe(0);
  // So many passed in that release.
  expect(summary.pass).toBeGreaterThanOrEqual(102);
}
