// Bundlers cannot follow the entry that Node loads, so package.json gives them another under this name.
import { printParseErrorCode, visit } from "#jsonc-parser";
import { decodeJson } from "./decode.ts";
import { quote } from "./escape.ts";
import type { Result } from "./refusals.ts";

/** A value that JSON can hold. */
export type Json = null | boolean | number | string | readonly Json[] | JsonObject;

/** A JSON object. Any key may be an own property, `__proto__` and `toJSON` included. */
export type JsonObject = { readonly [key: string]: Json };

/** The largest JSON that is accepted: its size in UTF-8, and how many arrays and objects may nest. */
export const jsonLimits = { bytes: 4 * 1024 * 1024, depth: 100 } as const;

/**
 * Reads a JSON text, and refuses one that two parsers could read differently. See spec/json.md.
 * A refusal's `detail` gives a line and a column, and no part of the text, which may be secret.
 *
 * @example
 * parseJson('{"path":"a","path":"b"}'); // { ok: false, refusal: "duplicate_key", detail: "... line 1, column 13" }
 */
export function parseJson(text: string): Result<Json> {
  if (isTooLarge(text)) return tooLarge;
  // The runtime's parser is several times faster than one that knows where it is, and most texts leave no doubt.
  const progress = { ...begin(), isInPlace: true };
  const parsed = orRefusal(() => copy(decodeJson(text), 0, progress));
  if (parsed.ok && lostNothing(text, progress.members)) return parsed;
  return orRefusal(() => {
    throwFirstFault(text);
    return copy(decodeJson(text), 0, { ...begin({ exactNumbers: true }), isInPlace: true });
  });
}

/**
 * Copies a value that something else has parsed, and refuses one that is not plain JSON. Each property is read
 * once, so nothing done to the original reaches the copy, whose keys keep their order. Integers beyond the safe range are
 * refused, because their digits may be lost already, unless `exactNumbers` says that they came through {@link parseJson}.
 * `dropsUndefined` leaves out an object's undefined members, and `writeDate` turns each Date into text. Both are
 * otherwise refused.
 * A refusal's `detail` names the top-level member alone: deeper keys may be part of a secret.
 * It stops at a value that is surely too large. The exact size is that of a text: see {@link isTooLarge}.
 */
export function copyJson(value: unknown, options?: CopyOptions): Result<Json> {
  return orRefusal(() => copy(value, 0, begin(options)));
}

/** Whether a JSON text is past the size limit. */
export function isTooLarge(text: string): boolean {
  if (text.length > jsonLimits.bytes) return true;
  return text.length * 3 > jsonLimits.bytes && new TextEncoder().encode(text).length > jsonLimits.bytes;
}

/** Whether a JSON value is an object, and so neither an array nor null. */
export function isJsonObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const expectations = {
  invalid_json: "expected JSON",
  duplicate_key: "expected each key once in an object",
  lone_surrogate: "expected Unicode text, got half of a surrogate pair",
  unsafe_number: "expected a number that a double keeps unchanged (send it as a string)",
  too_large: `expected at most ${jsonLimits.bytes / 2 ** 20} MiB of JSON`,
  too_deep: `expected at most ${jsonLimits.depth} levels of nesting`,
} as const;

/** The refusal of a text past the size limit, for a reader that stops before it has all of it. */
export const tooLarge = { ok: false, refusal: "too_large", detail: expectations.too_large } as const;

/** Unwinds a walk at its first fault. It never leaves this file. */
class JsonFault {
  readonly refusal: keyof typeof expectations;
  detail: string;

  constructor(refusal: keyof typeof expectations, where = "") {
    this.refusal = refusal;
    this.detail = expectations[refusal] + where;
  }
}

function orRefusal(walk: () => Json): Result<Json> {
  try {
    return { ok: true, value: walk() };
  } catch (error) {
    // Anything else came from a getter or a proxy, and its message may hold a value.
    const fault =
      error instanceof JsonFault ? error : new JsonFault("invalid_json", ", got an object that cannot be read");
    return { ok: false, refusal: fault.refusal, detail: fault.detail };
  }
}

function setMember(object: Record<string, Json>, key: string, value: Json): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

function at(line: number, column: number): string {
  return ` at line ${line + 1}, column ${column + 1}`;
}

/** The end of a key, or a number that may be too small for a double. Within a string, each is a false alarm. */
const keysAndTinyNumbers = /"\s*:|[eE]-\d{3}|\.0{200}/g;

/** True only if no key was written twice, no number vanished, and no raw surrogate was paired with an escaped one. */
function lostNothing(text: string, members: number): boolean {
  let found = 0;
  while (keysAndTinyNumbers.test(text)) found++;
  return found === members && text.isWellFormed();
}

function throwFirstFault(text: string): void {
  const open: Set<string>[] = [];
  const enter = (_offset: number, _length: number, line: number, column: number): void => {
    if (open.length === jsonLimits.depth) throw new JsonFault("too_deep", at(line, column));
    open.push(new Set());
  };
  const check = (value: Json, offset: number, length: number, line: number, column: number): void => {
    const literal = text.slice(offset, offset + length);
    if (typeof value === "string" && !(value.isWellFormed() && literal.isWellFormed())) {
      throw new JsonFault("lone_surrogate", at(line, column));
    }
    if (typeof value === "number" && !survives(literal, value)) throw new JsonFault("unsafe_number", at(line, column));
  };

  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: () => open.pop(),
      onArrayEnd: () => open.pop(),
      onObjectProperty(key, offset, length, line, column) {
        check(key, offset, length, line, column);
        if (open.at(-1)?.has(key)) throw new JsonFault("duplicate_key", at(line, column));
        open.at(-1)?.add(key);
      },
      onLiteralValue: check,
      onError(code, _offset, _length, line, column) {
        const cause = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
        throw new JsonFault("invalid_json", `${at(line, column)}: ${cause.toLowerCase()}`);
      },
    },
    { disallowComments: true },
  );
}

/** A fraction may round, as in every parser. It may not vanish, and a large number may not change at all. */
function survives(literal: string, value: number): boolean {
  if (value !== 0 && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return true;
  return Number.isFinite(value) && significantDigits(literal) === significantDigits(String(value));
}

function significantDigits(literal: string): string {
  return /[1-9](?:\d*[1-9])?/.exec(literal.replace(/e.*|\./gi, ""))?.[0] ?? "";
}

interface CopyOptions {
  readonly exactNumbers?: boolean;
  readonly dropsUndefined?: boolean;
  readonly writeDate?: ((date: Date) => string) | undefined;
}

interface WalkState {
  /** How many members of objects have been met. */
  members: number;
  /** A lower bound on the size so far. It stops a value whose shared parts would unfold without end. */
  leastBytes: number;
  readonly largest: number;
  readonly dropsUndefined: boolean;
  readonly writeDate: CopyOptions["writeDate"];
  /** Whether the value was just parsed here, so that it needs the checks and no copy. */
  readonly isInPlace: boolean;
}

function begin({ exactNumbers = false, dropsUndefined = false, writeDate }: CopyOptions = {}): WalkState {
  const largest = exactNumbers ? Number.MAX_VALUE : Number.MAX_SAFE_INTEGER;
  return { members: 0, leastBytes: 0, largest, dropsUndefined, writeDate, isInPlace: false };
}

function copy(value: unknown, depth: number, progress: WalkState): Json {
  progress.leastBytes += typeof value === "string" ? value.length + 2 : typeof value === "object" ? 2 : 1;
  if (progress.leastBytes > jsonLimits.bytes) throw new JsonFault("too_large");
  switch (typeof value) {
    case "boolean":
      return value;
    case "string":
      if (!value.isWellFormed()) throw new JsonFault("lone_surrogate");
      return value;
    case "number":
      if (!(Math.abs(value) <= progress.largest)) throw new JsonFault("unsafe_number");
      return value === 0 ? 0 : value;
    case "object":
      if (value === null) return null;
      if (progress.writeDate && value instanceof Date) return progress.writeDate(value);
      if (depth === jsonLimits.depth) throw new JsonFault("too_deep");
      return Array.isArray(value) ? copyArray(value, depth, progress) : copyObject(value, depth, progress);
    default:
      throw new JsonFault("invalid_json", `, got a value of type ${typeof value}`);
  }
}

function copyArray(items: readonly unknown[], depth: number, progress: WalkState): Json {
  // In place, each item is checked and then written back.
  const copied = progress.isInPlace ? (items as Json[]) : [];
  for (let index = 0; index < items.length; index++) copied[index] = copy(items[index], depth + 1, progress);
  return copied;
}

function copyObject(object: object, depth: number, progress: WalkState): Json {
  // Not a comparison with Object.prototype, of which each realm has its own.
  const prototype: unknown = Object.getPrototypeOf(object);
  if (prototype !== null && Object.getPrototypeOf(prototype) !== null) {
    throw new JsonFault("invalid_json", ", got an instance of a class");
  }
  const copied = (progress.isInPlace ? object : {}) as Record<string, Json>;
  for (const key of Object.keys(object)) {
    progress.members++;
    copy(key, depth, progress);
    try {
      const member: unknown = Reflect.get(object, key);
      if (member !== undefined || !progress.dropsUndefined) setMember(copied, key, copy(member, depth + 1, progress));
    } catch (error) {
      if (depth === 0 && error instanceof JsonFault) error.detail += ` in ${quote(key.slice(0, 64))}`;
      throw error;
    }
  }
  return copied;
}
