/** Every file that is made from the runs. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeBaseline } from "../../conformance/baseline.ts";
import { packageRoot } from "../root.ts";
import { failuresOf, scorecard, summary } from "./page.ts";
import type { EntrantRun } from "./runs.ts";

const inRepository = (path: string): string => join(packageRoot, path);

/** The text that each should have, by its path. Our own entrants have no baseline. */
export function filesOf(runs: readonly EntrantRun[]): Map<string, string> {
  const files = new Map([[inRepository("docs/scorecard.md"), scorecard(runs, failuresOf(runs))]]);
  for (const { entrant, report } of runs.filter((run) => run.entrant.kind !== "countersign"))
    files.set(inRepository(`test/interop/baselines/${entrant.name}.txt`), writeBaseline(report));

  const readme = inRepository("README.md");
  const marked = /(?<=<!-- scorecard -->\n).*?(?=<!-- \/scorecard -->)/s;
  files.set(readme, readFileSync(readme, "utf8").replace(marked, `${summary(runs)}\n`));
  return files;
}
