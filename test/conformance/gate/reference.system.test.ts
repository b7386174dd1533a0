import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, test } from "vitest";
import { type PostgresCluster, startPostgres } from "../../stores/postgres-cluster.ts";
import { expectReferenceToPass } from "./reference.ts";

let cluster: PostgresCluster;
beforeAll(async () => {
  cluster = await startPostgres();
});
afterAll(() => cluster.destroy());

test.each(["gate", "durable", "extensions"] as const)(
  "the reference gate passes all of %s on PostgreSQL",
  async (profile) => expectReferenceToPass(await cluster.createDatabase(), profile, 30),
);

test("the reference gate passes all of gate on SQLite", async ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), "countersign-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await expectReferenceToPass(`sqlite:${join(folder, "approvals.db")}`, "gate", 15);
});
