import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("a schema's type reaches its tool and its risk function, and a copied value is no controlled value", () => {
  const options = "--ignoreConfig --noEmit --strict --skipLibCheck --allowImportingTsExtensions --module nodenext";
  const files = [
    "test/host/gate/types.ts",
    "test/host/tools/types.ts",
    "docs/examples/support/main.ts",
    "docs/examples/gate.ts",
    "docs/examples/kernel.ts",
  ];
  const compiler = ["node_modules/typescript/bin/tsc", ...options.split(" "), "--target", "es2024", "--types", "node"];
  const { stdout, status } = spawnSync(process.execPath, [...compiler, ...files], { encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});
