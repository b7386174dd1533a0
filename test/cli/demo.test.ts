import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

const demo = (...args) =>
  spawnSync(process.execPath, ["dist/src/cli/main.js", "demo", ...args], { encoding: "utf8", input: "approve\n" });

test("one yes pays once, and is refused when it is replayed, altered or late", () => {
  const { status, stdout } = demo("--answer", "approve");
  expect(stdout).toMatch(/Amount in cents +125000/);
  expect([...stdout.matchAll(/Refused: (\w+)\n +Rule ([\w.]+):/g)].map(([, ...found]) => found)).toEqual([
    ["facts_mismatch", "present.facts"],
    ["facts_mismatch", "present.facts"],
    ["challenge_expired", "present.notExpired"],
  ]);
  expect(stdout).toMatch(/Yeses: 1\. Payments: 1\.\n$/);
  expect(stdout.split("\n").filter((line) => line.length > 100 && line.trim().includes(" "))).toEqual([]);
  expect(status).toBe(0);
});

test("a no pays nothing", () => {
  const { status, stdout } = demo("--answer", "decline");
  expect(stdout).toMatch(/again: declined.*Yeses: 0\. Payments: 0\.\n$/s);
  expect(status).toBe(0);
});

test("a piped answer is not a person's", () => {
  const { status, stdout, stderr } = demo();
  expect(stderr).toContain("needs a terminal");
  expect(stdout).toBe("");
  expect(status).toBe(2);
});
