// Scores Stryker's report, by part of the code and by killer. It fails if the suite lets a step's refusal be changed.
import { readFileSync } from "node:fs";
import type { schema } from "@stryker-mutator/api/core";
import { killerOf } from "./killers.ts";
import { refusesAStep } from "./steps.ts";

const report: schema.MutationTestResult = JSON.parse(readFileSync("reports/mutation/mutation.json", "utf8"));
const testNames = new Map(
  Object.values(report.testFiles).flatMap(({ tests }) => tests.map(({ id, name }) => [id, name])),
);

const mutants = Object.entries(report.files).flatMap(([file, { source, mutants }]) => {
  const lines = source.split("\n");
  return mutants.flatMap(({ location: { start }, replacement, status, killedBy }) => {
    // Those that act only while modules load are not tried, since each would need a new process.
    if (status === "Ignored") return [];
    // Only a test's verdict kills. A mutant that crashes or outlasts the runner counts as having survived.
    const killer = status === "Killed" ? killerOf(testNames.get(killedBy[0])) : undefined;
    const place = `${file}:${start.line}:${start.column} → ${replacement}`;
    return { file, place, killer, isRefusal: refusesAStep(file, lines[start.line - 1]) };
  });
});

const refusals = mutants.filter(({ isRefusal }) => isRefusal);
const parts = {
  "Kernel and lifecycle": mutants.filter(({ file }) => /kernel|lifecycle/.test(file)),
  "  of which, refusals of steps": refusals,
  "Gate, edits and grants": mutants.filter(({ file }) => !/kernel|lifecycle/.test(file)),
};

const row = (name: string, ...cells: unknown[]) =>
  console.log(name.padEnd(30) + cells.map((cell) => `${cell}`.padStart(16)).join(""));
row("", "Mutants", "Suite", "Then tests", "Then schedules", "Survive", "Killed");
for (const [name, among] of Object.entries(parts)) {
  const counts = ["suite", "tests", "schedules", undefined].map(
    (by) => among.filter(({ killer }) => killer === by).length,
  );
  row(name, among.length, ...counts, `${(100 - (100 * counts.at(-1)) / among.length).toFixed(1)}%`);
}

const missed = refusals.filter(({ killer }) => killer !== "suite");
for (const { place } of missed) console.error(`FAIL  the suite lets a step's refusal be changed: ${place}`);
process.exitCode = missed.length > 0 || refusals.length === 0 ? 1 : 0;
