import { defineConfig } from "vitest/config";

export default defineConfig({
  // The support example imports it, and it is installed in this folder.
  resolve: { dedupe: ["@modelcontextprotocol/client"] },
  test: { include: ["**/*.test.ts"], testTimeout: 600_000, hookTimeout: 600_000 },
});
