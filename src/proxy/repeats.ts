/** The calls that a proxy's client may repeat. All its requests reach this one process, so the store is not needed. */
import type { Arrival, Hold, Repeats } from "../integrations/mcp-repeats.ts";

/** The keys of the calls whose ending a client has yet to be told, under a digest of who sent what. */
export interface Untold {
  keys(request: string): readonly string[];
  add(request: string, key: string): void;
  delete(request: string, key: string): void;
}

/** Keeps the calls of the latest 10,000 different requests. */
class UntoldInMemory implements Untold {
  static readonly #capacity = 10_000;
  readonly #keys = new Map<string, readonly string[]>();

  keys(request: string): readonly string[] {
    return this.#keys.get(request) ?? [];
  }

  add(request: string, key: string): void {
    const keys = this.keys(request);
    this.#keys.delete(request);
    this.#keys.set(request, keys.includes(key) ? keys : [...keys, key]);
    if (this.#keys.size > UntoldInMemory.#capacity) this.#keys.delete(this.#keys.keys().next().value ?? "");
  }

  delete(request: string, key: string): void {
    const rest = this.keys(request).filter((other) => other !== key);
    if (rest.length > 0) this.#keys.set(request, rest);
    else this.#keys.delete(request);
  }
}

interface Holder {
  readonly signal?: AbortSignal | undefined;
  readonly isStillOpen?: () => Promise<boolean>;
}

export class LocalRepeats implements Repeats {
  readonly shown = new Map<string, Promise<void>>();
  readonly #untold: Untold;
  readonly #holders = new Map<string, Holder>();

  constructor(untold: Untold = new UntoldInMemory()) {
    this.#untold = untold;
  }

  async hold({ request, given, newKey, signal, isAsked }: Arrival): Promise<Hold> {
    if (given === undefined && this.#holders.size > 0) await this.#freeAnswered(request);
    const keys = this.#untold.keys(request);
    const key = given ?? keys.find((each) => !this.#isHeld(request + each)) ?? newKey;
    const place = request + key;
    const drop = (holder: Holder): boolean => this.#holders.get(place) === holder && this.#holders.delete(place);
    const holder = { signal };
    // Before anything runs, so that a repeat finds the call even after a crash.
    this.#untold.add(request, key);
    this.#holders.set(place, holder);
    return {
      key,
      isRepeat: keys.includes(key),
      end: () => {
        drop(holder);
        this.#untold.delete(request, key);
      },
      leave: (seconds) => {
        drop(holder);
        if (seconds === 0) return;
        const client = { isStillOpen: () => isAsked(key) };
        this.#holders.set(place, client);
        setTimeout(() => drop(client), seconds * 1000).unref();
      },
    };
  }

  #isHeld(place: string): boolean {
    const holder = this.#holders.get(place);
    return holder !== undefined && !holder.signal?.aborted;
  }

  /** A question that was answered elsewhere is no longer the client's to bring back. */
  async #freeAnswered(request: string): Promise<void> {
    for (const key of this.#untold.keys(request)) {
      const holder = this.#holders.get(request + key);
      const isAnswered = holder?.isStillOpen && !(await holder.isStillOpen());
      if (isAnswered && this.#holders.get(request + key) === holder) this.#holders.delete(request + key);
    }
  }
}
