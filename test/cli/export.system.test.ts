import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFile } from "../conformance/fixtures/processes.ts";

const countersign = [process.execPath, "dist/src/cli/main.js"];
const run = ([file, ...args]) => spawnSync(file, args, { encoding: "utf8" });

test("a harness with no Node runs the exported cases, and notices a wrong reply", () => {
  const folder = scratchFile("suite");
  expect(run([...countersign, "export", folder]).status).toBe(0);
  const read = (path) => readFileSync(join(folder, path), "utf8");
  const harness = (file) =>
    run(["python3", "docs/examples/conformance/run_exported.py", join(folder, file), ...countersign, "adapter"]);

  const { profiles, schemas, vectors } = JSON.parse(read("index.json"));
  for (const path of [...schemas, ...vectors])
    expect(JSON.parse(read(path))).toEqual(JSON.parse(readFileSync(`spec/${path}`, "utf8")));
  expect(profiles.map(({ profile }) => profile)).toEqual([
    "lifecycle",
    "encoding",
    "quorum",
    "signed",
    "gate",
    "durable",
    "extensions",
  ]);
  for (const { file, cases } of profiles)
    expect(
      read(file)
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line).id),
    ).toHaveLength(cases);
  for (const { file, cases } of profiles.slice(0, 4))
    expect(harness(file)).toMatchObject({ status: 0, stdout: `${cases} of ${cases} passed\n` });

  writeFileSync(join(folder, "wrong.jsonl"), read("cases/encoding.jsonl").replace('["duplicate_key"]', '["too_deep"]'));
  expect(harness("wrong.jsonl")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^encoding\/intake\/duplicate-key\n/),
  });
});
