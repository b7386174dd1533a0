import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../stores/postgres-cluster.ts";
import { machine } from "./harness.ts";

test("with PostgreSQL, another approver's yes runs the call, and nothing runs while the database is down", async () => {
  const cluster = await startPostgres();
  onTestFinished(() => cluster.destroy());
  const { start, policy, inbox, calls, state } = machine();
  const otherwise = { verdict: "confirm", approver: "bob" };
  const proxy = start(policy({ postgres: await cluster.createDatabase(), otherwise }));
  expect(await proxy.status("write")).toBe("confirmation_required");
  await (await inbox()).answer("affirmative", "bob");

  await cluster.stop();
  expect([await proxy.status("write"), calls()]).toEqual(["unavailable", []]);
  await cluster.start();
  expect([await proxy.status("write"), calls().length]).toEqual(["done", 1]);
  expect(readdirSync(state)).not.toContain("approvals.db");
});
