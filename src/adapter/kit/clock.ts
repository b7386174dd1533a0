/** The system's clock, set by the runner, for gates that have no clock to inject. */

/**
 * Replaces `Date` for the whole process, and returns what sets it, in epoch seconds. It ticks on from there, because a
 * framework that polls until a deadline would wait for ever on a clock that stood still.
 */
export function replaceSystemClock(): (now: number, isNewCase: boolean) => void {
  const systemNow = Date.now;
  let offset = 0;
  let latest = 0;
  const read = (): number => systemNow() + offset;

  Date.now = read;
  globalThis.Date = new Proxy(Date, {
    construct: (target, args, subclass) => Reflect.construct(target, args.length > 0 ? args : [read()], subclass),
    apply: (target) => new target(read()).toString(),
  });
  return (now, isNewCase) => {
    if (now === latest && !isNewCase) return;
    // Some of what it has ticked is kept, or a wait of exactly `ttl` seconds could come out a few milliseconds short.
    const ticked = isNewCase ? 0 : Math.min(read() - latest * 1000, 500);
    offset = now * 1000 + ticked - systemNow();
    latest = now;
  };
}
