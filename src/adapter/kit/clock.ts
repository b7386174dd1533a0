/** The system's clock, set by the runner, for gates that have no clock to inject. */

/**
 * Replaces `Date` for the whole process, and returns what sets it, in epoch seconds. It ticks on from there, because a
 * framework that polls until a deadline would wait for ever on a clock that stood still.
 */
export function replaceSystemClock(): (now: number) => void {
  const systemNow = Date.now;
  let offset = 0;
  let latest = Number.POSITIVE_INFINITY;
  const read = (): number => systemNow() + offset;

  Date.now = read;
  globalThis.Date = new Proxy(Date, {
    construct: (target, args, subclass) => Reflect.construct(target, args.length > 0 ? args : [read()], subclass),
    apply: (target) => new target(read()).toString(),
  });
  return (now) => {
    const behind = now * 1000 - read();
    // It goes back only when the runner's does. Otherwise an answer could predate a question of the same second.
    if (behind > 0 || now < latest) offset += behind;
    latest = now;
  };
}
