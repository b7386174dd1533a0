import { print } from "./setup.ts";
import { type Site, Worker } from "./workers.ts";

export const processes = 16;
const atOnce = 10;

export function startRacers(site: Site): Promise<Worker[]> {
  return Promise.all(Array.from({ length: processes }, () => Worker.start(site)));
}

/**
 * Runs so many races, ten at a time.
 *
 * @param meanwhile Runs beside each ten, and is given the number of the first.
 */
export async function runRaces<Race>(
  count: number,
  race: (number: number) => Promise<Race>,
  meanwhile?: (first: number) => Promise<void>,
): Promise<Race[]> {
  const races: Race[] = [];
  for (let first = 0; first < count; first += atOnce) {
    const running = Promise.all(Array.from({ length: atOnce }, (_, next) => race(first + next)));
    races.push(...(await Promise.all([running, meanwhile?.(first)]))[0]);
  }
  return races;
}

/** Prints how often each thing happened, and gives those that did. */
export function tally(happenings: readonly string[]): string[] {
  const different = [...new Set(happenings)].sort();
  for (const what of different)
    print(`  ${String(happenings.filter((each) => each === what).length).padStart(4)} ${what}`);
  return different;
}
