/** The site's scripts, each bundled as a classic script, since browsers load no module from a file. */
import { dirname, extname } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import type { Model, ModelSource } from "../../../models/model.ts";
import type { SearchEntry } from "./browser/search.ts";

const here = fileURLToPath(import.meta.url);

/** The real model, machine and search. A model's rules are data, so it travels as JSON and XState builds its machine again. */
export async function explorerScript({ chart, steps, shapes, observations, invariants }: Model): Promise<string> {
  const source: ModelSource = { chart, steps, shapes, observations, invariants };
  const search = await bundle(`import ${pathOf("../explorer/search-worker")};`);
  return bundle(
    `import { start } from ${pathOf("../explorer/start")}; start(${JSON.stringify(source)}, ${JSON.stringify(search)});`,
  );
}

/** The site's search, with all that it can find. */
export function searchScript(entries: readonly SearchEntry[]): Promise<string> {
  return bundle(`import { startSearch } from ${pathOf("./browser/search")}; startSearch(${JSON.stringify(entries)});`);
}

/** What every page runs. */
export function pageScript(): Promise<string> {
  return bundle(`import ${pathOf("./browser/page")};`);
}

function pathOf(module: string): string {
  return JSON.stringify(module + extname(here));
}

async function bundle(contents: string): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: dirname(here) },
    bundle: true,
    format: "iife",
    minify: true,
    write: false,
    logLevel: "silent",
  });
  return outputFiles.map(({ text }) => text).join("");
}
