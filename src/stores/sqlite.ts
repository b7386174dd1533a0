/**
 * A store for the processes of one machine. See {@link sqliteStore}.
 *
 * @module stores/sqlite
 */

import { resolve } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { grouped, sizeOf } from "./grouped.ts";
import { errorCode, lockWaitMs, pruneInBatches, storeError } from "./sql.ts";
import { SqliteFile } from "./sqlite-file.ts";
import type { SqliteTables } from "./sqlite-tables.ts";
import { assertCall, assertClaim, assertEntry, boundsOf, isStorableId, wholeBound } from "./storable.ts";
import type { Store, StoreFailure } from "./store.ts";

/** A {@link Store} that holds a file open. */
export interface SqliteStore extends Store {
  /** Closes the file, which keeps no process alive. A later operation opens whatever file is then at the path. */
  close(): void;
}

/**
 * A store in one SQLite file, which any number of processes on one machine may share. The file is created at first use,
 * readable by its owner alone. Beside it are `FILE-lock`, which is empty, and during a commit `FILE-journal`, so
 * processes must share the folder and not just the file. That folder must exist, be writable and be on a local disk. A
 * wait for another process does not stop the event loop; the commit itself is synchronous.
 *
 * | While the store is in use | Result |
 * |---|---|
 * | Any process copies its files | The store is unharmed. A plain copy may catch half a commit; `sqlite3 FILE ".backup COPY"` does not |
 * | Its file is deleted or moved | Operations fail as `down` until that file is back |
 * | Its file is replaced, or overwritten with an older copy | Operations fail as `damaged`. After a restart or `close()`, the store trusts whatever file it finds |
 * | Another program holds a transaction open, even to read | Writes wait, and fail as `locked` after 5 seconds |
 *
 * The store uses a rollback journal, though its commits are slower, because with a write-ahead log a copy of the file
 * could let two processes win one claim. The driver's SQLite, 3.45.1, also has the [WAL-reset
 * bug](https://sqlite.org/wal.html#walresetbug). If another program turns the log on, the store empties it after every
 * transaction until it can turn it off.
 *
 * A record that is pruned or replaced is overwritten with zeros, and no copy is left in any of the files. To ensure
 * that, each record is padded to whole pages. The file system may still hold the blocks of a deleted journal.
 *
 * @throws TypeError if `path` names no file.
 * @example
 * createGate({ store: sqliteStore("approvals.db"), ... });
 */
export function sqliteStore(path: string): SqliteStore {
  if (typeof path !== "string" || path === "" || path === ":memory:") {
    throw new TypeError(`expected the path of a file, got ${JSON.stringify(path)}; memoryStore() needs none`);
  }
  const absolute = resolve(path);
  const name = `the SQLite store at ${absolute}`;
  let file: SqliteFile | undefined;

  // SQLite's own wait for a lock would stop the event loop, and with it the whole application.
  async function transaction<T>(mode: "DEFERRED" | "IMMEDIATE", work: (tables: SqliteTables) => T): Promise<T> {
    const deadline = performance.now() + lockWaitMs;
    for (let attempt = 1; ; attempt++) {
      try {
        file ??= new SqliteFile(absolute, name);
        return file.transaction(mode, work);
      } catch (error) {
        const failure = diagnose(error);
        if (failure !== "locked" || performance.now() > deadline) throw storeError(name, failure, error);
        await setTimeout(Math.random() * Math.min(attempt, 10));
      }
    }
  }
  const read = <T>(work: (tables: SqliteTables) => T): Promise<T> => transaction("DEFERRED", work);

  const commit = grouped(
    (writes: readonly Write<unknown>[]) => transaction("IMMEDIATE", (tables) => writes.map(({ work }) => work(tables))),
    { measure: ({ size }) => size },
  );
  // A group gives each write the result of its own work.
  const write = <T>(size: number, work: Write<T>["work"]): Promise<T> => commit({ size, work }) as Promise<T>;

  return {
    async claim(claim) {
      assertClaim(claim);
      return write(sizeOf(claim), (tables) => tables.claim(claim));
    },
    read: async (id) => (isStorableId(id) ? read((tables) => tables.read(id)) : { id, pruned: false, slots: {} }),
    async list(index, range) {
      const bounds = boundsOf(range);
      return read((tables) => tables.list(index, bounds));
    },
    prune: (index, before) =>
      pruneInBatches(async () => {
        const bound = wholeBound(before);
        await setImmediate();
        return transaction("IMMEDIATE", (tables) => tables.prune(index, bound));
      }),
    async replace(from, to) {
      assertCall(from.id, to);
      return write(sizeOf(to), (tables) => tables.replace(from, to));
    },
    async claimEntry(claim) {
      assertEntry(claim);
      return write(claim.value.length, (tables) => tables.claimEntry(claim));
    },
    entries: (index, limit) => read((tables) => tables.entries(index, limit)),
    close() {
      const closing = file;
      file = undefined;
      closing?.close();
    },
  };
}

interface Write<T> {
  readonly size: number;
  readonly work: (tables: SqliteTables) => T;
}

const failures: readonly (readonly [RegExp, StoreFailure])[] = [
  [/^SQLITE_(BUSY|LOCKED|PROTOCOL)/, "locked"],
  [/^(SQLITE_FULL|SQLITE_IOERR_SHMSIZE|ENOSPC|EDQUOT)/, "full"],
  [/^(SQLITE_READONLY|EROFS|EACCES)/, "read_only"],
  [/^SQLITE_(CORRUPT|NOTADB)/, "damaged"],
  // libsql gives no code when it cannot open a file.
  [/^(SQLITE_CANTOPEN|SQLITE_IOERR|ENOENT|ENOTDIR|$)/, "down"],
];

function diagnose(error: unknown): StoreFailure {
  return failures.find(([codes]) => codes.test(errorCode(error)))?.[1] ?? "failed";
}
