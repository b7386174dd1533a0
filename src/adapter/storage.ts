/** Where the gate of each case keeps its calls. A driver is loaded only when it is needed. */
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { memoryStore } from "../stores/memory.ts";
import { postgresAt } from "../stores/postgres-url.ts";
import type { Store } from "../stores/store.ts";

/** A store, and the Host's name that keeps one case apart from the others in it. */
export interface Storage {
  readonly store: Store;
  readonly host: string;
  close?(): void;
}

/** Opens one case's storage. A `durable` case gives the directory that its workers share. */
export type OpenStorage = (shared: string | undefined) => Promise<Storage>;

/**
 * Reads a store's URL: `memory:`, `sqlite:PATH` or `postgres://…`.
 *
 * @throws if it is none of those.
 */
export function storageAt(url: string): OpenStorage {
  if (/^postgres(ql)?:\/\//.test(url)) {
    let opened: Promise<Store> | undefined;
    return async (shared) => {
      opened ??= postgresAt(url);
      return { store: await opened, host: shared ?? randomUUID() };
    };
  }
  const file = /^sqlite:(.+)/s.exec(url)?.[1];
  // The URL is not repeated: it may hold a password.
  if (!file && !/^memory:?$/.test(url)) throw new Error("expected a store of memory:, sqlite:PATH or postgres://…");
  return async (shared) => {
    if (shared !== undefined) return sqlite(join(shared, "approvals.db"), "billing");
    return file ? sqlite(file, randomUUID()) : { store: memoryStore(), host: "billing" };
  };
}

async function sqlite(file: string, host: string): Promise<Storage> {
  const store = (await import("../stores/sqlite.ts")).sqliteStore(file);
  return { store, host, close: () => store.close() };
}
