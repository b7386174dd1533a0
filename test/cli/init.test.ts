import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";

let cwd: string;
beforeEach(() => {
  cwd = mkdtempSync(join(tmpdir(), "countersign-init-"));
});
afterEach(() => rmSync(cwd, { recursive: true }));

const init = (...args) =>
  spawnSync(process.execPath, [resolve("dist/src/cli/main.js"), "init", ...args], { cwd, encoding: "utf8" });

test("it writes the kit beside the Python template, and says how to run it", () => {
  expect(init()).toMatchObject({ status: 0, stdout: expect.stringContaining("conform -- python3 adapter.py") });
  expect(readdirSync(cwd)).toEqual(["adapter.py", "countersign_adapter.py", "gate.py"]);
});

test("it makes the folder for the TypeScript template", () => {
  expect(init("tests/approval", "--language", "typescript").status).toBe(0);
  expect(readdirSync(join(cwd, "tests/approval"))).toEqual(["adapter.ts", "gate.ts"]);
});

test("it replaces nothing, and says which files differ", () => {
  init();
  writeFileSync(join(cwd, "gate.py"), "mine");
  const { stdout } = init();
  expect(readFileSync(join(cwd, "gate.py"), "utf8")).toBe("mine");
  expect(stdout).toMatch(/^kept +adapter.py\nkept +gate.py, which differs/);
});

test("a language that it has no template for is an error that names those it has", () => {
  expect(init("--language", "go")).toMatchObject({ status: 2, stderr: expect.stringContaining("python, typescript") });
});
