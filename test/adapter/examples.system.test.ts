import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, test } from "vitest";
import { expectExampleToMatchBaseline, expectReleasedExampleToRun } from "./examples.ts";

test("the Python adapter that init writes has the same failures as the TypeScript one", async () => {
  const folder = mkdtempSync(join(tmpdir(), "countersign-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  execFileSync(process.execPath, ["dist/src/cli/main.js", "init", folder]);
  await expectExampleToMatchBaseline(["python3", join(folder, "adapter.py")]);
});

test("a Python adapter written from the first release's manual still runs", async () => {
  await expectReleasedExampleToRun(["python3", "-B", "test/adapter/released/adapter.py"]);
});
