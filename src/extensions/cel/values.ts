/** CEL's values, and how they compare. https://github.com/google/cel-spec/blob/master/doc/langdef.md */
import { UnsignedInt } from "@marcbachmann/cel-js/evaluator";

/** An int is a bigint, and a double is a number. A symbol stands for a value that no expression may read. */
export type CelValue =
  | null
  | boolean
  | bigint
  | number
  | string
  | symbol
  | UnsignedInt
  | Uint8Array
  | Timestamp
  | Duration
  | Type
  | readonly CelValue[]
  | ReadonlyMap<CelValue, CelValue>;

/** Why an expression has no value. It is no `Error`, since a stack for each item of a long list would be slow. */
export class Failure {
  /** Holds no value, only the kind of mistake. */
  readonly problem: string;
  /** The text of the innermost expression that failed. */
  source: string | undefined;

  constructor(problem: string) {
    this.problem = problem;
  }
}

/** Ends the evaluation of an expression. */
export function fail(problem: string): never {
  throw new Failure(problem);
}

/** Nanoseconds in a second. */
export const second = 1_000_000_000n;

/** A moment in the years 1 to 9999. */
export class Timestamp {
  /** Since 1970. */
  readonly nanoseconds: bigint;

  constructor(nanoseconds: bigint) {
    if (nanoseconds < -62_135_596_800n * second || nanoseconds >= 253_402_300_800n * second)
      fail("timestamp out of range");
    this.nanoseconds = nanoseconds;
  }
}

/** A length of time. */
export class Duration {
  readonly nanoseconds: bigint;

  constructor(nanoseconds: bigint) {
    this.nanoseconds = int(nanoseconds);
  }
}

/** What `type()` gives. */
export class Type {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

/** A whole number that must fit 64 signed bits. */
export function int(value: bigint): bigint {
  return BigInt.asIntN(64, value) === value ? value : fail("overflow");
}

/** A whole number that must fit 64 unsigned bits. */
export function uint(value: bigint): UnsignedInt {
  return BigInt.asUintN(64, value) === value ? new UnsignedInt(value) : fail("overflow");
}

/** The name of a value's type. */
export function typeOf(value: CelValue): string {
  if (typeof value === "string") return "string";
  if (typeof value === "number") return "double";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "bigint") return "int";
  if (value === null) return "null_type";
  if (Array.isArray(value)) return "list";
  if (value instanceof Map) return "map";
  if (value instanceof UnsignedInt) return "uint";
  if (value instanceof Uint8Array) return "bytes";
  if (value instanceof Timestamp) return "timestamp";
  if (value instanceof Duration) return "duration";
  return value instanceof Type ? "type" : fail("a secret field is read");
}

/**
 * Equality, stricter than CEL's in one way: values of different kinds, at any depth, are a failure and not merely unequal,
 * or a mistyped `deny` rule would never apply. Anything can be compared with null.
 */
export function equal(left: CelValue, right: CelValue): boolean {
  expectSameKind(left, right);
  if (left === null || right === null) return left === right;
  if (left instanceof Type && right instanceof Type) return left.name === right.name;
  // Every pair is compared, so that a mismatch of kinds is found wherever it is.
  if (Array.isArray(left) && Array.isArray(right)) {
    const same = left.slice(0, right.length).map((item, index) => equal(item, right[index]));
    return left.length === right.length && !same.includes(false);
  }
  if (left instanceof Map && right instanceof Map) {
    const same = [...left].map(([key, value]) => {
      const other = lookUp(right, key);
      return other !== undefined && equal(value, other);
    });
    return left.size === right.size && !same.includes(false);
  }
  return typeof left === "string" ? left === right : order(left, right) === 0;
}

/** Negative, zero or positive, as `left` is less, equal or greater; NaN if either is NaN. */
export function order(left: CelValue, right: CelValue): number {
  const [one, other] = [rankOf(left), rankOf(right)];
  if (one === undefined || other === undefined || kindOf(left) !== kindOf(right)) fail("no such overload");
  if (one instanceof Uint8Array || other instanceof Uint8Array)
    return Buffer.compare(one as Uint8Array, other as Uint8Array);
  // An int beside a double is converted, as CEL's conformance tests demand.
  const [a, b] = typeof one === typeof other ? [one, other] : [Number(one), Number(other)];
  return a === b ? 0 : a < b ? -1 : a > b ? 1 : Number.NaN;
}

/** A map's value for a key. Numbers of different types are one key, and a key of another kind is a failure. */
export function lookUp(map: ReadonlyMap<CelValue, CelValue>, key: CelValue): CelValue | undefined {
  if (map.has(key)) return map.get(key);
  for (const [other, value] of map) {
    if (equal(key, other)) return value;
    // Only a literal has keys that are not strings, so a large map is never searched.
    if (typeof other === "string") break;
  }
  return undefined;
}

function expectSameKind(left: CelValue, right: CelValue): void {
  const [one, other] = [kindOf(left), kindOf(right)];
  if (one !== other && left !== null && right !== null) fail(`${one} compared with ${other}`);
}

function kindOf(value: CelValue): string {
  const type = typeOf(value);
  return type === "int" || type === "uint" || type === "double" ? "number" : type;
}

/** What a value is ordered by. UTF-8 orders text by code point, which JavaScript's `<` does not. */
function rankOf(value: CelValue): number | bigint | Uint8Array | undefined {
  if (typeof value === "number" || typeof value === "bigint" || value instanceof Uint8Array) return value;
  if (typeof value === "boolean") return Number(value);
  if (typeof value === "string") return Buffer.from(value);
  if (value instanceof UnsignedInt) return value.value;
  return value instanceof Timestamp || value instanceof Duration ? value.nanoseconds : undefined;
}
