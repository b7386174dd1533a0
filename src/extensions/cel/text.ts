/** CEL's methods on strings, with those of its strings extension. Positions count code points. */
import type { Overloads } from "./overloads.ts";
import { type CelValue, fail, typeOf } from "./values.ts";

/** The methods, by signature. `matches` is not among them, since its patterns are kept compiled. */
export const textOverloads: Overloads = {
  ".contains(string,string)": (text: string, part: string) => text.includes(part),
  ".startsWith(string,string)": (text: string, part: string) => text.startsWith(part),
  ".endsWith(string,string)": (text: string, part: string) => text.endsWith(part),
  ".lowerAscii(string)": (text: string) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
  ".upperAscii(string)": (text: string) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase()),
  // The look-behind keeps a long run of spaces inside the text from being scanned again from each of them.
  ".trim(string)": (text: string) => text.replace(/^\p{White_Space}+|(?<!\p{White_Space})\p{White_Space}+$/gu, ""),
  ".indexOf(string,string)": (text: string, part: string) => positionOf(text, text.indexOf(part)),
  ".indexOf(string,string,int)": (text: string, part: string, from: bigint) =>
    positionOf(text, text.indexOf(part, indexOf(text, from))),
  ".lastIndexOf(string,string)": (text: string, part: string) => positionOf(text, text.lastIndexOf(part)),
  ".lastIndexOf(string,string,int)": (text: string, part: string, from: bigint) =>
    positionOf(text, text.lastIndexOf(part, indexOf(text, from))),
  ".substring(string,int)": (text: string, start: bigint) => text.slice(indexOf(text, start)),
  ".substring(string,int,int)": (text: string, start: bigint, end: bigint) =>
    start <= end ? text.slice(indexOf(text, start), indexOf(text, end)) : fail("index out of range"),
  ".split(string,string)": split,
  ".split(string,string,int)": split,
  ".join(list)": join,
  ".join(list,string)": join,
};

/** From a count of code points to JavaScript's count of UTF-16 units. */
function indexOf(text: string, position: bigint): number {
  let index = 0;
  for (let left = Number(position); left !== 0; left--) {
    if (left < 0 || index >= text.length) fail("index out of range");
    index += (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
  }
  return index;
}

function positionOf(text: string, index: number): bigint {
  return BigInt(index === -1 ? -1 : [...text.slice(0, index)].length);
}

function split(text: string, separator: string, most = -1n): string[] {
  if (most === 0n) return [];
  const parts = separator === "" ? [...text] : text.split(separator);
  if (most < 0n || parts.length <= most) return parts;
  const last = Number(most) - 1;
  return [...parts.slice(0, last), parts.slice(last).join(separator)];
}

function join(parts: readonly CelValue[], separator = ""): string {
  return parts.every((part) => typeOf(part) === "string") ? parts.join(separator) : fail("no such overload");
}
