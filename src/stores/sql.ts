import { hash } from "node:crypto";
import { type Entry, noFormat1Entries, StoreError, type StoreFailure } from "./store.ts";

/** The layout of the tables that this release writes. A release opens its own format and every earlier one. */
export const formatVersion = 2;

/** How long an operation waits for another's lock before it fails as `locked`. */
export const lockWaitMs = 5000;

/** How many calls one transaction prunes, so that claims never wait long behind it. */
export const pruneBatch = 256;

/** Fills `countersign_slots` from the table of format 1, which had a column for each of its five slots. */
export const copyFormat1Slots = ["proposal", "challenge", "answer", "end", "outcome"]
  .map(
    (slot) => `
    INSERT INTO countersign_slots (id, slot, pruned, value)
    SELECT id, '${slot}', pruned, "${slot}" FROM countersign_calls WHERE "${slot}" IS NOT NULL;`,
  )
  .join("");

/** What format 2 adds to the table of entries, in a database whose whole numbers are of that type. */
export const extendEntries = (integer: string): string => `
  ALTER TABLE countersign_entries ADD expiry_name TEXT;
  ALTER TABLE countersign_entries ADD expiry_at ${integer};
  INSERT INTO countersign_entries (name, key_digest, key, value)
  SELECT '${digest(noFormat1Entries)}', '${digest("")}', '""', '' WHERE NOT EXISTS (SELECT 1 FROM countersign_entries);`;

/** An entry's key as a JSON string in ASCII, so that any key survives in a database of any encoding. */
export function encodeKey(key: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(key).replace(/[^ -~]/g, escaped);
}

/** The entry in a row. */
export function toEntry({ key, value }: Entry): Entry {
  return { key: JSON.parse(key), value };
}

/** What stands for a name in a database index. Names can hold an agent's text, of any length and any characters. */
export function digest(name: string): string {
  return hash("sha256", Buffer.from(name, "utf16le"), "base64url");
}

/** How many calls or entries one transaction found to prune, and how many calls no other worker had pruned first. */
export interface PrunedBatch {
  readonly found: number;
  readonly pruned: number;
}

/** Prunes one batch after another until one comes up short, and adds them up. */
export async function pruneInBatches(pruneOnce: () => Promise<PrunedBatch>): Promise<number> {
  for (let total = 0; ; ) {
    const { found, pruned } = await pruneOnce();
    total += pruned;
    if (found < pruneBatch) return total;
  }
}

const symptoms: Readonly<Record<StoreFailure, string>> = {
  down: "cannot be reached",
  locked: "is locked",
  full: "is full",
  read_only: "is read-only",
  damaged: "is damaged",
  newer_format: "is from a newer release",
  failed: "failed",
};

/** An error that names the store, the kind of failure, and the database's own reason. */
export function storeError(store: string, failure: StoreFailure, cause: unknown): StoreError {
  if (cause instanceof StoreError) return cause;
  const reason = cause instanceof Error ? cause.message || errorCode(cause) : String(cause);
  return new StoreError(failure, `${store} ${symptoms[failure]}: ${reason}`, cause instanceof Error ? { cause } : {});
}

/** The `code` that drivers and Node put on their errors, or the empty string. */
export function errorCode(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

/** Throws unless this release can use tables of that version. */
export function assertFormat(store: string, version: unknown): void {
  if (version === formatVersion) return;
  if (Number(version) > formatVersion) {
    const reason = `expected format ${formatVersion}, got ${version}; upgrade countersign-protocol`;
    throw storeError(store, "newer_format", reason);
  }
  throw storeError(store, "damaged", "countersign_format holds no version");
}
