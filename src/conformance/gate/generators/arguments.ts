/** Generated arguments of a payment: a text in each position that can hold one, and values that differ in one leaf. */
import type { Json, JsonObject } from "../../../protocol/json.ts";

/** A value under so many levels of objects and lists, by turns. */
export function nested(value: Json, depth: number): Json {
  if (depth === 0) return value;
  return depth % 2 === 0 ? { level: nested(value, depth - 1) } : [nested(value, depth - 1)];
}

/** Deep enough to pass the level at which a renderer may change its layout. */
const deep = 12;

/** Each position that can hold any value. */
export const valuePositions: readonly ((value: Json) => JsonObject)[] = [
  (value) => ({ details: { value } }),
  (value) => ({ details: { items: ["first", value, "last"] } }),
  (value) => ({ details: { deep: nested(value, deep) } }),
];

/** Each position that can hold a text, and that the person is shown. */
export const textPositions: readonly ((text: string) => JsonObject)[] = [
  (memo) => ({ memo }),
  (invoice) => ({ invoice }),
  (key) => ({ details: { [key]: 1 } }),
  ...valuePositions,
  (key) => ({ details: { [key]: { inner: 1 } } }),
  (key) => ({ details: { deep: nested({ [key]: 1 }, deep) } }),
];

/** Numbers that survive only if nothing rounds them, narrows them or writes them in a shorter form. */
export const hardNumbers: readonly number[] = [
  ...[0, 1, -1, 0.5, -0.5, 0.25, 1.5, 1.504, 0.1, 0.10000000000000002, 1e-7, 1.1e-7],
  ...[2 ** 24, 2 ** 24 + 1, 2 ** 31, 2 ** 32, 2 ** 32 + 1, 2 ** 53 - 2, 2 ** 53 - 1, 1 - 2 ** 53],
];

/** Values that a careless renderer or hash takes for one another, each beside the ones that it resembles. */
export const lookAlikeValues: readonly (readonly Json[])[] = [
  [null, "null", "", false, "false", 0, "0", true, [], "[]", {}, "{}"],
  hardNumbers,
  [["a", "b"], ['a", "b'], ['a","b'], { a: 1, b: 1 }, { 'a": 1, "b': 1 }, { 'a":1,"b': 1 }, { "a: 1, b": 1 }],
  [[null], [[]], [{}], [""], ["", ""], { "": "" }, { a: null }, { a: {} }, { a: [] }],
  ["a", ["a"], [["a"]], ["a", "a"], { 0: "a" }, { 1: "a" }, { "#1": "a" }, '["a"]', '"a"'],
  [
    ["a", "b"],
    ["b", "a"],
    ["a,b"],
    ["ab"],
    [["a"], "b"],
    ["a", ["b"]],
    [["a", "b"]],
    [["a"], ["b"]],
    { a: "b" },
    { b: "a" },
  ],
  [{ a: { b: 1 }, c: 2 }, { a: { b: 1, c: 2 } }, { "a.b": 1, c: 2 }, { a: { b: 2 }, c: 1 }, { a: { B: 1 }, c: 2 }],
];

/** Texts of several lines that differ in their white space, or in which one spells what another holds. */
export const lookAlikeLines: readonly string[] = [
  ...["a\nb", "a\nb\n", "a\nb\n\n", "\na\nb", "a\n\nb", "a\r\nb", "a \nb", "a\n b", "a\n\tb", "a\n│ b", "a\n| b"],
  ...[200, 201].flatMap((count) => [`a${"\n".repeat(count)}b`, `a\nb${" ".repeat(count)}c`]),
  ...[" ", "\t", "\u200b", "\u200c", "\\u200b", "\\u{200b}", "<U+200B>", "⟦U+200B⟧", "⇥ ", ""].map(
    (mark) => `a\nb${mark}c`,
  ),
  ...["\u{e0061}", "\u{e0062}", "\u{1d173}", "\u{1d174}"].map((hidden) => `a\nb${hidden}c`),
  ...[" ", "␣", "⟦LF⟧", "\\n"].map((mark) => `a\nb${mark}`),
];

/** One text for each way in which a Presenter treats text: each rule of escaping, a block, markup and a special word. */
export const textShapes: readonly string[] = [
  ...["", " ", "plain words", 'a "b" c', "a\\b", "a\nb", "a\r\nb\n", "a\tb", " a ", `a${" ".repeat(17)}b`, "a\0b"],
  ...["a\u202eb", "a\u2028b", "a\u{e0067}b", "a\uff02b\uff3c", "\u212b", "p\u0430ypal", "e\u0301", "\u0301a"],
  ...["Zoë 請求書 🎉", "👨‍👩‍👧", "<b>&amp;</b>", "$& {{x}} %s", "null", "2027-01-04T10:00:00Z", "⟦LF⟧"],
];

/** Texts on both sides of each threshold in the table of marks, and with each sign of a mark. */
export const blockTexts: readonly string[] = [
  ...[1, 16, 17, 40, 41].flatMap((count) => {
    const run = " ".repeat(count);
    return [`${run}a\n${run}b`, `a${run}\nb${run}`, `"a${run}b`, `a\n${run}\nb`, `a\nb${run}\n`];
  }),
  ...[1, 2, 9, 10, 11].flatMap((count) => {
    const run = "\n".repeat(count);
    return [`a${run}b`, `a${run}`, `${run}a`];
  }),
  ...[..."\u27e6\u27e7\u301a\u301b\u21e5\u2b72\u2423\u23b5\r\t\v\u0085\u2028\u00a0\u{1d173}"].flatMap((sign) => [
    `${sign}a\nb${sign}${sign}c`,
    `a${sign}\n${sign}`,
  ]),
  ...textShapes.flatMap((text) => [`a\n${text}`, `${text}\nb`]),
];

/** The first and last code point of each run of hidden characters in spec/json.md that Unicode 14 assigns. */
const hiddenRuns = `0-8 b-1f 7f-a0 ad 34f 600-605 61c 6dd 70f 890-891 8e2 115f-1160 1680 17b4-17b5 180b-180f 2000-200f
  2028-202f 205f-206f 2800 3000 3164 fe00-fe0f feff ffa0 fff9-fffc 110bd 110cd 13430-13438 13441-13442 16fe4 1bca0-1bca3
  1d159 1d173-1d17a e0001 e0020-e007f e0100-e01ef`;

/** Private characters, non-characters and some that are reserved for ever. */
const unassigned = [0xe000, 0xf8ff, 0xfdd0, 0xfff0, 0xffff, 0xe0080, 0xf0000, 0x10ffff];

/** The hidden characters of spec/json.md but the line feed and the tab, with a sample of those that have no meaning. */
export const hiddenCharacters: readonly string[] = hiddenRuns
  .split(/\s+/)
  .flatMap((run) => {
    const [first = 0, last = first] = run.split("-").map((digits) => Number.parseInt(digits, 16));
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  })
  .concat(unassigned)
  .map((code) => String.fromCodePoint(code));
