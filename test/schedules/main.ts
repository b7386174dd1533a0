// Runs every schedule of every scenario, and prints how many there were. Words on the command line pick families by name.
import { exploreFamily } from "./explore.ts";
import { families } from "./scenarios.ts";
import { starts } from "./starts.ts";

// Hundreds of thousands of errors are thrown on purpose, and nobody reads where.
Error.stackTraceLimit = 0;

const words = process.argv.slice(2);
const row = (name: string, ...cells: unknown[]) =>
  console.log(name.padEnd(48) + cells.map((cell) => cell.toLocaleString("en").padStart(12)).join(""));
const secondsSince = (earlier?: NodeJS.CpuUsage) => Math.round(process.cpuUsage(earlier).user / 1e6);

async function main(): Promise<void> {
  row("", "Scenarios", "Schedules", "CPU seconds");
  const total = { scenarios: 0, schedules: 0 };
  for (const family of families.filter(({ name }) => words.every((word) => name.includes(word)))) {
    const began = process.cpuUsage();
    const { scenarios, schedules, violations } = await exploreFamily(family, starts);
    row(family.name, scenarios, schedules, secondsSince(began));
    for (const report of violations) console.log(`\nFAIL  ${report}\n`);
    if (violations.length > 0) process.exitCode = 1;
    total.scenarios += scenarios;
    total.schedules += schedules;
  }
  row("All", total.scenarios, total.schedules, secondsSince());
}

main();
