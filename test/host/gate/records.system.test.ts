import pg from "pg";
import { afterAll } from "vitest";
import { postgresStore } from "../../../src/stores/postgres.ts";
import { startPostgres } from "../../stores/postgres-cluster.ts";
import { recordsAreTrue } from "./records.ts";

const cluster = await startPostgres();
const pool = new pg.Pool({ connectionString: await cluster.createDatabase() });
afterAll(() => pool.end().then(cluster.destroy));

recordsAreTrue(() => postgresStore(pool));
