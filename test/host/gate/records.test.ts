import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe } from "vitest";
import { memoryStore } from "../../../src/stores/memory.ts";
import { sqliteStore } from "../../../src/stores/sqlite.ts";
import { recordsAreTrue } from "./records.ts";

describe("in memory", () => recordsAreTrue(memoryStore));

describe("on SQLite", () => {
  const folder = mkdtempSync(join(tmpdir(), "countersign-records-"));
  const store = sqliteStore(join(folder, "calls.db"));
  afterAll(async () => {
    await store.close();
    rmSync(folder, { recursive: true });
  });
  recordsAreTrue(() => store);
});
