import { createCipheriv, createDecipheriv } from "node:crypto";
import { labelled, Secret } from "../kernel/secret.ts";
import type { Store } from "../stores/store.ts";

/** AES key wrap, and its default initial value, from RFC 3394. */
const keyWrap = { cipher: "id-aes256-wrap", iv: Buffer.alloc(8, 0xa6) };

/** The two halves of a key. The first has the id of the secret from which it follows. */
export interface EntryKey {
  readonly authenticating: Secret;
  readonly encrypting: Buffer;
}

/**
 * The keys that protect a Host's entries. One follows from each secret, and has its id. Entries last longer than
 * secrets do, so a Host with several secrets stores every key that it knows wrapped under each of them.
 */
export class EntryKeys {
  /** The key for new entries. */
  readonly current: EntryKey;
  /** The key of each of this Host's secrets. */
  readonly own: readonly EntryKey[];
  readonly #store: Store;
  readonly #host: string;
  readonly #secrets: readonly Secret[];
  readonly #known = new Map<string, { readonly hex: string; readonly key: EntryKey }>();

  constructor(store: Store, host: string, secrets: readonly Secret[]) {
    this.#store = store;
    this.#host = host;
    this.#secrets = secrets;
    this.own = secrets.map((secret) => this.#learn(secret.id, secret.mac(labelled("EntryKey", host))));
    const [current] = this.own;
    if (!current) throw new TypeError("expected at least one secret");
    this.current = current;
  }

  /** The key with that id, if it is one of this Host's or was handed on to one of its secrets. */
  async find(id: string): Promise<EntryKey | undefined> {
    if (!this.#known.has(id)) await this.#load();
    return this.#known.get(id)?.key;
  }

  /** During a rotation, hands every key on to each secret, so that either can be dropped. */
  async handOn(): Promise<void> {
    if (this.#secrets.length === 1) return;
    await this.#load();
    const claims = this.#secrets.flatMap((secret) =>
      Array.from(this.#known, ([id, { hex }]) => {
        const cipher = createCipheriv(keyWrap.cipher, this.#wrappingKey(secret), keyWrap.iv);
        return { index: this.#index(secret), key: id, value: cipher.update(hex, "hex", "hex") + cipher.final("hex") };
      }),
    );
    await Promise.all(claims.map((claim) => this.#store.claimEntry(claim)));
  }

  async #load(): Promise<void> {
    for (const secret of this.#secrets) {
      for (const { key: id, value } of await this.#store.entries(this.#index(secret))) {
        if (this.#known.has(id)) continue;
        try {
          const decipher = createDecipheriv(keyWrap.cipher, this.#wrappingKey(secret), keyWrap.iv);
          this.#learn(id, decipher.update(value, "hex", "hex") + decipher.final("hex"));
        } catch {
          // An edited key stays unknown, and the entries that need it are then reported as damaged.
        }
      }
    }
  }

  #learn(id: string, hex: string): EntryKey {
    const authenticating = new Secret(id, hex);
    const key = { authenticating, encrypting: Buffer.from(authenticating.mac(labelled("EntryCipher", "")), "hex") };
    this.#known.set(id, { hex, key });
    return key;
  }

  #wrappingKey(secret: Secret): Buffer {
    return Buffer.from(secret.mac(labelled("EntryKeyWrap", this.#host)), "hex");
  }

  #index({ id }: Secret): string {
    return JSON.stringify([this.#host, "entry keys", id]);
  }
}
