import { chmodSync, chownSync, realpathSync, statSync, writeFileSync } from "node:fs";
import Database from "libsql";
import { assertFormat, errorCode, storeError } from "./sql.ts";
import { SqliteConnection } from "./sqlite-connection.ts";
import { prepareTables } from "./sqlite-schema.ts";
import { SqliteTables } from "./sqlite-tables.ts";

/** The row of `countersign_format`. */
type FormatRow = { readonly version: number; readonly identity: number; readonly writes: number };

/**
 * Runs transactions on a store's file, and refuses once the file is not the one that it has been using.
 *
 * A process loses its locks on a file when any of its code closes that file, as a copy does. So the file has a rollback
 * journal, which needs no lock between transactions, and each transaction holds a second lock on another file.
 */
export class SqliteFile {
  readonly #name: string;
  readonly #path: string;
  readonly #realPath: string;
  readonly #inode: string | undefined;
  readonly #lock: LockFile;
  readonly #sql = new SqliteConnection();
  #seen: FormatRow | undefined;
  #isRolledBack = false;

  /** @param name What errors call the store. */
  constructor(path: string, name: string) {
    createFile(path);
    this.#name = name;
    this.#path = path;
    this.#realPath = realpathSync(path);
    this.#inode = inodeOf(path);
    this.#lock = new LockFile(this.#realPath);
  }

  transaction<T>(mode: "DEFERRED" | "IMMEDIATE", work: (tables: SqliteTables) => T): T {
    this.#assertInPlace();
    const result = this.#lock.hold(() => {
      try {
        this.#sql.attach(this.#realPath);
        if (this.#seen === undefined) assertFormat(this.#name, prepareTables(this.#sql));
        const { result, progress } = this.#sql.transaction(mode, () => this.#run(work));
        this.#seen = progress;
        // While another program keeps a write-ahead log open, closing the file is the only way to keep no lock on it.
        if (!this.#sql.leaveWriteAheadLog()) this.#sql.detach();
        return result;
      } catch (error) {
        this.#sql.detach();
        throw error;
      }
    });
    // What was committed to a file that has just been taken away is not in the store.
    if (mode === "IMMEDIATE") this.#assertInPlace();
    return result;
  }

  close(): void {
    this.#sql.detach();
    this.#lock.close();
  }

  #run<T>(work: (tables: SqliteTables) => T): { result: T; progress: FormatRow } {
    const progress = this.#readProgress();
    const tables = new SqliteTables(this.#sql, progress.writes);
    const result = work(tables);
    const { writes } = tables;
    if (writes > progress.writes) this.#sql.run("UPDATE countersign_format SET writes = ?", writes);
    return { result, progress: { ...progress, writes } };
  }

  #readProgress(): FormatRow {
    const progress = this.#sql.get<FormatRow>("SELECT * FROM countersign_format");
    const seen = this.#seen;
    // This is remembered, because other processes may go on to raise the count again.
    if (progress && seen && (progress.identity !== seen.identity || progress.writes < seen.writes)) {
      this.#isRolledBack = true;
    }
    if (this.#isRolledBack) throw this.#lost("overwritten with an older copy or another store");
    assertFormat(this.#name, progress?.version);
    // assertFormat has refused a missing row.
    return progress as FormatRow;
  }

  #assertInPlace(): void {
    const inode = inodeOf(this.#path);
    if (inode === undefined) throw storeError(this.#name, "down", "its file was deleted or moved while in use");
    if (inode !== this.#inode) throw this.#lost("replaced");
  }

  #lost(how: string): Error {
    return storeError(this.#name, "damaged", `its file was ${how} while in use, and may not know which calls have run`);
  }
}

/** An empty database beside the store, whose exclusive lock one transaction holds at a time. */
class LockFile {
  readonly #store: string;
  readonly #path: string;
  #open: { readonly database: Database.Database; readonly inode: string | undefined } | undefined;

  constructor(store: string) {
    this.#store = store;
    this.#path = `${store}-lock`;
  }

  hold<T>(work: () => T): T {
    if (this.#open && this.#open.inode !== inodeOf(this.#path)) this.close();
    this.#open ??= this.#connect();
    const { database } = this.#open;
    database.exec("BEGIN EXCLUSIVE");
    try {
      return work();
    } finally {
      database.exec("ROLLBACK");
    }
  }

  close(): void {
    this.#open?.database.close();
    this.#open = undefined;
  }

  #connect(): { database: Database.Database; inode: string | undefined } {
    if (createFile(this.#path)) {
      // Whoever may use the store must be able to lock it, even if root was the first to open it.
      const { mode, uid, gid } = statSync(this.#store);
      chmodSync(this.#path, mode);
      if (process.geteuid?.() === 0) chownSync(this.#path, uid, gid);
    }
    const inode = inodeOf(this.#path);
    const database = new Database(this.#path);
    try {
      database.exec("PRAGMA journal_mode = MEMORY");
      return { database, inode };
    } catch (error) {
      database.close();
      throw error;
    }
  }
}

/** Creates an empty file for its owner alone, and says whether it did. One that is there is not even opened. */
function createFile(path: string): boolean {
  try {
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
    return false;
  }
}

function inodeOf(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.dev}:${stats.ino}`;
}
