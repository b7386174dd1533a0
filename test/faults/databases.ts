import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "libsql";
import pg from "pg";
import { postgresStore } from "../../src/stores/postgres.ts";
import { sqliteStore } from "../../src/stores/sqlite.ts";
import type { Store } from "../../src/stores/store.ts";
import { type PostgresCluster, startPostgres } from "../stores/postgres-cluster.ts";
import type { Site } from "./workers.ts";

/** An empty database, and what an operator or an accident can do to it. Each fault returns its own repair. */
export interface Database extends Site {
  /** Runs one statement, with `$1`, `$2` and so on in order, and gives its rows. */
  query(sql: string, ...values: unknown[]): Promise<Record<string, string | null>[]>;
  execute(script: string): Promise<unknown>;
  /** Opens it as a store of this process, for the length of some work. */
  withStore<Value>(work: (store: Store) => Promise<Value>): Promise<Value>;
  /** Crashes the server. SQLite has none, so there the folder goes missing. */
  stop(): Promise<() => unknown>;
  /** Holds a lock that keeps out every writer. */
  lock(): Promise<() => unknown>;
}

export const kinds = ["SQLite", "PostgreSQL"] as const;

/** Makes databases, and removes them all in the end. */
export class Databases {
  readonly #folder = mkdtempSync(join(tmpdir(), "countersign-faults-"));
  #cluster: Promise<PostgresCluster> | undefined;
  #count = 0;

  /** @param disk A folder for the tables, in place of the usual one. */
  async create(kind: (typeof kinds)[number], disk?: string): Promise<Database> {
    const folder = join(this.#folder, String(++this.#count));
    const effects = `${folder}.effects`;
    writeFileSync(effects, "");
    if (kind === "SQLite") {
      mkdirSync(folder);
      return { effects, ...sqlite(disk ?? folder) };
    }
    this.#cluster ??= startPostgres();
    const cluster = await this.#cluster;
    return { effects, ...postgres(cluster, await cluster.createDatabase(disk)) };
  }

  async destroy(): Promise<void> {
    await (await this.#cluster)?.destroy();
    rmSync(this.#folder, { recursive: true });
  }
}

function sqlite(folder: string): Omit<Database, "effects"> {
  const location = join(folder, "calls.db");
  let connection: Sqlite.Database | undefined;
  const connect = () => (connection ??= new Sqlite(location, { timeout: 5000 }));
  return {
    location,
    async query(sql, ...values) {
      return connect()
        .prepare(sql.replaceAll(/\$(?=\d)/g, "?"))
        .all(values);
    },
    execute: async (script) => connect().exec(script),
    withStore(work) {
      const store = sqliteStore(location);
      return work(store).finally(store.close);
    },
    async stop() {
      renameSync(folder, `${folder}.away`);
      return () => renameSync(`${folder}.away`, folder);
    },
    async lock() {
      connect().exec("BEGIN IMMEDIATE");
      return () => connect().exec("COMMIT");
    },
  };
}

function postgres(cluster: PostgresCluster, location: string): Omit<Database, "effects"> {
  async function connect() {
    const client = new pg.Client(location);
    await client.connect();
    return client;
  }
  async function query(sql: string, ...values: unknown[]) {
    const client = await connect();
    return (await client.query(sql, values).finally(() => client.end())).rows;
  }
  return {
    location,
    query,
    execute: query,
    withStore(work) {
      const pool = new pg.Pool({ connectionString: location, max: 16 });
      return work(postgresStore(pool)).finally(() => pool.end());
    },
    async stop() {
      await cluster.stop("immediate");
      return cluster.start;
    },
    async lock() {
      const client = await connect();
      await client.query("BEGIN; LOCK countersign_slots IN EXCLUSIVE MODE");
      return () => client.end();
    },
  };
}
