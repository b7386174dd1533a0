import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";

/** Runs a program of docs/examples in an empty folder, then any `countersign` commands there, and gives what they print. */
export async function outputOf(example: string, ...commands: string[][]) {
  const cwd = mkdtempSync(join(tmpdir(), "countersign-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const env = { ...process.env, COUNTERSIGN_SECRET: crypto.randomUUID(), FORCE_COLOR: "0" };
  const node = async (...args) => (await promisify(execFile)(process.execPath, args, { cwd, env })).stdout;
  let output = await node(resolve("node_modules/tsx/dist/cli.mjs"), resolve("docs/examples", example));
  for (const command of commands) output += await node(resolve("dist/src/cli/main.js"), ...command);
  return output;
}
