// #region open
import { memoryStore } from "countersign-protocol/stores/memory";
import { postgresStore } from "countersign-protocol/stores/postgres";
import { sqliteStore } from "countersign-protocol/stores/sqlite";
import pg from "pg";

const forTests = memoryStore();
const forOneMachine = sqliteStore("approvals.db");

const pool = new pg.Pool({
  connectionString: process.env.DATABASE_URL,
  connectionTimeoutMillis: 10_000,
  query_timeout: 10_000,
});
const forManyMachines = postgresStore(pool);
// #endregion

for (const store of [forTests, forOneMachine, forManyMachines]) {
  const first = await store.claim({ id: "call-1", slots: { end: "consumed" } });
  const second = await store.claim({ id: "call-1", slots: { end: "consumed" } });
  console.log(first.won, second.won); // true false
}
await pool.end();
