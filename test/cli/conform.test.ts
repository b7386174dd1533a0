import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { expect, test } from "vitest";
import { scratchFile, survivors } from "../conformance/fixtures/processes.ts";

const main = ["dist/src/cli/main.js", "conform"];
const conform = (...args) => spawnSync(process.execPath, [...main, ...args], { encoding: "utf8" });

/** An adapter for the `encoding` profile, as a command. `reply` is the source of an expression over `text` and `id`. */
const adapter = (reply, setUp = "") => [
  "--",
  process.execPath,
  "-e",
  `${setUp}; require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, op, text } = JSON.parse(line);
    const reply = op === "hello" ? { version: 1, implementation: "naive", profiles: ["encoding"] } : op === "reset" ? {} : ${reply};
    if (reply) console.log(JSON.stringify({ id, ...reply }));
  })`,
];
const naive = adapter("{ ok: true, effects: [], text: JSON.stringify(text) }");

test("with no command it judges the reference adapter, and JSON is all that it prints", () => {
  const { status, stdout, stderr } = conform("--profile", "encoding", "--format", "json");
  const { summary, results, adapter } = JSON.parse(stdout);
  expect([status, stderr]).toEqual([0, ""]);
  expect(adapter.implementation).toContain("countersign-protocol");
  expect(summary).toEqual({ pass: results.length, fail: 0, error: 0, notApplicable: 0 });
  expect(results[0]).toMatchObject({
    id: "encoding/canonical/white-space",
    profile: "encoding",
    attack: "honest",
    rules: [],
    verdict: "pass",
  });
});

test("failures exit with 1 until a baseline lists them", () => {
  const file = scratchFile("known.txt");
  const failed = conform("--filter", "quote/", "--trace", ...naive);
  expect(failed.status).toBe(1);
  expect(failed.stderr).toContain('1 → {"id":1,"op":"hello","version":1}\n1 ← {"id":1,');
  expect(failed.stderr).not.toContain("\u202e");

  expect(conform("--filter", "quote/", "--write-baseline", file, ...naive).status).toBe(0);
  expect(readFileSync(file, "utf8")).toContain("encoding/quote/direction-override  # ");
  expect(conform("--filter", "quote/", "--baseline", file, ...naive).status).toBe(0);
});

test("a baseline excuses a run of known failures alone, unless not even their honest runs complete", () => {
  const file = scratchFile("known.txt");
  const known = (command, flag) => conform("--filter", "encoding/intake/duplicate-key", flag, file, ...command);
  const lax = adapter("{ ok: true, effects: [], text }");
  const broken = adapter("{ ok: true, effects: [], text: '' }");
  expect(known(broken, "--write-baseline").stderr).toContain("not one honest run completed");
  expect([known(lax, "--write-baseline").status, known(lax, "--baseline").status]).toEqual([0, 0]);
  expect(known(broken, "--baseline")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("Not one honest run"),
  });
});

test("a run of honest cases alone claims nothing about attacks", () => {
  expect(conform("--filter", "gate/honest/yes").stdout).toMatch(/No attack was tried.\n$/);
});

test("it prints commands that can be pasted where it was run, installed or not", () => {
  const link = scratchFile("node_modules/.bin/countersign");
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(resolve(main[0]), link);
  const { stdout } = spawnSync(process.execPath, [link, "conform", "--filter", "quote/", ...naive], {
    encoding: "utf8",
  });
  expect(stdout).toContain("repeat:   npx countersign-protocol conform --filter");
  expect(conform("--filter", "quote/", ...naive).stdout).toContain(`repeat:   node ${main.join(" ")} --filter`);
});

test.each([
  [["--filter", "quote/", "--"], "expected a command after --"],
  [["--", "python3 adapter.py"], "leave out the quotes"],
  [["--", process.execPath, "-e", "(function f(n) { n ? f(n - 1) : nameless })(20)"], "nameless is not defined"],
  [["--bogus"], "unknown option '--bogus'"],
  [["--runs", "many"], "Expected a whole number"],
  [["--baseline", "no-such-file"], "cannot read the baseline no-such-file"],
  [["--write-baseline", "package.json"], "cannot read the baseline package.json: line 1"],
  [["--", process.execPath, "-e", "console.log('\\x1b[2J')"], "not JSON (logs belong on standard error): \\u001b[2J"],
])("%j cannot run, and says why in one line", (args, cause) => {
  const { status, stdout, stderr } = conform(...args);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr.trimEnd().split("\n")).toEqual([expect.stringContaining(cause)]);
});

test("Ctrl-C prints the results so far, spares the baseline, and leaves no process", async () => {
  const [pids, baseline] = [scratchFile("pids"), scratchFile("known.txt")];
  writeFileSync(baseline, "# untouched");
  const stalling = adapter(
    'id < 7 ? { ok: true, effects: [], text } : void console.error("stalled")',
    `require("fs").writeFileSync(${JSON.stringify(pids)}, String(process.pid)); setInterval(() => {}, 1000)`,
  );
  const runner = spawn(process.execPath, [
    ...main,
    "--trace",
    "--format",
    "json",
    "--write-baseline",
    baseline,
    ...stalling,
  ]);
  runner.stderr.on("data", (log) => log.includes("stalled") && runner.kill("SIGINT"));
  const [output, [status]] = await Promise.all([runner.stdout.toArray(), once(runner, "exit")]);
  const report = JSON.parse(Buffer.concat(output).toString());
  expect([status, report.ok, report.results.length]).toEqual([2, false, 2]);
  expect(report.notRun).toBeGreaterThan(0);
  expect(readFileSync(baseline, "utf8")).toBe("# untouched");
  expect(survivors(pids)).toEqual([]);
});
