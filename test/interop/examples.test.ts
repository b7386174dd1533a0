import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { principal } from "../../docs/examples/frameworks/mcp-principal.ts";
import { nonInterference } from "../../src/extensions/index.ts";
import { createGate } from "../../src/host/index.ts";
import { setup } from "./integrations/billing.ts";

function run(example: string): string {
  const cwd = mkdtempSync(join(tmpdir(), "countersign-example-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const hook = new URL("resolve-frameworks.js", import.meta.url).href;
  const file = join(import.meta.dirname, "../../docs/examples/frameworks", example);
  const env = { ...process.env, COUNTERSIGN_SECRET: randomBytes(32).toString("hex"), FORCE_COLOR: "0" };
  return execFileSync(process.execPath, ["--import", hook, file], { cwd, env, encoding: "utf8" });
}

test.each(["ai-sdk.ts", "openai-agents.ts"])("%s asks, and pays once for two clicks", (example) => {
  const output = run(example);
  expect(output).toMatch(/125000.*PAYING/s);
  expect(output.match(/PAYING|click \d|paid invoice 1042/g)?.join()).toBe(
    "PAYING,click 1,paid invoice 1042,click 2,paid invoice 1042",
  );
});

test.each([
  ["mcp.ts", /125000.*PAYING.*paid invoice 1042/s],
  ["langchain.ts", /125000.*paid 125000 cents for invoice 1042/s],
  ["ai-sdk-helper.ts", /125000.*PAYING.*helper: Done/s],
])("%s asks, then pays", (example, output) => {
  expect(run(example)).toMatch(output);
});

test("with the MCP example's principal, what one user has read holds back neither another user nor their own next login", async () => {
  const capable = (kind: string, ifc_label: string) => ({
    description: kind,
    schema: z.object({}),
    capabilities: [{ kind, resource_type: "ledger", ifc_label, risk: "LOW" }],
    run() {},
  });
  const tools = { read: capable("READ", "SECRET"), write: capable("WRITE", "PUBLIC") };
  const extensions = [nonInterference({ clearance: () => "SECRET" })];
  const gate = createGate({ ...setup(), tools, risk: () => "allow", extensions });
  const statuses = [];
  for (const [tool, sub, sid] of [
    ["read", "alice", "1"],
    ["write", "alice", "1"],
    ["write", "bob", "1"],
    ["write", "alice", "2"],
  ] as const) {
    const caller = principal({ http: { authInfo: { clientId: "desktop-app", extra: { sub, sid } } } });
    statuses.push(caller && (await gate.agent.dispatch({ principal: caller, key: "1", tool, args: {} })).status);
  }
  expect(statuses).toEqual(["succeeded", "denied", "succeeded", "succeeded"]);
});
