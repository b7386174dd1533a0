import Database from "libsql";

type SqlValue = string | number | null;

/** Reads columns as bytes, to be decoded here: libsql aborts the process on a damaged value that is not UTF-8. */
export function text(...columns: string[]): string {
  return columns.map((name) => `CAST(${name} AS BLOB) AS ${name}`).join();
}

/**
 * Runs SQL on one file, which it knows as `store`. The file is attached to an empty database, because libsql closes
 * a main database only once its statements have been collected, while detaching closes a file at once.
 */
export class SqliteConnection {
  readonly #database = new Database(":memory:");
  readonly #statements = new Map<string, Database.Statement>();
  #isAttached = false;

  attach(file: string): void {
    if (this.#isAttached) return;
    this.exec(`ATTACH '${file.replaceAll("'", "''")}' AS store`);
    this.#isAttached = true;
    this.exec(`
      PRAGMA store.synchronous = EXTRA; -- anything less can lose a commit when the power fails
      PRAGMA fullfsync = ON;            -- on macOS, a plain fsync stops at the drive's cache
      PRAGMA store.secure_delete = ON;  -- pruned records are overwritten`);
  }

  detach(): void {
    if (this.#isAttached) this.exec("DETACH store");
    this.#isAttached = false;
  }

  /**
   * Any program can turn the write-ahead log on. This empties it and turns it off, and says whether it is off: that
   * cannot be done while another connection has the file open.
   */
  leaveWriteAheadLog(): boolean {
    try {
      if (this.get<{ journal_mode: string }>("PRAGMA store.journal_mode")?.journal_mode !== "wal") return true;
      this.exec("PRAGMA store.wal_checkpoint(TRUNCATE); PRAGMA store.journal_mode = DELETE");
      return true;
    } catch {
      // This follows a commit, which must not be reported as failed. A lasting fault fails the next transaction.
      return false;
    }
  }

  /** `IMMEDIATE` takes the write lock first, so that nothing read inside can change before the commit. */
  transaction<T>(mode: "DEFERRED" | "IMMEDIATE", work: () => T): T {
    this.exec(`BEGIN ${mode}`);
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      if (this.#database.inTransaction) this.exec("ROLLBACK");
      throw error;
    }
  }

  exec(script: string): void {
    this.#database.exec(script);
  }

  run(sql: string, ...values: SqlValue[]): void {
    this.#use(sql, (statement) => statement.run(values));
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    const row = this.#use(sql, (statement) => statement.get(values));
    return row === undefined ? undefined : decoded<Row>(row);
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#use(sql, (statement) => statement.all(values)).map(decoded<Row>);
  }

  /** A statement that throws is not kept: libsql would run its next `get` with the values of the one that failed. */
  #use<T>(sql: string, work: (statement: Database.Statement) => T): T {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    try {
      return work(statement);
    } catch (error) {
      this.#statements.delete(sql);
      throw error;
    }
  }
}

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

function decoded<Row>(row: unknown): Row {
  const columns = Object(row);
  for (const name in columns) {
    const value = columns[name];
    if (value instanceof ArrayBuffer || value instanceof Uint8Array) columns[name] = utf8.decode(value);
  }
  // The tables are STRICT, so a row has the types of its columns.
  return columns;
}
