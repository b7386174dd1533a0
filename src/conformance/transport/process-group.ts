/** Starts a command so that neither it nor anything that it starts outlives the runner. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

const hasGroups = process.platform !== "win32";
const fatalSignals = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
const living = new Set<ChildProcessWithoutNullStreams>();

/** Spawns a command, with no shell, as the leader of a process group of its own. */
export function spawnGroup(file: string, args: readonly string[]): ChildProcessWithoutNullStreams {
  const leader = spawn(file, args, { detached: hasGroups });
  if (leader.pid === undefined) return leader;
  if (living.size === 0) watchForDeath("prependListener");
  living.add(leader);
  leader.once("exit", () => {
    killGroup(leader);
    // The group's number may now be reused, so it is never signalled again.
    living.delete(leader);
    if (living.size === 0) watchForDeath("off");
  });
  return leader;
}

/** Sends SIGKILL to every process of the group. */
export function killGroup(leader: ChildProcessWithoutNullStreams): void {
  if (leader.pid === undefined || !living.has(leader)) return;
  try {
    process.kill(hasGroups ? -leader.pid : leader.pid, "SIGKILL");
  } catch {
    // The group is empty already.
  }
}

function killAll(): void {
  for (const leader of living) killGroup(leader);
}

// A group of its own does not hear the terminal's Ctrl-C, so the runner passes it on.
function onFatalSignal(signal: NodeJS.Signals): void {
  // Another listener has taken over the signal; if it goes on to exit, the `exit` listener does the work.
  if (process.listenerCount(signal) > 1) return;
  killAll();
  watchForDeath("off");
  process.kill(process.pid, signal);
}

// Listening first, it still counts a `once` listener that the same signal is about to remove.
function watchForDeath(action: "prependListener" | "off"): void {
  process[action]("exit", killAll);
  for (const signal of fatalSignals) process[action](signal, onFatalSignal);
}
