import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expectExampleToMatchBaseline, expectReleasedExampleToRun, folder } from "./examples.ts";

test("the manual's TypeScript adapter gives the report that the manual shows", async () => {
  const report = await expectExampleToMatchBaseline([process.execPath, "--import", "tsx", `${folder}/adapter.ts`]);
  const [excerpt] = /^== 1.*?got:.*?$/ms.exec(readFileSync("docs/test-your-implementation.md", "utf8")) ?? ["none"];
  expect(report).toContain(excerpt);
});

test("a TypeScript adapter written from the first release's manual still runs", async () => {
  await expectReleasedExampleToRun([process.execPath, "--import", "tsx", "test/adapter/released/adapter.ts"]);
});
