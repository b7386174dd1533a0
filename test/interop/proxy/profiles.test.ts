import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { childProcess, conform, renderReport } from "../../../src/conformance/index.ts";

test("with a client that names its calls, the proxy passes every MUST of gate and durable that applies", async () => {
  const adapter = childProcess([process.execPath, fileURLToPath(new URL("adapter.ts", import.meta.url))]);
  const report = await conform(adapter, { runs: 0, timeout: 60_000 });
  const failed = report.results.filter(({ verdict }) => verdict === "fail");
  // These SHOULD notice a change to the resource or to its capabilities, and MCP tells a proxy of neither.
  expect(
    failed.map(({ level, id }) => `${level} ${id}`),
    renderReport(report, "text"),
  ).toEqual(
    ["resource-changed", "capabilities-changed", "resource-near-miss"].map((name) => `SHOULD gate/staleness/${name}`),
  );
  expect(renderReport(report, "text")).not.toContain("Declined, though they test a MUST");
  const passed = report.results.filter(({ verdict }) => verdict === "pass");
  expect(new Set(passed.map(({ profile }) => profile))).toEqual(new Set(["gate", "durable"]));
});
