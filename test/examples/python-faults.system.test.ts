/** Mistakes that a port to Java, Go or Python might well make, each planted in the Python example, and the case that finds it. */
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { childProcess, conform } from "../../src/conformance/index.ts";
import { faults } from "./python-faults.ts";

test.for(faults)("$fault", async ({ file, right, wrong, caughtBy }) => {
  const folder = mkdtempSync(join(tmpdir(), "countersign-python-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync("docs/examples/python", folder, { recursive: true });
  const source = readFileSync(join(folder, file), "utf8");
  expect(source).toContain(right);
  writeFileSync(
    join(folder, file),
    source.replace(right, () => wrong),
  );

  const adapter = childProcess(["python3", "-S", "-B", join(folder, "lifecycle_adapter.py")]);
  const [result] = (await conform(adapter, { profiles: [caughtBy.split("/")[0]], filter: caughtBy })).results;
  expect(result).toMatchObject({ id: caughtBy, verdict: "fail" });
  expect(result.inControl).toBeUndefined();
});
