import type { Listing, Range, Store } from "../../src/stores/store.ts";

/**
 * `prune` and `calls` go through some twenty indexes, and most stay empty whatever happens. To look
 * at such a range commutes with every other operation, so it need not be a scheduling point. Which ranges stay empty is
 * assumed, and checked: once any schedule lists a call in one, the enumeration starts again without that assumption.
 */
export class Listings {
  readonly #times = new Map<string, Set<number>>();
  readonly #assumed = new Map<string, { readonly index: string; readonly range: Partial<Range> }>();
  #isRefuted = false;

  add(listing: Listing | undefined): void {
    for (const index of listing?.indexes ?? []) {
      const times = this.#times.get(index) ?? new Set();
      if (times.has(listing.at)) continue;
      this.#times.set(index, times.add(listing.at));
      for (const each of this.#assumed.values()) this.#isRefuted ||= this.#holds(each.index, each.range);
    }
  }

  isAlwaysEmpty(operation: keyof Store, [index, bounds]: unknown[]): boolean {
    if (operation !== "list" && operation !== "prune") return false;
    const range = operation === "list" ? bounds : { before: bounds };
    if (this.#holds(index, range)) return false;
    this.#assumed.set(`${index} ${range.from} ${range.before}`, { index, range });
    return true;
  }

  /** Whether an assumption has turned out wrong. If so, all are dropped. */
  takeRefutation(): boolean {
    if (!this.#isRefuted) return false;
    this.#assumed.clear();
    this.#isRefuted = false;
    return true;
  }

  #holds(index: string, { from = -Infinity, before = Infinity }: Partial<Range>): boolean {
    for (const at of this.#times.get(index) ?? []) if (at >= from && at < before) return true;
    return false;
  }
}
