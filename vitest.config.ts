import { defineConfig } from "vitest/config";
import { runOptions, sharedModules } from "./test/setup/options.ts";

/** These replace a module with `vi.doMock`, which takes Vitest's own loader and a worker to themselves. */
const mocking = ["test/conformance/gate/oracle.test.ts", "test/conformance/lifecycle/changed-model.test.ts"];
const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    ...runOptions([
      "conformance/gate/reference.test.ts",
      "zoo/zoo.test.ts",
      "conformance/lifecycle/cases.test.ts",
      "cli/conform.test.ts",
      "conformance/quorum/cases.test.ts",
      "verify/proof/encoding.test.ts",
      "proxy/calls.test.ts",
      "proxy/bad-input.test.ts",
      "conformance/child-process.test.ts",
      "stores/sqlite.test.ts",
      "verify/search/space.test.ts",
      "conformance/lifecycle/mixed-sequences.test.ts",
    ]),
    projects: [
      { test: { name: "mocking", include: mocking, ...timeouts } },
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          // The frameworks have their own package; `*.system.test.ts` needs more than Node.
          exclude: [...mocking, "test/interop/**", "**/*.system.test.ts", "**/node_modules/**"],
          ...sharedModules,
          ...timeouts,
        },
      },
    ],
  },
});
