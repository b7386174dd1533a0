import { createCipheriv } from "node:crypto";
import { isSameMac, labelled, type Secret } from "../kernel/secret.ts";
import { type Entry, type EntryClaim, noFormat1Entries, type Store, StoreError } from "../stores/store.ts";
import { type EntryKey, EntryKeys } from "./entry-keys.ts";

/** The id of a key, a MAC and the encrypted value. */
const storedForm = /^([^:]*):([0-9a-f]{64}):([\w-]*)$/;

/**
 * A Host's entries in its store. Each is stored with a MAC of its index, key and value, so one that was edited, moved
 * or forged is found out, and with its value encrypted. Entries of format 1 have neither. They lie under other names,
 * and come first in their index.
 */
export class Entries {
  readonly #store: Store;
  readonly #keys: EntryKeys;
  #hasFormat1: Promise<boolean> | undefined;

  constructor(store: Store, host: string, secrets: readonly Secret[]) {
    this.#store = store;
    this.#keys = new EntryKeys(store, host, secrets);
    // A rotation must reach the store even if no extension is consulted during it. The first use tries again.
    if (secrets.length > 1) this.#open().catch(() => undefined);
  }

  /**
   * Names for an index from which its own cannot be guessed, one for each secret. Two workers that share a secret share
   * a name. A name is lost with its secret, so it suits only entries that end with their calls.
   */
  keyedNames(index: string): string[] {
    return this.#keys.own.map(({ authenticating }) => format2Name(authenticating.mac(labelled("EntryIndex", index))));
  }

  /** Adds an entry unless its key is taken, and gives the value that is there now: none if its call has ended. */
  async claim(claim: EntryClaim, name = format2Name(claim.index)): Promise<string | undefined> {
    const { index, key, value } = claim;
    // UTF-8 would change a lone surrogate, and the entry would then seem damaged.
    if (!value.isWellFormed()) throw new TypeError("expected a value of Unicode text, got a lone surrogate");
    const hasFormat1 = await this.#open();
    const old = hasFormat1 && (await this.#store.entries(index)).find((entry) => entry.key === key);
    if (old) return old.value;
    const { current } = this.#keys;
    const mac = macOf(current, index, claim, hasFormat1);
    const stored = `${current.authenticating.id}:${mac}:${crypt(current, mac, Buffer.from(value)).toString("base64url")}`;
    const claimed = await this.#store.claimEntry({ ...claim, index: name, value: stored });
    if (claimed.won) return value;
    return claimed.value === undefined ? undefined : this.#verify(index, { key, value: claimed.value }, hasFormat1);
  }

  /** @throws StoreError if an entry is not one that this Host wrote there. */
  async list(index: string, name = format2Name(index), limit?: number): Promise<Entry[]> {
    const hasFormat1 = await this.#open();
    const [old, stored] = await Promise.all([
      hasFormat1 ? this.#store.entries(index, limit) : [],
      this.#store.entries(name, limit),
    ]);
    const entries = [...old];
    // Otherwise those of format 2 would follow a gap.
    if (old.length === limit) return entries;
    for (const entry of stored) entries.push({ key: entry.key, value: await this.#verify(index, entry, hasFormat1) });
    return entries;
  }

  async #verify(index: string, stored: Entry, hasFormat1: boolean): Promise<string> {
    const [, keyId, mac = "", encrypted = ""] = storedForm.exec(stored.value) ?? [];
    const key = keyId === undefined ? undefined : await this.#keys.find(keyId);
    const value = key ? crypt(key, mac, Buffer.from(encrypted, "base64url")).toString() : "";
    if (key && isSameMac(mac, macOf(key, index, { key: stored.key, value }, hasFormat1))) return value;
    const fault = "was edited, or was written under a secret that was dropped without a rotation";
    throw new StoreError("damaged", `an entry that an extension stored ${fault}`);
  }

  /** Does what is needed once before any entry is used, and says whether the store may hold entries of format 1. */
  #open(): Promise<boolean> {
    const open = async (): Promise<boolean> => {
      await this.#keys.handOn();
      return (await this.#store.entries(noFormat1Entries)).length === 0;
    };
    this.#hasFormat1 ??= open().catch((error: unknown) => {
      this.#hasFormat1 = undefined;
      throw error;
    });
    return this.#hasFormat1;
  }
}

function format2Name(index: string): string {
  return `v2:${index}`;
}

/** It covers `hasFormat1`, so that whoever makes a store pass for a migrated one spoils every real entry. */
function macOf({ authenticating }: EntryKey, index: string, { key, value }: Entry, hasFormat1: boolean): string {
  return authenticating.mac(labelled("Entry", JSON.stringify([index, key, value, hasFormat1])));
}

/** Encrypts or decrypts, in counter mode. As in SIV (RFC 5297), the counter starts from the MAC of the plain text. */
function crypt({ encrypting }: EntryKey, mac: string, bytes: Buffer): Buffer {
  return createCipheriv("aes-256-ctr", encrypting, Buffer.from(mac.slice(0, 32), "hex")).update(bytes);
}
