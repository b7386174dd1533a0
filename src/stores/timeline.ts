import type { Cursor } from "./store.ts";

/** A call's place in an index. */
export interface Place extends Cursor {
  readonly id: string;
}

/** A run that grows past this is split, so that adding or deleting a place moves few others. */
const runLength = 512;

/** The places of one index, in order of time and then of position. */
export class Timeline {
  /** Each run is sorted and not empty, and lies wholly before the next. */
  readonly #runs: Place[][] = [];

  get isEmpty(): boolean {
    return this.#runs.length === 0;
  }

  /** Adds a place, unless it is there already. */
  add(place: Place): void {
    const { run, index } = this.#locate(place);
    const places = this.#runs[run];
    if (!places) {
      this.#runs.push([place]);
      return;
    }
    if (places[index - 1] === place) return;
    if (index === places.length) places.push(place);
    else places.splice(index, 0, place);
    if (places.length > runLength) this.#runs.splice(run + 1, 0, places.splice(runLength / 2));
  }

  delete(place: Place): void {
    const { run, index } = this.#locate(place);
    const places = this.#runs[run];
    if (places?.[index - 1] !== place) return;
    if (places.length === 1) this.#runs.splice(run, 1);
    else places.splice(index - 1, 1);
  }

  /** The places after a cursor whose time is below `before`. The timeline must not change while they are read. */
  *between(after: Cursor, before: number): Generator<Place> {
    for (let { run, index } = this.#locate(after); run < this.#runs.length; run++, index = 0) {
      for (let place = this.#runs[run]?.[index]; place; place = this.#runs[run]?.[++index]) {
        if (place.at >= before) return;
        yield place;
      }
    }
  }

  /** The run that a cursor falls in, and how many of its places are at or before the cursor. */
  #locate(cursor: Cursor): { run: number; index: number } {
    // Most places are added at the end.
    const lastRun = this.#runs.at(-1) ?? [];
    if (isAtOrBefore(lastRun.at(-1), cursor)) return { run: this.#runs.length - 1, index: lastRun.length };
    const run = Math.max(0, countUpTo(this.#runs, cursor, (places) => places[0]) - 1);
    return { run, index: countUpTo(this.#runs[run] ?? [], cursor, (place) => place) };
  }
}

function isAtOrBefore(place: Cursor | undefined, cursor: Cursor): boolean {
  return place !== undefined && (place.at - cursor.at || place.position - cursor.position) <= 0;
}

/** How many sorted items are at or before a cursor. */
function countUpTo<Item>(items: readonly Item[], cursor: Cursor, placeOf: (item: Item) => Cursor | undefined): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const item = items[middle];
    if (isAtOrBefore(item && placeOf(item), cursor)) low = middle + 1;
    else high = middle;
  }
  return low;
}
