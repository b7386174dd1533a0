import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import type { Store } from "../../src/stores/store.ts";

async function startRacer(location: string, calls: number) {
  const script = fileURLToPath(new URL("racer.ts", import.meta.url));
  const child = spawn(process.execPath, ["--import", "tsx", script, location, String(calls)], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  const closed = once(child, "close");
  await Promise.race([once(child.stdout, "data"), closed]);
  return { child, closed, wins: () => output.split("\n").slice(1, -1) };
}

/** Processes meet an empty database at the same moment, and then race for every call. */
export async function expectOneWinnerAmongProcesses(location: string, processes: number) {
  const racers = await Promise.all(Array.from({ length: processes }, () => startRacer(location, 200)));
  for (const { child } of racers) child.stdin.write("go\n");
  for (const { closed } of racers) expect(await closed).toEqual([0, null]);
  const wins = racers.flatMap((racer) => racer.wins());
  expect([wins.length, new Set(wins).size]).toEqual([200, 200]);
}

/** A process opens the store, claims the ends of `call-0`, `call-1` and so on, and exits. Gives those that it won. */
export async function winsOfAnotherProcess(location: string, calls: number) {
  const { child, closed, wins } = await startRacer(location, calls);
  child.stdin.write("go\n");
  expect(await closed).toEqual([0, null]);
  return wins();
}

/** A process is killed while it claims. Every win that it had been told of is in the store. */
export async function expectWinsToSurviveKill(location: string, store: Store) {
  const { child, closed, wins } = await startRacer(location, 1e9);
  child.stdin.write("go\n");
  while (wins().length < 50) await once(child.stdout, "data");
  child.kill("SIGKILL");
  await closed;
  for (const id of wins()) expect((await store.claim({ id, slots: { end: "again" } })).won).toBe(false);
}
