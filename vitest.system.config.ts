import { defineConfig } from "vitest/config";
import { runOptions, sharedModules } from "./test/setup/options.ts";

// Tests that need more than Node: PostgreSQL, Python, Chromium, cvc5 or the package registry.
export default defineConfig({
  test: {
    include: ["test/**/*.system.test.ts"],
    exclude: ["test/interop/**", "**/node_modules/**"],
    ...runOptions([
      "faults/kills.system.test.ts",
      "faults/races.system.test.ts",
      "docgen/site.system.test.ts",
      "conformance/gate/reference.system.test.ts",
      "verify/proof/purposes.system.test.ts",
      "examples/python.system.test.ts",
      "inbox/browser.system.test.ts",
      "schedules/schedules.system.test.ts",
      "verify/proof/changed-models.system.test.ts",
      "stores/postgres.system.test.ts",
      "cli/prove.system.test.ts",
      "package/install.system.test.ts",
      "faults/outages.system.test.ts",
      "faults/quorums.system.test.ts",
      "faults/edits.system.test.ts",
    ]),
    ...sharedModules,
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
