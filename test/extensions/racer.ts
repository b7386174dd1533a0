// One process of processes.system.test.ts. Usage: racer.ts STORE SUBJECT ROUNDS
import { once } from "node:events";
import pg from "pg";
import { conflictQueue, nonInterference } from "../../src/extensions/index.ts";
import { postgresStore } from "../../src/stores/postgres.ts";
import { sqliteStore } from "../../src/stores/sqlite.ts";
import { alice, call, worker } from "./worker.ts";

const [location, subject, rounds] = process.argv.slice(2);
const store = location.endsWith(".db")
  ? sqliteStore(location)
  : postgresStore(new pg.Pool({ connectionString: location, max: 4 }));
const gate = worker({
  store,
  extensions: [nonInterference({ clearance: () => "SECRET" }), conflictQueue()],
  policyTimeout: 100,
});
const each = (work) => Promise.all(Array.from({ length: Number(rounds) }, (_, round) => work(round)));
const report = async (value) => {
  process.send(value);
  await once(process, "message");
};

await report("ready");
const contest = (round) => gate.agent.check(call("writePublic", { on: [`file-${round}`] }, { ...alice, subject }));
await report((await each(contest)).map(({ status }) => status));
await report(await gate.status(call("readSecret", {}, { ...alice, subject, session: `of-${subject}` })));
await report(await gate.status(call("writePublic", {}, { ...alice, subject: "0", session: "of-0" })));
