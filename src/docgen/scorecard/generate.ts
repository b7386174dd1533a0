/** `npm run scorecard`: runs every entrant, then writes the page, the baselines and the README's summary. */
import { writeFileSync } from "node:fs";
import { filesOf } from "./files.ts";
import { summary } from "./page.ts";
import { runAll } from "./runs.ts";

const runs = await runAll();
for (const [path, text] of filesOf(runs)) writeFileSync(path, text);
console.log(summary(runs));
