// Writes the fixture of the current format: calls in every state, made through the gate, as a dump of each database.
// Run it once, when a format is first released: `tsx test/faults/formats/write.ts`. It never replaces a fixture.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import type { Store } from "../../../src/host/index.ts";
import { formatVersion } from "../../../src/stores/sql.ts";
import { type Database, Databases, kinds } from "../databases.ts";
import { alice, start } from "../workers.ts";
import { application, callOf, carol } from "./application.ts";

/** The same store, for a worker that dies before it claims this slot. */
function dyingAt(slot: string, store: Store): Store {
  return { ...store, claim: (claim) => (slot in claim.slots ? Promise.reject(new Error("dead")) : store.claim(claim)) };
}

/** Makes the calls, and gives the id of each that a person was asked about. */
async function fill(store: Store) {
  const ids: Record<string, string> = {};
  const dispatch = (call, settings = {}, on = store) => application(on, settings).agent.dispatch(call);
  async function ask(name: string, response?: string, now = start) {
    const { agent, human } = application(store, { now });
    await agent.dispatch(callOf(name));
    const { id, digest } = await human.prompt(callOf(name));
    ids[name] = id;
    if (response) await human.respond({ id, digest, by: carol, response });
    return callOf(name);
  }
  const dies = (dispatched: Promise<unknown>) => dispatched.catch(() => {});

  const longAgo = start - 1_000_000;
  await dispatch(await ask("pruned", "affirmative", longAgo), { now: longAgo });
  await ask("pruned after a no", "negative", longAgo);
  await application(store).host.prune();

  await dispatch(await ask("succeeded", "affirmative"));
  await dispatch(await ask("failed", "affirmative"), { run: () => Promise.reject(new Error("no funds")) });
  await dispatch(await ask("timed out", "affirmative"), { run: () => new Promise(() => {}) });
  await dispatch(await ask("consumed", "affirmative"), {}, dyingAt("outcome", store));
  await dispatch(await ask("stale", "affirmative"), { risk: "deny" });
  await dispatch(await ask("expired", undefined, start - 600));
  await dies(dispatch(await ask("lapsed", undefined, start - 600), {}, dyingAt("end", store)));
  await dispatch(callOf("denied"), { risk: "deny" });
  await ask("declined", "negative");
  await ask("dismissed", "dismissed");
  await ask("withdrawn", "affirmative");
  await application(store).human.withdraw({ id: ids.withdrawn, by: alice });

  await application(store, { risk: "allow" }).agent.check(callOf("allowed"));
  await ask("asked");
  await ask("affirmed", "affirmative");
  await dispatch(callOf("read", { tool: "audit", principal: { ...alice, session: "chat-2" } }), { risk: "allow" });
  return ids;
}

const dumps = {
  async SQLite({ query }: Database) {
    const statements = [];
    for (const { type, name, sql } of await query("SELECT * FROM sqlite_schema WHERE sql IS NOT NULL")) {
      statements.push(sql);
      if (type !== "table") continue;
      const columns = await query("SELECT name FROM pragma_table_info($1)", name);
      const values = columns.map((column) => `quote("${column.name}")`).join(" || ', ' || ");
      const rows = await query(`SELECT 'INSERT INTO ${name} VALUES (' || ${values} || ')' AS statement FROM ${name}`);
      statements.push(...rows.map(({ statement }) => statement));
    }
    return `${statements.join(";\n")};\n`;
  },
  PostgreSQL({ location }: Database) {
    const dump = execFileSync("pg_dump", ["--inserts", "--no-owner", location], { encoding: "utf8" });
    // Comments and commands for psql.
    return `${dump
      .replace(/^(--|\\).*\n/gm, "")
      .replace(/\n{3,}/g, "\n\n")
      .trim()}\n`;
  },
};

const folder = new URL(`${formatVersion}/`, import.meta.url);
mkdirSync(folder);
const databases = new Databases();
try {
  const ids = {};
  for (const kind of kinds) {
    const database = await databases.create(kind);
    Object.assign(ids, await database.withStore(fill));
    writeFileSync(new URL(`${kind.toLowerCase()}.sql`, folder), await dumps[kind](database));
  }
  writeFileSync(new URL("ids.json", folder), `${JSON.stringify(ids, null, 2)}\n`);
} finally {
  await databases.destroy();
}
