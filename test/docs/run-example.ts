import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";

/** Runs a program of docs/examples in an empty folder, and gives what it prints. */
export async function outputOf(example: string) {
  const cwd = mkdtempSync(join(tmpdir(), "countersign-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const env = { ...process.env, COUNTERSIGN_SECRET: crypto.randomUUID(), FORCE_COLOR: "0" };
  const command = [resolve("node_modules/tsx/dist/cli.mjs"), resolve("docs/examples", example)];
  return (await promisify(execFile)(process.execPath, command, { cwd, env })).stdout;
}
