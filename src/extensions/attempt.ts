/** What came of calling the application's code. */
export type Attempt<Value> =
  | { readonly ok: true; readonly value: Value }
  | { readonly ok: false; readonly fault: "threw" | "timed out"; readonly cause?: unknown };

const timedOut = Object.freeze({ ok: false, fault: "timed out" });

/**
 * Calls the application's code, which may throw or hang, and waits so many seconds for it at most. No timer fires
 * while code blocks, so what comes back after that time is not accepted either.
 */
export function attempt<Value>(
  work: () => Value | PromiseLike<Value>,
  seconds: number,
): Attempt<Value> | Promise<Attempt<Value>> {
  const deadline = performance.now() + seconds * 1000;
  const ifInTime = (made: Attempt<Value>): Attempt<Value> => (performance.now() > deadline ? timedOut : made);
  try {
    const value = work();
    return isThenable(value) ? within(value, seconds).then(ifInTime) : ifInTime({ ok: true, value });
  } catch (cause) {
    return { ok: false, fault: "threw", cause };
  }
}

/** Waits so many seconds for a promise at most. */
export function within<Value>(pending: PromiseLike<Value>, seconds: number): Promise<Attempt<Value>> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, seconds * 1000, timedOut);
    const finish = (result: Attempt<Value>): void => {
      clearTimeout(timer);
      resolve(result);
    };
    new Promise<Value>((settle) => settle(pending)).then(
      (value) => finish({ ok: true, value }),
      (cause) => finish({ ok: false, fault: "threw", cause }),
    );
  });
}

function isThenable<Value>(value: Value | PromiseLike<Value>): value is PromiseLike<Value> {
  return typeof value === "object" && value !== null && "then" in value && typeof value.then === "function";
}
