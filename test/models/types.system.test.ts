import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("the machine's events, context and states are typed", () => {
  const options = "--ignoreConfig --noEmit --strict --skipLibCheck --allowImportingTsExtensions --module nodenext";
  const compiler = ["node_modules/typescript/bin/tsc", ...options.split(" "), "--target", "es2024", "--types", "node"];
  const { stdout, status } = spawnSync(process.execPath, [...compiler, "test/models/types.ts"], { encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});
