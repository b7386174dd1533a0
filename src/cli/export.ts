import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { model } from "../../models/model.ts";
import { statelyModule } from "../../models/stately.ts";
import { exportedFiles } from "../conformance/export.ts";
import { escapeTerminal } from "../protocol/escape.ts";
import { tuneForShortRun } from "./short-run.ts";

/** `countersign export`. */
export function define(command: Command): void {
  command
    .description("Write the cases, schemas and vectors as plain JSON, and the statechart for Stately's editor.")
    .argument("<dir>", "the folder to write into; it is made if need be, and nothing in it is deleted")
    .action(async (folder: string) => {
      tuneForShortRun();
      const files = (await exportedFiles()).set("statechart.js", statelyModule(model.chart));
      for (const [name, text] of files) {
        const path = join(folder, name);
        await mkdir(dirname(path), { recursive: true });
        await writeFile(path, text);
      }
      console.log(`Wrote ${files.size} files to ${escapeTerminal(folder)}. Start from index.json.`);
    });
}
