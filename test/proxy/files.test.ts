import { chmodSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readPolicy } from "../../src/proxy/policy.ts";
import { StateFolder } from "../../src/proxy/state.ts";
import { machine } from "./harness.ts";

describe("the policy file", () => {
  const read = (policy, flags = {}) => readPolicy({ file: machine().policy(policy)[1], ...flags });

  test("reads the same with a BOM, CRLF and blank lines", () => {
    const policy = read('\ufeff\r\n{\r\n  "tools": { "read": "allow" },\r\n\r\n  "otherwise": "deny"\r\n}\r\n');
    expect([policy.of("read").risk, policy.of("write").risk, policy.of("constructor").risk]).toEqual([
      "allow",
      "deny",
      "deny",
    ]);
  });

  test.each([
    [{ tool: {} }, 'policy: Unrecognized key: "tool"'],
    [{ tools: { read: "alow" } }, 'policy.tools.read: Invalid option: expected one of "allow"'],
    [{ tools: { read: null } }, "policy.tools.read: "],
    [{ tools: { read: { verdict: "confirm", aprovers: ["bob"] } } }, 'Unrecognized key: "aprovers"'],
    [{ tools: { read: { verdict: "confirm", approvers: ["bob"], quorum: 2 } } }, "a quorum of at most 1"],
    [{ rules: [{ id: "a", verdict: "deny", wehn: "true" }] }, 'rules.0: Unrecognized key: "wehn"'],
    [{ rules: [{ id: "a", verdict: "deny", when: "arg.path == 1" }] }, "rules.0.when: "],
    [{ rules: [{ id: "a", verdict: "pass" }] }, "can only make a tool's verdict stricter"],
    [{ postgres: "db.example" }, "policy.postgres: expected a URL"],
    ['{"tools":{"read":"deny","read":"allow"}}', "expected each key once in an object at line 1"],
    ["", "expected JSON"],
  ])("refuses %j", (policy, message) => {
    expect(() => read(policy)).toThrow(/policy\.json: /);
    expect(() => read(policy)).toThrow(message);
  });

  test("is never overruled by an option", () => {
    expect(() => read({ tools: { write: "deny" } }, { allow: ["write"] })).toThrow("contradicts");
    expect(() => readPolicy({ allow: ["write"], deny: ["write"] })).toThrow("contradicts");
  });

  test("stops the proxy before the server starts, if it is unfit", async () => {
    const { start, policy, folder } = machine();
    const proxy = start(policy({ tool: {} }));
    expect(await proxy.exited).toBe(2);
    await proxy.logged('Unrecognized key: "tool"');
    expect(readdirSync(folder)).not.toContain("pids");
  });
});

describe("the state folder", () => {
  test("is the user's alone, and has one secret though two proxies start at once", async () => {
    const { start, state, inbox } = machine();
    await Promise.all([start(), start(["--session", "s"])].map((proxy) => proxy.call("write")));
    expect(await (await inbox()).pending()).toHaveLength(2);
    const open = ["", ...readdirSync(state, { recursive: true })].filter(
      (file) => statSync(join(state, file)).mode & 0o077,
    );
    expect(open).toEqual([]);
  });

  test("is refused if its secret is open to others, cut short or lost", () => {
    const { state } = machine();
    const file = join(new StateFolder(state).folder, "secret");
    writeFileSync(file, `\ufeff${"a".repeat(32)}\r\n\r\n${"b".repeat(32)}\r\n`);
    expect(new StateFolder(state).secrets).toEqual(["a".repeat(32), "b".repeat(32)]);
    writeFileSync(file, "");
    expect(() => new StateFolder(state)).toThrow("at least 32 characters");
    chmodSync(file, 0o644);
    expect(() => new StateFolder(state)).toThrow("chmod 600");
    rmSync(file);
    writeFileSync(join(state, "approvals.db"), "");
    expect(() => new StateFolder(state)).toThrow("is missing. Restore it");
  });
});
