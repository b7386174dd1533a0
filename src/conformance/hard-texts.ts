/** Well-formed texts that some parser, encoder, store or template gets wrong. */
import fc from "fast-check";

/** Each such text. None is empty. */
export const hardTexts: readonly string[] = [
  // What JSON escapes, and what some encoders escape although it does not.
  'say "yes"',
  "back\\slash\\",
  "\\u0041\\n",
  "\\ud800",
  "line\nfeed\r\n\ttab\b\f",
  "nul\0byte",
  "\u0001\u000b\u001b\u001f",
  "<a href='/x?y=1&z'>",
  "\u007f\u0080\u0085\u009f",
  "\u2028\u2029",
  // What looks like structure.
  '"}],[{"a":1,"a":2',
  "[".repeat(101),
  "/* no */ // comment",
  "a.b:c|d,e;f@g=h",
  "%s %41 $& $1 #{x} {0}",
  // What a reader might trim, fold, normalize or replace.
  " padded\u00a0 ",
  "\ufeffmark",
  "MiXeD \u0130\u0131\u00df\u017f\u212a",
  "Zoe\u0308 Zo\u00eb \ufb01\uff11",
  "\ufffd\ufffe\uffff",
  "\ud7ff\ue000",
  "請求書 😀\u{10000}\u{10ffff}",
  "\u202eright to left",
  // What a loose language takes for something else.
  "__proto__",
  "constructor",
  "toJSON",
  "null",
  "false",
  "0",
  "007",
  "1e3",
  "2027-01-04T12:00:00.000Z",
  // What outgrows a column, a length byte or a buffer.
  "é".repeat(300),
];

/** Any well-formed text that is not empty. It shrinks towards a plain one. */
export const anyText: fc.Arbitrary<string> = fc.oneof(
  { withCrossShrink: true },
  fc.string({ minLength: 1 }),
  fc.string({ unit: "binary", minLength: 1 }),
  fc.constantFrom(...hardTexts),
);

/** Text as a JSON string in which every code unit is an escape. */
export function fullyEscaped(text: string, digits: "lower" | "upper" = "lower"): string {
  const hex = (unit: string): string => unit.charCodeAt(0).toString(16).padStart(4, "0");
  return `"${text.replace(/./gs, (unit) => `\\u${digits === "upper" ? hex(unit).toUpperCase() : hex(unit)}`)}"`;
}

const mebibyte = 1024 * 1024;

/** The most bytes that arguments may have. */
export const mostBytes: number = 4 * mebibyte;

/** Text of exactly so many bytes of UTF-8 that needs no escape. It has characters of every width, but is mostly ASCII. */
export function textOfBytes(bytes: number): string {
  const wide = "é請😀".repeat(100);
  return wide + "x".repeat(bytes - Buffer.byteLength(wide));
}
