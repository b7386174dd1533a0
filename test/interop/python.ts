/** The Python of environment.yml, with the kit and the scripted model on its path. */
import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";

const here = (path: string): string => join(import.meta.dirname, path);

/** Runs a file of this folder to its end. */
export function runPython(file: string, args: readonly string[], options: SpawnSyncOptions) {
  const env = { ...process.env, PYTHONPATH: ["../../src/adapter/kit", "frameworks"].map(here).join(delimiter) };
  const run = spawnSync(here("node_modules/.python/bin/python"), ["-B", here(file), ...args], { ...options, env });
  if (run.error) throw new Error("expected the Python that `npm run install:interop` installs", { cause: run.error });
  return run;
}
