import { isJsonObject, type Json } from "./json.ts";

/**
 * The canonical text of a value, by RFC 8785. Its UTF-8 encoding is the canonical bytes.
 *
 * Not the `canonicalize` package, which takes about twice as long, and every call needs this several times. The tests
 * hold the two to the same text, and the gate's benchmark measures the gap.
 *
 * @throws TypeError if the value has no canonical form, which is never so after `parseJson` or `copyJson`.
 * @example
 * canonicalJson({ to: "x", n: 5.0 }); // '{"n":5,"to":"x"}'
 */
export function canonicalJson(value: Json): string {
  return isInOrder(value) ? JSON.stringify(value) : write(value);
}

/** Whether a value is JSON whose keys are already sorted. Of such a value, `JSON.stringify` gives the canonical text. */
function isInOrder(value: Json | undefined): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (Array.isArray(value)) return value.findIndex((item) => !isInOrder(item)) === -1;
  if (!isJsonObject(value)) return value === null || typeof value === "boolean" || Number.isFinite(value);
  let previous = "";
  for (const key in value) {
    if (key < previous || !key.isWellFormed() || !isInOrder(value[key])) return false;
    previous = key;
  }
  return true;
}

function write(value: Json): string {
  if (typeof value === "string") return canonicalString(value);
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return String(value);
  // Spreading turns a hole, which `map` would skip, into an undefined that throws.
  if (Array.isArray(value)) return `[${[...value].map(write).join(",")}]`;
  if (!isJsonObject(value)) throw new TypeError(`expected a JSON value, got ${String(value)}`);

  let members = "";
  for (const key of sortedKeys(value)) {
    // The key is the object's own, and a member that is undefined all the same throws above.
    members += `${members && ","}${canonicalString(key)}:${write(value[key] as Json)}`;
  }
  return `{${members}}`;
}

/** Up to this many keys, sorting by insertion is several times as fast as `sort`. */
const fewKeys = 16;

/** An object's keys by their UTF-16 code units, as the RFC asks. That is how `<` and `sort` compare strings. */
export function sortedKeys(object: object): string[] {
  const keys = Object.keys(object);
  if (keys.length > fewKeys) return keys.sort();
  for (let sorted = 1; sorted < keys.length; sorted++) {
    const key = keys[sorted] ?? "";
    let place = sorted;
    for (; place > 0 && key < (keys[place - 1] ?? ""); place--) keys[place] = keys[place - 1] ?? "";
    keys[place] = key;
  }
  return keys;
}

const needsCare = /[^ !#-[\]-\ud7ff]/;

function canonicalString(text: string): string {
  if (!needsCare.test(text)) return `"${text}"`;
  if (!text.isWellFormed()) throw new TypeError("expected Unicode text, got half of a surrogate pair");
  return JSON.stringify(text);
}
