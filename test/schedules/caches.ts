/**
 * Puts gates' caches back as they were, which costs far less than new gates for each schedule. A gate that remembered
 * an earlier schedule would see a store that has rolled back.
 */
import { Recent } from "../../src/host/lifecycle/recent.ts";

type Entry = readonly [cache: Recent<unknown>, key: string, value: unknown, size: number];

export class Caches {
  /** How often any cache has been changed. */
  changes = 0;
  readonly #plain = { set: Recent.prototype.set, delete: Recent.prototype.delete };
  #written: Entry[] = [];

  /** Notes each entry that any gate caches, until `release`. */
  constructor() {
    const [caches, plain] = [this, this.#plain];
    Recent.prototype.set = function (key, value, size) {
      caches.#written.push([this, key, value, size]);
      plain.set.call(this, key, value, size);
    };
    // `set` deletes first, so every change comes by here.
    Recent.prototype.delete = function (key) {
      caches.changes++;
      plain.delete.call(this, key);
    };
  }

  /** What the caches hold now. */
  save(): readonly Entry[] {
    return this.#written.filter(([cache, key, value]) => cache.get(key) === value);
  }

  restore(saved: readonly Entry[]): void {
    for (const [cache, key] of this.#written) cache.delete(key);
    this.#written = [];
    for (const [cache, key, value, size] of saved) cache.set(key, value, size);
  }

  release(): void {
    Object.assign(Recent.prototype, this.#plain);
  }
}
