/** How every benchmark measures and prints. */

/** Whether the very long runs were asked for. */
export const isLong = process.argv.includes("--long");

export type Target = { readonly atMost: number } | { readonly atLeast: number };

/** Microseconds of CPU for one run of some work, over as many runs as take this much CPU. It counts every thread. */
export async function cpuTime(work: () => unknown, milliseconds = 150): Promise<number> {
  const before = process.cpuUsage();
  for (let runs = 0; ; ) {
    // Reading the time takes some, so it is read ever less often.
    for (const until = runs * 1.2; runs <= until; runs++) await work();
    const { user, system } = process.cpuUsage(before);
    if (user + system >= milliseconds * 1000) return (user + system) / runs;
  }
}

/** Runs a second, by the clock, for work that waits on a disk or a server. */
export async function rate(work: () => unknown, inFlight = 1, milliseconds = 300): Promise<number> {
  const started = performance.now();
  let runs = 0;
  const lane = async () => {
    for (; performance.now() - started < milliseconds; runs++) await work();
  };
  await Promise.all(Array.from({ length: inFlight }, lane));
  return (1000 * runs) / (performance.now() - started);
}

/** Milliseconds for one run, by the clock. */
export async function duration(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Our figure, and the one beside it. */
export type Pair = readonly [ours: number, theirs: number];

/** Measures both sides in turn, in two rounds that warm up and seven that count, and prints the row. */
export async function compare(name: string, target: Target | undefined, unit: string, round: () => Promise<Pair>) {
  const pairs: Pair[] = [];
  for (let count = 0; count < 9; count++) pairs.push(await round());
  printRatio(name, target, unit, pairs.slice(2));
}

/** Prints the median ratio, the lowest and the highest, the target, and the median round's two figures. */
export function printRatio(name: string, target: Target | undefined, unit: string, pairs: readonly Pair[]): void {
  const ratioOf = ([ours, theirs]: Pair) => ours / theirs;
  const sorted = pairs.toSorted((left, right) => ratioOf(left) - ratioOf(right));
  const ratios = sorted.map(ratioOf);
  const [ours, theirs] = sorted[sorted.length >> 1] ?? [Number.NaN, Number.NaN];
  const spread = pairs.length > 1 ? `(${figure(Math.min(...ratios))} to ${figure(Math.max(...ratios))})` : "";
  const columns = [figure(ours / theirs).padStart(6), spread.padEnd(17), verdict(ours / theirs, target).padEnd(13)];
  print(name, `${columns.join(" ")} ${figure(ours)} / ${figure(theirs)} ${unit}`);
}

export function print(name: string, text: string): void {
  console.log(`  ${name.padEnd(62)} ${text}`);
}

/** Three significant digits. */
export function figure(number: number): string {
  return number.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

function verdict(ratio: number, target: Target | undefined): string {
  if (!target) return "";
  const [isMet, bound] =
    "atMost" in target
      ? [ratio <= target.atMost, `≤ ${target.atMost}`]
      : [ratio >= target.atLeast, `≥ ${target.atLeast}`];
  return `${isMet ? "meets" : "MISSES"} ${bound}`;
}
