import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, test } from "vitest";
import { expectReferenceToPass } from "./reference.ts";

const folder = mkdtempSync(join(tmpdir(), "countersign-"));
const sqlite = `sqlite:${join(folder, "approvals.db")}`;
afterAll(() => rmSync(folder, { recursive: true }));

// Processes cannot share memory, so `durable` has no run on that store. `gate` on SQLite is a system test.
test.each([
  ["gate", "memory", "memory:"],
  ["extensions", "memory", "memory:"],

  ["extensions", "SQLite", sqlite],
  ["durable", "SQLite", sqlite],
] as const)("the reference gate passes all of %s on %s", (profile, _, store) =>
  expectReferenceToPass(store, profile, 15),
);
