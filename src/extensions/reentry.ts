/**
 * Keeps extensions out of the gate. A bar follows what an extension starts, so it must not follow anything that goes
 * on to serve the application, such as a pooled connection. `AsyncLocalStorage` would, and so it is not used.
 */
import { AsyncResource, createHook, executionAsyncResource } from "node:async_hooks";

/** One turn of an extension. */
export interface Bar {
  /** Called if the extension tries to enter a gate. */
  readonly onReentry: () => void;
  /** When the bar is lifted, by `performance.now()`. A loop of promises can serve the application for ever too. */
  until: number;
}

const barred = Symbol("bar");
type Resource = { [barred]?: Bar | undefined; readonly _repeat?: unknown };

/** Node's names for the things that call back once. An interval is a `Timeout` that has `_repeat`. */
const continuations = new Set(["PROMISE", "Microtask", "TickObject", "Immediate", "Timeout", "FSREQCALLBACK"]);

const currentBar = (): Bar | undefined => (executionAsyncResource() as Resource)[barred];

const handOn = createHook({
  init(_id, type, _trigger, resource: Resource) {
    const bar = currentBar();
    if (bar && continuations.has(type) && !resource._repeat) resource[barred] = bar;
  },
});

/** Runs an extension's code. Neither it nor its promises and timers can enter a gate. */
export function asExtension<Value>(bar: Bar, work: () => Value): Value {
  // Node tracks nothing until an extension first runs.
  handOn.enable();
  return Object.assign(new AsyncResource("CountersignExtension"), { [barred]: bar }).runInAsyncScope(work);
}

/** Runs the gate's own code on behalf of an extension. */
export function outsideExtensions<Value>(work: () => Value): Value {
  return new AsyncResource("CountersignGate").runInAsyncScope(work);
}

/** A method of a gate that rejects, having done nothing, if an extension calls it. */
export function closedToExtensions<Given extends unknown[], Value>(
  method: (...given: Given) => Promise<Value>,
): (...given: Given) => Promise<Value> {
  return (...given) => {
    const bar = currentBar();
    if (!bar || performance.now() >= bar.until) return method(...given);
    outsideExtensions(bar.onReentry);
    return rejection(new Error("an extension cannot call a gate"));
  };
}

/** A rejected promise that does not bring the process down if an extension ignores it. */
export function rejection(error: Error): Promise<never> {
  const rejected = Promise.reject(error);
  rejected.catch(() => undefined);
  return rejected;
}
