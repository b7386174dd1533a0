// A worker process: opens the store that its argument names, waits for a line, then claims the end of each of
// CALLS calls and prints those that it won as it goes.
import { once } from "node:events";
import { writeSync } from "node:fs";

const [location, calls] = process.argv.slice(2);
const store = await open();
writeSync(1, "ready\n");
await once(process.stdin, "data");
for (let call = 0; call < Number(calls); call++) {
  const { won } = await store.claim({ id: `call-${call}`, slots: { end: "consumed" } });
  if (won) writeSync(1, `call-${call}\n`);
}
process.exit();

async function open() {
  if (!location.startsWith("postgres:")) return (await import("../../src/stores/sqlite.ts")).sqliteStore(location);
  const [{ default: pg }, { postgresStore }] = await Promise.all([
    import("pg"),
    import("../../src/stores/postgres.ts"),
  ]);
  return postgresStore(new pg.Pool({ connectionString: location }));
}
