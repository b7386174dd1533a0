import { hash } from "node:crypto";
import { canonicalJson } from "../protocol/canonical.ts";
import { decodeJson } from "../protocol/decode.ts";
import type { Json } from "../protocol/json.ts";

/** A call's arguments in canonical form. They are canonicalized once and hashed once, however many steps follow. */
export class Arguments {
  /** Their RFC 8785 text, in which keys are sorted. */
  readonly text: string;
  #digest: string | undefined;
  #value: Json | undefined;

  /** @throws TypeError if the value is not JSON. */
  constructor(value: Json) {
    this.text = canonicalJson(value);
    Object.freeze(this);
  }

  /**
   * Freezes and keeps a copy that nobody else holds. Its keys keep their order in `value`, and in nothing else.
   * @internal
   */
  static keeping(copy: Json): Arguments {
    const made = new Arguments(copy);
    made.#value = freezeDeeply(copy);
    return made;
  }

  /** The SHA-256 of the text. It has no key, so whoever sees it can guess at a secret field: never show it. */
  get digest(): string {
    this.#digest ??= hash("sha256", this.text);
    return this.#digest;
  }

  /** The arguments as a value, frozen throughout. */
  get value(): Json {
    this.#value ??= freezeDeeply<Json>(decodeJson(this.text));
    return this.#value;
  }
}

/** @internal */
export function freezeDeeply<Value>(value: Value): Value {
  if (typeof value !== "object" || value === null) return value;
  for (const member of Array.isArray(value) ? value : Object.values(value)) freezeDeeply(member);
  return Object.freeze(value);
}
