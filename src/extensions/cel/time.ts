/** CEL's timestamps and durations. Nothing here depends on the machine's own time zone. */
import type { Overloads } from "./overloads.ts";
import { Duration, fail, second, Timestamp } from "./values.ts";

const millisecond = 1_000_000n;
const units: Readonly<Record<string, bigint>> = {
  h: 3600n * second,
  m: 60n * second,
  s: second,
  ms: millisecond,
  us: 1000n,
  µs: 1000n,
  ns: 1n,
};

/** Each reads a date whose UTC fields show the clock of the zone that was asked for. */
const calendar: Readonly<Record<string, (date: Date) => number>> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / 86_400_000,
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};

/** The functions, methods and operators, by signature. */
export const timeOverloads: Overloads = {
  "timestamp(string)": parseTimestamp,
  "timestamp(int)": (seconds: bigint) => new Timestamp(seconds * second),
  "duration(string)": parseDuration,
  "+(duration,duration)": (a: Duration, b: Duration) => new Duration(a.nanoseconds + b.nanoseconds),
  "-(duration,duration)": (a: Duration, b: Duration) => new Duration(a.nanoseconds - b.nanoseconds),
  "+(timestamp,duration)": (a: Timestamp, b: Duration) => new Timestamp(a.nanoseconds + b.nanoseconds),
  "+(duration,timestamp)": (a: Duration, b: Timestamp) => new Timestamp(a.nanoseconds + b.nanoseconds),
  "-(timestamp,duration)": (a: Timestamp, b: Duration) => new Timestamp(a.nanoseconds - b.nanoseconds),
  "-(timestamp,timestamp)": (a: Timestamp, b: Timestamp) => new Duration(a.nanoseconds - b.nanoseconds),
  ".getHours(duration)": ({ nanoseconds }: Duration) => nanoseconds / (3600n * second),
  ".getMinutes(duration)": ({ nanoseconds }: Duration) => nanoseconds / (60n * second),
  ".getSeconds(duration)": ({ nanoseconds }: Duration) => nanoseconds / second,
  ".getMilliseconds(duration)": ({ nanoseconds }: Duration) => (nanoseconds % second) / millisecond,
  ...Object.fromEntries(
    Object.entries(calendar).flatMap(([name, read]) => {
      const method = (moment: Timestamp, zone = "+00:00"): bigint => BigInt(read(clockIn(zone, moment)));
      return [`.${name}(timestamp)`, `.${name}(timestamp,string)`].map((signature) => [signature, method]);
    }),
  ),
};

/** RFC 3339. `Date` would move February 31 into March, so the date must read the same when it is written again. */
function parseTimestamp(text: string): Timestamp {
  const form = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(?:Z|([+-]\d\d:\d\d))$/;
  const [, clock = "", fraction = "", zone = "+00:00"] = form.exec(text) ?? fail("invalid timestamp");
  const date = new Date(`${clock}Z`);
  if (!date.toJSON()?.startsWith(clock)) fail("invalid timestamp");
  const milliseconds = date.getTime() - (fixedOffset(zone) ?? fail("invalid timestamp"));
  return new Timestamp(BigInt(milliseconds) * millisecond + BigInt(fraction.padEnd(9, "0")));
}

/** Such as `1h30m` or `-1.5s`. */
function parseDuration(text: string): Duration {
  const part = /(?=\.?\d)(\d{0,30})(?:\.(\d{0,30}))?(ns|us|µs|ms|s|m|h)/gy;
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned !== "0" && (unsigned === "" || unsigned.replace(part, "") !== "")) fail("invalid duration");
  let total = 0n;
  for (const [, whole = "", fraction = "", unit = ""] of unsigned.matchAll(part)) {
    total += (BigInt(whole + fraction) * (units[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
  }
  return new Duration(text.startsWith("-") ? -total : total);
}

function clockIn(zone: string, { nanoseconds }: Timestamp): Date {
  const instant = Number(nanoseconds / millisecond) - (nanoseconds % millisecond < 0n ? 1 : 0);
  return new Date(instant + (fixedOffset(zone) ?? namedOffset(zone, instant)));
}

/** The milliseconds of an offset such as `-02:30`. The offsets of named zones had seconds too, before standard time. */
function fixedOffset(text: string): number | undefined {
  const [found, sign, hours, minutes, seconds = 0] = /^([+-]?)([01]\d|2[0-3]):([0-5]\d)(?::(\d\d))?$/.exec(text) ?? [];
  if (found === undefined) return undefined;
  return (sign === "-" ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

/** By the zone's name in lower case, so there are no more of them than there are zones. */
const zoneFormats = new Map<string, Intl.DateTimeFormat>();

function namedOffset(zone: string, instant: number): number {
  const name = /^[a-z][\w/+-]*$/i.test(zone) ? zone.toLowerCase() : fail("unknown time zone");
  const format = zoneFormats.get(name) ?? formatOf(name);
  zoneFormats.set(name, format);
  // It ends with such as "GMT-04:00", or with "GMT" alone.
  const [, offset] = format.format(instant).split("GMT");
  return fixedOffset(offset || "+00:00") ?? fail("unknown time zone");
}

function formatOf(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    return fail("unknown time zone");
  }
}
