import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { z } from "zod";
import { application } from "./application.ts";

async function linesOf(job) {
  const command = ["--max-old-space-size=256", "--import=tsx", "test/host/tools/large-calls.ts", job];
  return (await promisify(execFile)(process.execPath, command)).stdout.trim().split("\n");
}

test("4 MB of bad items are refused in a heap of 256 MB, whatever the library", { timeout: 300_000 }, async () => {
  const faults = (await linesOf("refusals")).map((message) => /\((.*)\)/.exec(message)?.[1]);
  expect(faults).toEqual([
    ...Array(6).fill("items.1.a: is required"),
    ...Array(4).fill("arguments: a value is not valid; send fewer to learn which"),
    ...Array(2).fill("0_.a: is required"),
  ]);
});

test("three questions of 4 MB of zeros are listed and shown, whole, in that heap", { timeout: 300_000 }, async () => {
  expect(await linesOf("prompts")).toEqual(Array(3).fill("2000000"));
});

test("a long list that only the library can judge is still accepted", async () => {
  const schema = z.array(z.object({ n: z.coerce.number(), at: z.date(), note: z.string().catch("") }));
  const ran = await application({ schema }).ran(Array(5000).fill({ n: "5", at: "2030-01-31" }));
  expect([ran.length, ran[4999]]).toEqual([5000, { n: 5, at: new Date("2030-01-31"), note: "" }]);
});
