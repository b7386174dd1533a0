import { postgresStore } from "./postgres.ts";
import type { Store } from "./store.ts";

/** The store at a `postgres://` URL, for a command that has no pool of its own. It loads the driver only now. */
export async function postgresAt(connectionString: string): Promise<Store> {
  const { default: pg } = await import("pg").catch((cause) => {
    throw new Error("a PostgreSQL store needs its driver: npm install pg", { cause });
  });
  return postgresStore(new pg.Pool({ connectionString, allowExitOnIdle: true, connectionTimeoutMillis: 10_000 }));
}
