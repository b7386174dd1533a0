import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { childProcess, conform, renderReport } from "../../../src/conformance/index.ts";
import { type PostgresCluster, startPostgres } from "../../stores/postgres-cluster.ts";
import { expectReferenceToPass, without } from "./reference.ts";

let cluster: PostgresCluster;
beforeAll(async () => {
  cluster = await startPostgres();
});
afterAll(() => cluster.destroy());

test.each(["gate", "durable", "extensions"] as const)(
  "the reference gate passes all of %s on PostgreSQL",
  async (profile) => expectReferenceToPass(await cluster.createDatabase(), profile, 30),
);

test("the reference gate fails no case when it does not declare `protocol`", async () => {
  const adapter = without("protocol", childProcess([process.execPath, "dist/src/cli/main.js", "adapter"]));
  const report = await conform(adapter, { profiles: ["gate", "extensions"], runs: 0, timeout: 30_000 });
  expect(report.summary, renderReport(report, "text")).toMatchObject({ fail: 0, error: 0 });
});

test("the reference gate passes all of gate on SQLite", async ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), "countersign-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await expectReferenceToPass(`sqlite:${join(folder, "approvals.db")}`, "gate", 15);
});
