import { onTestFinished, vi } from "vitest";

/** Lets the time limit pass whenever a request waits, so that no test depends on how fast this machine is. */
export async function timesOutIfItHangs(request) {
  let isDone = false;
  const result = request.finally(() => (isDone = true));
  for (await new Promise(setImmediate); !isDone; await new Promise(setImmediate)) vi.runOnlyPendingTimers();
  return result;
}

export function withoutRealTimers() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
}
