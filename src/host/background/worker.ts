/** Runs the approved calls that were left to it. It goes by the store, so a lost event strands nothing. */
import { z } from "zod";
import { callback } from "../../extensions/extension.ts";
import { required } from "../../extensions/required.ts";
import type { CallFilter, ListedCall } from "../gate/calls.ts";
import { warn } from "../gate/events.ts";
import type { DispatchResult } from "../gate/results.ts";
import type { HostSide } from "../gate/sides.ts";
import { timeout } from "../tools/tool.ts";

/** The options of {@link startWorker}. */
export interface WorkerOptions<Context = unknown> {
  /** How many seconds pass between two looks at the store. Five by default. */
  readonly interval?: number;
  /** How many calls may run at once. Eight by default. */
  readonly concurrency?: number;
  /** The `context` for a call, which was never stored. */
  readonly context?: (call: ListedCall) => Context | PromiseLike<Context>;
  /** Told of each call that this worker has resumed, unless it is `running` elsewhere, or must wait again. */
  readonly onResult?: (call: ListedCall, result: DispatchResult) => unknown;
  /** Told if the store or one of these functions fails. The worker goes on. By default it is a process warning. */
  readonly onError?: (error: unknown) => void;
}

/** A background worker that has been started. */
export interface BackgroundWorker {
  /** Looks at the store now. Call it on an `answered` event, so that a yes does not wait for the interval. */
  wake(): void;
  /** Starts no more calls, and waits for those that are running. */
  stop(): Promise<void>;
}

const workerOptions = z.strictObject({
  interval: timeout.default(5),
  concurrency: z.int().positive().default(8),
  context: callback.optional(),
  onResult: callback.optional(),
  onError: callback.optional(),
});

/** How many seconds older than the latest edit another may seem, through a slow commit or a clock that is behind. */
const latestArrival = 300;

/**
 * Resumes each call that was dispatched with `background: true`, once it has its yes. Any number of processes may run
 * one: each call still runs once.
 *
 * It never resumes a call whose `dispatch` was aborted, or that was only checked. More than one worker may be told of
 * the same result.
 *
 * @example
 * const worker = startWorker(gate, { onResult: (call, result) => tellTheAgent(call.principal.session, result) });
 */
export function startWorker<Context>(
  { host }: { readonly host: Pick<HostSide<Context>, "calls" | "history" | "resume"> },
  options: WorkerOptions<Context> = {},
): BackgroundWorker {
  const { interval, concurrency } = required("startWorker", workerOptions, options);
  const { context, onResult, onError = (error) => warn("a background worker failed", error) } = options;
  const running = new Map<string, Promise<void>>();
  let isStopped = false;
  let isWoken = false;
  /** Every edit that was made before this has been proposed. */
  let editsFrom: number | undefined;
  let endPause = (): void => {};

  async function resume(call: ListedCall): Promise<void> {
    const result = await host.resume(call.id, { context: await context?.(call) });
    const mustWait = ["running", "unavailable", "confirmation_required"].includes(result.status);
    if (!mustWait) await onResult?.(call, result);
  }

  async function start(call: ListedCall): Promise<void> {
    if (running.has(call.id)) return;
    if (running.size >= concurrency) await Promise.race(running.values());
    if (isStopped) return;
    running.set(
      call.id,
      resume(call)
        .catch(onError)
        .finally(() => running.delete(call.id)),
    );
  }

  async function* listed(filter: CallFilter): AsyncGenerator<ListedCall> {
    let after: string | undefined;
    do {
      const { calls, next } = await host.calls({ ...filter, after });
      yield* calls;
      after = next;
    } while (after !== undefined && !isStopped);
  }

  async function resumeReadyCalls(): Promise<void> {
    for await (const call of listed({ status: "ready" })) if (call.background) await start(call);
  }

  /** An edit ends the old call, and is then proposed. If its process dies in between, no caller is left to do that. */
  async function proposeStrandedEdits(): Promise<void> {
    let [latest, earliestStranded] = [-Infinity, Infinity];
    for await (const call of listed({ status: "edited", from: editsFrom })) {
      latest = call.at;
      if (!call.background || (await host.history(call.id))?.editedTo) continue;
      earliestStranded = Math.min(earliestStranded, call.at);
      await start(call);
    }
    if (latest > -Infinity) editsFrom = Math.min(latest - latestArrival, earliestStranded);
  }

  async function work(): Promise<void> {
    while (!isStopped) {
      isWoken = false;
      await resumeReadyCalls().then(proposeStrandedEdits).catch(onError);
      if (isWoken) continue;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, interval * 1000);
        endPause = () => resolve(clearTimeout(timer));
      });
    }
    await Promise.all(running.values());
  }

  function wake(): void {
    isWoken = true;
    endPause();
  }

  const finished = work();
  return {
    wake,
    stop() {
      isStopped = true;
      wake();
      return finished;
    },
  };
}
