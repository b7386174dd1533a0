import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { labelled, type Secret } from "../../kernel/secret.ts";
import { type Slot, StoreError } from "../../stores/store.ts";

const nonceBytes = 12;
const tagBytes = 16;
/** How many characters at the end of a sealed record hold its tag, and so stand for the whole record. */
const tagCharacters = 22;

/**
 * Seals the records of one call with AES-256-GCM, so that they can be neither read nor changed. The key follows from
 * the secret, the Host and the call, and each record is authenticated with its slot and with the record that it
 * follows: one that was moved does not open. A sealed record is `v2:`, the secret's id, `:` and base64url.
 */
export class Seal {
  readonly secret: Secret;
  /** The call's Consumption ID. */
  readonly id: string;
  readonly #prefix: string;
  readonly #key: Buffer;

  constructor(host: string, secret: Secret, id: string) {
    this.secret = secret;
    this.id = id;
    this.#prefix = prefixOf(secret);
    // A key for each call, so that no key seals enough records for random nonces to repeat.
    this.#key = Buffer.from(secret.mac(labelled("RecordKey", JSON.stringify([host, id]))), "hex");
  }

  /**
   * The seal that a stored record names.
   *
   * @throws StoreError if it names none of these secrets.
   */
  static of(host: string, secrets: readonly Secret[], id: string, slot: Slot, text: string): Seal {
    const secret = secrets.find((each) => text.startsWith(prefixOf(each)));
    if (!secret) throw damaged(slot, unknownSecret);
    return new Seal(host, secret, id);
  }

  /** @param previous The sealed record that this one follows, if any. */
  close(slot: Slot, content: string, previous?: string): string {
    const nonce = nextNonce();
    const cipher = createCipheriv("aes-256-gcm", this.#key, nonce).setAAD(placeOf(slot, previous));
    const sealed = Buffer.concat([nonce, cipher.update(content, "utf8"), cipher.final(), cipher.getAuthTag()]);
    return this.#prefix + sealed.toString("base64url");
  }

  /** @throws StoreError if the text is not what {@link close} made for this place. */
  open(slot: Slot, text: string, previous?: string): string {
    const sealed = Buffer.from(text.slice(this.#prefix.length), "base64url");
    // Node's decoder passes over characters that are not base64.
    const length = this.#prefix.length + Math.ceil((sealed.length * 4) / 3);
    if (!text.startsWith(this.#prefix) || text.length !== length) throw damaged(slot, editedOrMoved);
    try {
      const nonce = sealed.subarray(0, nonceBytes);
      const decipher = createDecipheriv("aes-256-gcm", this.#key, nonce, { authTagLength: tagBytes });
      decipher.setAAD(placeOf(slot, previous)).setAuthTag(sealed.subarray(-tagBytes));
      const content = decipher.update(sealed.subarray(nonceBytes, -tagBytes));
      decipher.final();
      return content.toString();
    } catch {
      throw damaged(slot, editedOrMoved);
    }
  }
}

let random = Buffer.alloc(0);
let usedRandom = 0;

/** Asking the system for random bytes takes half as long as sealing a small record, so they are fetched in bulk. */
function nextNonce(): Buffer {
  if (usedRandom === random.length) [random, usedRandom] = [randomBytes(256 * nonceBytes), 0];
  usedRandom += nonceBytes;
  return random.subarray(usedRandom - nonceBytes, usedRandom);
}

function prefixOf({ id }: Secret): string {
  return `v2:${encodeURIComponent(id)}:`;
}

function placeOf(slot: Slot, previous = ""): Buffer {
  return Buffer.from(`${slot} ${previous.slice(-tagCharacters)}`);
}

export const unknownSecret = "was edited, or was written under a secret that this Host does not have";
export const editedOrMoved = "was edited, or belongs to another call";

export function damaged(slot: Slot, fault: string): StoreError {
  return new StoreError("damaged", `the stored ${slot} of a call ${fault}`);
}
