// A gate on SQLite takes 100 calls a second of its own clock, one in ten of them confirmed, and prunes as it goes.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sqliteStore } from "countersign-protocol/stores/sqlite";
import Sqlite from "libsql";
import { application } from "./application.ts";
import { figure, isLong, print, printRatio } from "./measure.ts";

const calls = isLong ? 1_000_000 : 20_000;
const folder = mkdtempSync(join(tmpdir(), "countersign-bench-"));
const file = join(folder, "calls.db");
const { allowed, confirmed, clock, host } = application(sqliteStore(file));

async function after(more: number) {
  for (let done = 0; done < more; done += 100) {
    await Promise.all(Array.from({ length: 100 }, (_, number) => (number % 10 ? allowed() : confirmed())));
    if (++clock.now % 10 === 0) await host.prune({ olderThan: 0 });
  }
  clock.now++;
  await host.prune({ olderThan: 0 });
  globalThis.gc();
  const { heapUsed, rss } = process.memoryUsage();
  return { heap: heapUsed / 2 ** 20, resident: rss / 2 ** 20, file: statSync(file).size };
}

/** The room that one claim takes: the ends that are left, in a table and an index of their own with nothing else. */
function bytesOfAClaim(): number {
  const bare = new Sqlite(join(folder, "bare.db"));
  bare.exec(`ATTACH '${file}' AS gate; CREATE TABLE claims (id TEXT PRIMARY KEY, value TEXT);
    INSERT INTO claims SELECT id, value FROM gate.countersign_slots NOT INDEXED WHERE slot = 'end'`);
  return statSync(join(folder, "bare.db")).size / calls;
}

try {
  const [early, late] = [await after(calls * 0.2), await after(calls * 0.8)];
  for (const kind of ["heap", "resident"]) {
    const name = `${kind} memory after ${figure(calls)} calls / after ${figure(calls * 0.2)}`;
    printRatio(name, undefined, "MiB", [[late[kind], early[kind]]]);
  }
  const growth = (late.file - early.file) / (calls * 0.8);
  printRatio("the file's growth for each call / one claim", undefined, "bytes", [[growth, bytesOfAClaim()]]);
  print("the file in the end", `${figure(late.file / 2 ** 20)} MiB`);
} finally {
  rmSync(folder, { recursive: true });
}
