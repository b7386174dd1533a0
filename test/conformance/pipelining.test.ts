import { expect, test } from "vitest";
import { z } from "zod";
import { referenceAdapter } from "../../src/adapter/index.ts";
import { childProcess, conform } from "../../src/conformance/index.ts";
import { echo, judge, toyCase } from "./fixtures/toy-profile.ts";

/** Echoes `n`, with how many lines came in the same chunk and its process id. It errs at 7, and dies at 8. */
const adapter = (pipelining) =>
  childProcess([
    process.execPath,
    "-e",
    `process.stdin.setEncoding("utf8").on("data", (chunk) => {
      const lines = chunk.trim().split("\\n");
      for (const { id, n } of lines.map((line) => JSON.parse(line))) {
        if (n === 8) process.exit(3);
        const hello = { version: 1, implementation: "toy", profiles: ["gate"], pipelining: ${pipelining} };
        const reply = n === 7 ? { error: "seven" } : { said: String(n), together: lines.length, pid: process.pid };
        require("node:fs").writeSync(1, JSON.stringify({ id, ...(n === undefined ? hello : reply) }) + "\\n");
      }
    })`,
  ]);

/** A case that sends all the numbers ahead, records the replies, and fails at a 0. */
function ahead(numbers, replies = []) {
  return toyCase(numbers.join("-"), async ({ adapter, fail }) => {
    const requests = numbers.map((n) => ({ op: `echo${n}`, n }));
    adapter.sendAhead(requests);
    for (const request of requests) {
      replies.push(await adapter.request(request, z.looseObject({})));
      if (request.n === 0) fail({ expected: "more", actual: "0" });
    }
  });
}

test.each([
  ["declares pipelining", true, {}, 3],
  ["does not", undefined, {}, 1],
  ["declares it, but is traced", true, { onTraffic() {} }, 1],
])("how many requests reach an adapter together if it %s", async (_, pipelining, options, together) => {
  const replies = [];
  await judge(adapter(pipelining), [ahead([1, 2, 3], replies)], options);
  expect(replies).toMatchObject(["1", "2", "3"].map((said) => ({ said, together })));
});

test("a case that ends early has the verdict that it would have had, and leaves the next one a process in step", async () => {
  const replies = [];
  const cases = [[1], [0, 7, 2], [7, 2], [2], [1, 8, 2], [0, 8], [3]].map((numbers) => ahead(numbers, replies));
  const outcomes = async (pipelining) =>
    (await judge(adapter(pipelining), cases)).results.map(({ verdict, reason }) => reason ?? verdict);
  const pipelined = await outcomes(true);
  expect(new Set(replies.slice(0, 3).map(({ pid }) => pid)).size).toBe(1);
  expect(pipelined).toEqual([
    ...["pass", "fail", "at echo7, the adapter reported an error: seven", "pass"],
    ...["at echo8, the adapter exited with status 3", "fail", "pass"],
  ]);
  expect(await outcomes(false)).toEqual(pipelined);
});

test("a script that strays from what it sent ahead is an error, and never judges another request's reply", async () => {
  const straying = toyCase("strays", (session) => {
    session.adapter.sendAhead([{ op: "echo", n: 1 }]);
    return echo(1)(session);
  });
  const { results } = await judge(adapter(true), [straying, ahead([2])]);
  expect(results).toMatchObject([
    { reason: expect.stringContaining("not the request that was sent ahead") },
    { verdict: "pass" },
  ]);
});

test("an adapter that is a function gets one request at a time, whatever it declares", async () => {
  const reference = referenceAdapter();
  const underWay = new Set();
  async function watched(request) {
    expect(underWay.add(request).size).toBe(1);
    return reference(request).finally(() => underWay.delete(request));
  }
  const report = await conform(watched, { profiles: ["encoding"], filter: "binding/", runs: 0 });
  expect([report.ok, report.adapter.pipelining]).toEqual([true, true]);
});
