/** CEL's operators and functions, each under its signature. A method's signature starts with a dot, and its receiver. */
import { isUtf8 } from "node:buffer";
import type { UnsignedInt } from "@marcbachmann/cel-js/evaluator";
import { textOverloads } from "./text.ts";
import { timeOverloads } from "./time.ts";
import { type CelValue, fail, int, typeOf, uint } from "./values.ts";

/** Functions by signature, such as `int(string)`. Each is given only values of those types. */
export type Overloads = Readonly<Record<string, (...values: never[]) => CelValue>>;

const wholeArithmetic: Readonly<Record<string, (a: bigint, b: bigint) => bigint>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => (b === 0n ? fail("division by zero") : a / b),
  "%": (a, b) => (b === 0n ? fail("modulo by zero") : a % b),
};

const arithmetic: Overloads = {
  ...Object.fromEntries(
    Object.entries(wholeArithmetic).flatMap(([operator, apply]): [string, Overloads[string]][] => [
      [`${operator}(int,int)`, (a: bigint, b: bigint) => int(apply(a, b))],
      [`${operator}(uint,uint)`, (a: UnsignedInt, b: UnsignedInt) => uint(apply(a.value, b.value))],
    ]),
  ),
  "+(double,double)": (a: number, b: number) => a + b,
  "-(double,double)": (a: number, b: number) => a - b,
  "*(double,double)": (a: number, b: number) => a * b,
  "/(double,double)": (a: number, b: number) => a / b,
  "-_(int)": (a: bigint) => int(-a),
  "-_(double)": (a: number) => -a,
  "!_(bool)": (a: boolean) => !a,
  "+(string,string)": (a: string, b: string) => a + b,
  "+(bytes,bytes)": (a: Uint8Array, b: Uint8Array) => Buffer.concat([a, b]),
  "+(list,list)": (a: readonly CelValue[], b: readonly CelValue[]) => [...a, ...b],
};

const sizes: Overloads = {
  "size(string)": (text: string) => BigInt([...text].length),
  "size(bytes)": (bytes: Uint8Array) => BigInt(bytes.length),
  "size(list)": (list: readonly CelValue[]) => BigInt(list.length),
  "size(map)": (map: ReadonlyMap<CelValue, CelValue>) => BigInt(map.size),
};

const unchanged = ["bool", "int", "uint", "double", "string", "bytes", "timestamp", "duration"];

const conversions: Overloads = {
  ...Object.fromEntries(unchanged.map((type) => [`${type}(${type})`, (value: CelValue) => value])),
  "bool(string)": (text: string) => /^(1|t|true|True|TRUE)$/.test(text) || !matching(/^(0|f|false|False|FALSE)$/, text),
  "int(uint)": ({ value }: UnsignedInt) => int(value),
  "int(double)": (value: number) => (Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : fail("overflow")),
  "int(string)": (text: string) => int(BigInt(matching(/^[+-]?\d{1,100}$/, text))),
  "uint(int)": uint,
  "uint(double)": (value: number) =>
    value >= 0 && value < 2 ** 64 ? uint(BigInt(Math.trunc(value))) : fail("overflow"),
  "uint(string)": (text: string) => uint(BigInt(matching(/^\d{1,100}$/, text))),
  "double(int)": Number,
  "double(uint)": ({ value }: UnsignedInt) => Number(value),
  "double(string)": parseDouble,
  "string(bool)": String,
  "string(int)": String,
  "string(uint)": String,
  "string(double)": (value: number) =>
    String(value)
      .replace(/^Infinity/, "+Inf")
      .replace("Infinity", "Inf"),
  "string(bytes)": (bytes: Uint8Array) => (isUtf8(bytes) ? Buffer.from(bytes).toString() : fail("invalid conversion")),
  "bytes(string)": (text: string) => Buffer.from(text),
};

const overloads = new Map(
  Object.entries({
    ...arithmetic,
    ...sizes,
    ...Object.fromEntries(Object.entries(sizes).map(([signature, size]) => [`.${signature}`, size])),
    ...conversions,
    ...textOverloads,
    ...timeOverloads,
  }),
);

/** Whether there is an operator, function or method of this name. */
export function isDefined(name: string): boolean {
  return [...overloads.keys()].some((signature) => signature.startsWith(`${name}(`));
}

/** Applies the overload that fits the values. */
export function apply(name: string, values: readonly CelValue[]): CelValue {
  const overload = overloads.get(`${name}(${values.map(typeOf).join()})`) ?? fail("no such overload");
  // The signature has just established their types.
  return overload(...(values as never[]));
}

function matching(form: RegExp, text: string): string {
  return form.test(text) ? text : fail("invalid conversion");
}

function parseDouble(text: string): number {
  if (/^nan$/i.test(text)) return Number.NaN;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  const value = Number(matching(/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i, text));
  return Number.isFinite(value) ? value : fail("overflow");
}
