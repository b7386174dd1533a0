import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { childProcess } from "../../src/conformance/transport/child-process.ts";
import { scratchFile, survivors } from "./fixtures/processes.ts";
import { counting, echo, judge, toyCase } from "./fixtures/toy-profile.ts";

const command = (...args) => [process.execPath, "test/conformance/fixtures/unruly-adapter.js", ...args];
const unruly = (...args) => childProcess(command(...args));
const verdicts = ({ results }) => results.map(({ verdict }) => verdict);

test.each([
  ["dies", "exited with status 3; its standard error ended with: Traceback: | KeyError: 'n'"],
  ["is killed", "was ended by SIGKILL"],
  ["floods one line", "wrote a line longer than the limit of 32 MiB"],
  ["floods many lines", "wrote more lines than it was sent requests"],
  ["prints noise", "not JSON (logs belong on standard error): listening on port 80"],
  ["answers twice", "wrote more lines than it was sent requests"],
  ["gives the wrong id", "replied with the wrong id: expected 3, got 99"],
  ["gives no id", "replied with no id"],
  ["gives a list", "something other than a JSON object"],
  ["gives the wrong type", "malformed reply (said: Invalid input: expected string, received number)"],
  ["writes Latin-1", "not UTF-8"],
  ["reports an error", "reported an error: the database is down"],
])("an adapter that %s is an error with its cause, and the run goes on", async (how, cause) => {
  const report = await judge(unruly(how));
  expect(verdicts(report)).toEqual(["pass", "error", "pass"]);
  expect(report.results[1].reason).toContain(cause);
  expect(report.ok).toBe(false);
});

test("blank lines, CRLF, a byte order mark, split writes, unknown fields and a chatty log are all fine", async () => {
  expect(verdicts(await judge(unruly("is merely untidy")))).toEqual(["pass", "pass", "pass"]);
});

test.each([
  [["no-such-adapter"], "could not be started (no-such-adapter: no such command)"],
  [["./package.json"], "not an executable file"],
  [[process.execPath, "-e", ""], "at hello, the adapter exited with status 0"],
  [[process.execPath, "-e", "process.stdin.pipe(process.stdout)"], "malformed reply (implementation:"],
])("a command that is no adapter cannot be run: %j", async (words, cause) => {
  await expect(judge(childProcess(words))).rejects.toThrow(cause);
});

test.each(["behaves", "dies", "hangs"])(
  "when an adapter %s, neither it nor its children outlive the run",
  async (how) => {
    const pids = scratchFile("pids");
    // Time passes only once the adapter hangs, so a slow start on a busy machine is no time-out.
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const onTraffic = ({ text }) =>
      how === "hangs" && text.includes('"n":2') && setImmediate(() => vi.advanceTimersByTime(3000));
    const report = await judge(unruly(how, pids), counting, { timeout: 3000, onTraffic }).finally(vi.useRealTimers);
    expect(verdicts(report)).toEqual(["pass", how === "behaves" ? "pass" : "error", "pass"]);
    if (how === "hangs") expect(report.results[1].reason).toContain("gave no reply within 3000 ms");
    await expect.poll(() => survivors(pids)).toEqual([]);
  },
);

test("an interrupted run keeps its results and leaves no process", async () => {
  const pids = scratchFile("pids");
  const interruption = new AbortController();
  const onTraffic = ({ text }) => text.includes('"n":2') && setImmediate(() => interruption.abort());
  const report = await judge(unruly("hangs", pids), counting, { signal: interruption.signal, onTraffic });
  expect(report).toMatchObject({ ok: false, notRun: 2, results: [{ verdict: "pass" }] });
  await expect.poll(() => survivors(pids)).toEqual([]);
});

test("a program that uses the library and is ended by Ctrl-C takes its adapters with it", async () => {
  const pids = scratchFile("pids");
  const program = `
    import { childProcess } from "./dist/src/conformance/transport/child-process.js";
    childProcess(${JSON.stringify(command("hangs", pids))}).start();`;
  const runner = spawn(process.execPath, ["--input-type=module", "-e", program]);
  await expect.poll(() => existsSync(pids) && readFileSync(pids, "utf8") !== "", { timeout: 30_000 }).toBe(true);
  expect(survivors(pids)).toHaveLength(2);
  runner.kill("SIGINT");
  expect(await once(runner, "exit")).toEqual([null, "SIGINT"]);
  await expect.poll(() => survivors(pids)).toEqual([]);
});

test("a case can kill one of several processes in the middle of a request", async () => {
  const pids = scratchFile("pids");
  let folder = "";
  const killing = toyCase("kill", async (session) => {
    folder = session.scratch();
    const other = await session.open();
    session.adapter.abandon({ op: "echo", n: 2 });
    await session.adapter.kill();
    await expect.poll(() => survivors(pids)).toHaveLength(2);
    expect(await other.request({ op: "echo", n: 5 }, z.object({ said: z.string() }))).toEqual({ said: "5" });
  });
  expect(verdicts(await judge(unruly("hangs", pids), [killing, toyCase("next", echo(1))]))).toEqual(["pass", "pass"]);
  expect(existsSync(folder)).toBe(false);
});

test("requests are ASCII, so an adapter's locale and its idea of a line do not matter", async () => {
  const text = "é\u2028\u0085😀";
  const latin1 = 'process.stdin.setEncoding("latin1").on("data", (text) => process.stdout.write(text))';
  const adapter = childProcess([process.execPath, "-e", latin1]).start();
  expect(await adapter.send({ id: 1, op: "echo", text })).toEqual({ id: 1, op: "echo", text });
  await adapter.close();
});
