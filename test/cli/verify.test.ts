import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, expect, test } from "vitest";
import { call } from "../host/gate/application.ts";
import { signingTeam } from "../receipts/team.ts";

const cwd = mkdtempSync(join(tmpdir(), "countersign-verify-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const team = signingTeam();
const receipt = await team.complete(call({ args: { to: "x\u001b[2J\nVALID" } }));
const { value: exported } = await team.host.receipts()[Symbol.asyncIterator]().next();
const asWindowsSavesIt = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}\r\n\r\n`;
writeFileSync(join(cwd, "keys.json"), asWindowsSavesIt(JSON.stringify(team.host.keys(), null, 2)));
writeFileSync(join(cwd, "others.json"), JSON.stringify(team.deploy({ host: "payroll" }).host.keys()));
writeFileSync(join(cwd, "approvers.json"), JSON.stringify({ keys: team.keys }));

function verify(input, ...args) {
  const command = [resolve("dist/src/cli/main.js"), "verify", ...args];
  return spawnSync(process.execPath, command, { cwd, input, encoding: "utf8" });
}

test("it prints what was shown, who agreed and what became of the call, with the agent's text as text", () => {
  const keys = ["--keys", "keys.json", "--keys", "others.json", "--approvers", "approvers.json"];
  const { status, stdout } = verify(asWindowsSavesIt(`${receipt}\n\n${exported}`), "-", ...keys);
  expect(stdout).toMatch(
    /^VALID: Pay someone\n.*"bob" at [^\n]*signed by their passkey.*succeeded.*2 of 2 receipts verified\.\n$/s,
  );
  expect([status, stdout.includes("\u001b"), stdout.match(/^VALID/gm).length]).toEqual([0, false, 2]);
});

test("it says when it has not checked the passkeys", () => {
  expect(verify(receipt, "-", "--keys", "keys.json", "--quiet").stdout).toMatch(
    /^1 of 1 receipt verified.\n.*NOT checked/,
  );
});

test("it names each line that is wrong, and goes on", () => {
  const lines = [`${receipt.slice(0, -4)}AAAA`, receipt, "{", exported.replace(/"id":"./, '"id":"x')];
  const { status, stdout } = verify(lines.join("\n"), "-", "--keys", "keys.json", "--quiet");
  expect([status, stdout.match(/line \d: \w+|\d of \d/g)]).toEqual([
    1,
    ["line 1: bad_signature", "line 3: malformed", "line 4: malformed", "1 of 4"],
  ]);
});

test.each([
  [["-", "--keys", "keys.json"], "holds no receipt"],
  [["missing.jws", "--keys", "keys.json"], "missing.jws"],
  [["-", "--keys", "approvers.json"], "approvers.json.keys.0.kty"],
  [["-"], "--keys"],
])("with %j it cannot run", (args, words) => {
  expect(verify("\n", ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});
