/** Visits every path through a program that makes choices, by running it again for each: depth first, and each once. */
export class Choices {
  readonly #path: { taken: number; readonly among: number; readonly notes: unknown[] }[] = [];
  #depth = 0;

  /** Takes one of so many ways. Every path through this place gets the same `notes`. */
  branch<Note>(among: number): { readonly taken: number; readonly notes: Note[] } {
    if (this.#depth === this.#path.length) this.#path.push({ taken: 0, among, notes: [] });
    const place = this.#path[this.#depth++];
    if (place.among !== among) throw new Error("the same choices led to another place, so paths would be missed");
    return place;
  }

  choose<Option>(options: readonly Option[]): Option {
    return options[this.branch(options.length).taken];
  }

  /** Starts the same path again. */
  rewind(): void {
    this.#depth = 0;
  }

  /** Starts the next path, if there is one. */
  advance(): boolean {
    if (this.#depth !== this.#path.length) throw new Error("the same choices led to an earlier end");
    this.rewind();
    while (this.#path.length > 0) {
      const last = this.#path.at(-1);
      if (++last.taken < last.among) return true;
      this.#path.pop();
    }
    return false;
  }
}
