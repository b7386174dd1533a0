import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { calls } from "../../docs/examples/support/calls.ts";

test("the support agent asks about each of its tools, as docs/tools.md shows, and runs it", {
  timeout: 120_000,
}, async () => {
  const cwd = mkdtempSync(join(tmpdir(), "countersign-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const env = { ...process.env, COUNTERSIGN_SECRET: crypto.randomUUID() };
  const command = [resolve("node_modules/tsx/dist/cli.mjs"), resolve("docs/examples/support/main.ts")];
  const { stdout } = await promisify(execFile)(process.execPath, command, { cwd, env });
  const read = (name) => readFileSync(join(cwd, name), "utf8");

  for (const tool of Object.keys(calls)) expect(stdout).toContain(`\n${tool}: {"status":"succeeded"`);
  expect(stdout).not.toContain(`"${calls.refund.pin}"`);
  expect(read("journal.jsonl")).toContain('"weekday":4');
  expect(read("limits.ts")).toContain(calls.editFile.replace);
  expect(read(calls.write_file.path)).toBe(calls.write_file.content);

  const timeless = (text) => text.replace(/[\d-]{10} [\d:]{8} UTC/g, "");
  const shown = [...readFileSync("docs/tools.md", "utf8").matchAll(/^```text\n(.*?)^```$/gms)];
  expect(shown).not.toEqual([]);
  for (const [, text] of shown) expect(timeless(stdout)).toContain(timeless(text));
});
