import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

const scratch = mkdtempSync(join(tmpdir(), "countersign-install-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const env = { ...process.env, COUNTERSIGN_SECRET: "0123456789abcdef".repeat(4) };
const npm = (cwd, ...args) => execFileSync("npm", args, { cwd, encoding: "utf8", stdio: "pipe" });
const install = (cwd, ...args) => npm(cwd, "install", "--no-audit", "--no-fund", "--prefer-offline", ...args);

let tarball = "";
beforeAll(() => {
  const [{ filename }] = JSON.parse(npm(".", "pack", "--json", "--ignore-scripts", "--pack-destination", scratch));
  tarball = join(scratch, filename);
});

/** An application that has its own packages already, and then installs this one. */
function application(name, source, neighbours = []) {
  const cwd = join(scratch, name);
  const run = (file, ...args) => spawnSync(file, args, { cwd, encoding: "utf8", env });
  const bin = (command, ...args) => run(join(cwd, "node_modules/.bin", command), ...args);

  beforeAll(() => {
    mkdirSync(cwd);
    writeFileSync(join(cwd, "package.json"), JSON.stringify({ private: true, type: "module" }));
    copyFileSync("docs/examples/gate.ts", join(cwd, "gate.ts"));
    if (neighbours.length > 0) install(cwd, "--save-exact", ...neighbours);
    install(cwd, source());
  });

  const expectExampleToRun = (...args) => {
    const { status, stdout, stderr } = run(process.execPath, ...args);
    expect(stdout, stderr).toMatch(/confirmation_required.*succeeded/s);
    expect(status).toBe(0);
  };
  test("the README's gate example runs as printed", () => {
    expectExampleToRun("--import", import.meta.resolve("tsx"), "gate.ts");
  });

  if (neighbours.some((neighbour) => neighbour.startsWith("typescript@"))) {
    test("the application's own compiler accepts that example", () => {
      const options = "--noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node".split(" ");
      expect(bin("tsc", ...options, "gate.ts")).toMatchObject({ status: 0, stdout: "" });
    });
  }
  return { cwd, run, bin, expectExampleToRun };
}

describe("installed from git, alone", () => {
  const { run, bin } = application("git", () => `git+${pathToFileURL(".")}`);

  test("conform judges the reference implementation, under the name that the docs give npx", () => {
    const options = "--profile encoding --format json".split(" ");
    const { status, stdout } = run("npx", "--offline", "countersign-protocol", "conform", ...options);
    expect(JSON.parse(stdout).summary).toMatchObject({ fail: 0, error: 0 });
    expect(status).toBe(0);
  });

  test("prove says how to install the solver", () => {
    expect(bin("countersign", "prove")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/npm install.*z3-solver/),
    });
  });
});

describe("installed from a tarball, beside TypeScript 5.9, esbuild 0.25, pg 8.16 and ai 6", () => {
  const neighbours = ["typescript@5.9", "esbuild@0.25", "pg@8.16", "ai@6", "@types/node@20"];
  const { cwd, bin, expectExampleToRun } = application("older", () => tarball, neighbours);

  test("conform judges the reference implementation", () => {
    expect(bin("countersign", "conform", "--filter", "lifecycle/replay/", "--runs", "0").status).toBe(0);
  });

  test.each([
    ["by default", "gate.cjs", []],
    ["as a module", "gate.mjs", ["--format=esm"]],
  ])("esbuild's bundle of a gate with a policy, made %s, runs where nothing is installed", (_, name, options) => {
    copyFileSync("test/package/bundled-gate.js", join(cwd, "bundled-gate.js"));
    const outfile = join(scratch, name);
    const built = bin("esbuild", "bundled-gate.js", "--bundle", "--platform=node", ...options, `--outfile=${outfile}`);
    expect(built.status, built.stderr).toBe(0);
    expectExampleToRun(outfile);
  });

  test("a bundle of the README's example runs, with SQLite's native driver left out of it", () => {
    bin("esbuild", "gate.ts", "--bundle", "--platform=node", "--format=esm", "--external:libsql", "--outfile=out.js");
    expectExampleToRun("out.js");
  });
});

describe("installed from a tarball, beside TypeScript 7", () => {
  const { bin } = application("newer", () => tarball, ["typescript@7", "@types/node@20"]);

  test("docs says that it needs another compiler, and how to keep this one", () => {
    const refusal = expect.stringMatching(/cannot be built with typescript 7.*empty folder.*typescript@6/);
    expect(bin("countersign", "docs", "site")).toMatchObject({ status: 2, stderr: refusal });
  });
});
