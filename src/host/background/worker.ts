/** Runs the approved calls that were left to it. It goes by the store, so a lost event strands nothing. */
import { z } from "zod";
import { callback } from "../../extensions/extension.ts";
import { required } from "../../extensions/required.ts";
import type { ListedCall } from "../gate/calls.ts";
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
  /** Told of each call that this worker has resumed, unless it is `running` elsewhere or `unavailable` for now. */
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

/**
 * Resumes each call that was dispatched with `background: true`, once it has its yes. Any number of processes may run
 * one: each call still runs once.
 *
 * @example
 * const worker = startWorker(gate, { onResult: (call, result) => tellTheAgent(call.principal.session, result) });
 */
export function startWorker<Context>(
  { host }: { readonly host: Pick<HostSide<Context>, "calls" | "resume"> },
  options: WorkerOptions<Context> = {},
): BackgroundWorker {
  const { interval, concurrency } = required("startWorker", workerOptions, options);
  const { context, onResult, onError = (error) => warn("a background worker failed", error) } = options;
  const running = new Map<string, Promise<void>>();
  let isStopped = false;
  let isWoken = false;
  let endPause = (): void => {};

  async function resume(call: ListedCall): Promise<void> {
    const result = await host.resume(call.id, { context: await context?.(call) });
    if (result.status !== "running" && result.status !== "unavailable") await onResult?.(call, result);
  }

  async function resumeReadyCalls(): Promise<void> {
    let after: string | undefined;
    do {
      const { calls, next } = await host.calls({ status: "ready", after });
      for (const call of calls.filter(({ id, background }) => background && !running.has(id))) {
        if (running.size >= concurrency) await Promise.race(running.values());
        if (isStopped) return;
        running.set(
          call.id,
          resume(call)
            .catch(onError)
            .finally(() => running.delete(call.id)),
        );
      }
      after = next;
    } while (after !== undefined && !isStopped);
  }

  async function work(): Promise<void> {
    while (!isStopped) {
      isWoken = false;
      await resumeReadyCalls().catch(onError);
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
