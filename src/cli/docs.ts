import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { z } from "zod";
import { createModel, type Model, type ModelSource, model } from "../../models/model.ts";
import { checkDestination } from "../docgen/site/destination.ts";
import { requireSiteTools } from "../docgen/site-tools.ts";
import { escapeTerminal } from "../protocol/escape.ts";

/** `countersign docs DIR`. */
export function define(command: Command): void {
  command
    .description(
      "Build the documentation site: the specification, the manual, the API reference and the explorer. It works from a file or any web server, with no network.",
    )
    .argument("<DIR>", "a new or empty folder, or one that this command wrote")
    .option("--model <FILE>", "document a changed model: the default export of this JavaScript module")
    .action(async (folder: string, options: { model?: string }) => {
      checkDestination(folder);
      requireSiteTools();
      const documented = options.model === undefined ? model : await loadModel(options.model);
      const { buildSite } = await import("../docgen/site/build.ts");
      const { pages, warnings } = await buildSite(documented, folder);
      for (const warning of warnings) console.error(`warning: ${escapeTerminal(warning)}`);
      console.log(`Wrote ${pages} pages. Open ${pathToFileURL(join(folder, "index.html"))}`);
    });
}

const table = z.record(z.string(), z.object({}));
const list = z.array(z.object({}));
const modelParts = z.object({ chart: table, steps: table, shapes: table, observations: list, invariants: list });

async function loadModel(file: string): Promise<Model> {
  if (!existsSync(file)) throw new Error(`${file} does not exist`);
  const { default: source }: { default: ModelSource } = await import(pathToFileURL(resolve(file)).href);
  if (!modelParts.safeParse(source).success) {
    throw new Error(
      `${file} must export a model by default, such as createModel from "countersign-protocol/model" returns`,
    );
  }
  return createModel(source);
}
