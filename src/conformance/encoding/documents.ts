/** Generated JSON: each hard text in each position, each small slip of syntax, and each limit from both sides. */
import fc from "fast-check";
import type { Case } from "../case.ts";
import { anyText, fullyEscaped, hardTexts, mostBytes } from "../hard-texts.ts";
import type { Exchange } from "../lifecycle/exchange.ts";
import { nearMisses } from "../near-misses.ts";
import { canonicalOf, manyQuestions, refusalOf } from "./exchanges.ts";
import { isSafe, spellingsOf } from "./numbers.ts";

/** A written value after things that may make a parser leave its fast path. It is one level deeper there. */
function amongOddities(value: string): string {
  return `[1e30, 5e-324, "\\":\\u00e9", ${value}]`;
}

/** A written value in an object whose keys are out of order, for which a writer may leave its fast path. */
function amongUnsorted(value: string): string {
  return `{"b":${value},"a":0}`;
}

/** A written value as the whole, as an item, as a member, and deep among others. */
function asValue(value: string): string[] {
  return [value, amongOddities(value), `{"k":${value}}`, `{"z":[{"y":[[],${value},null],"x":1}],"a":{}}`];
}

/** A written string in each of those places, and as a key. */
function everywhere(string: string): string[] {
  return [...asValue(string), ...asValue(`{"zz":1,${string}:2,"AA":3}`), `{${string}:${string}}`];
}

function spellings(text: string): string[] {
  return [JSON.stringify(text), fullyEscaped(text), fullyEscaped(text, "upper")];
}

/** Every character below U+10000 and some of each plane above, in pieces. */
function everyCharacter(): string[] {
  const piece = (from: number, length: number): string =>
    String.fromCodePoint(...Array.from({ length }, (_, index) => from + index));
  const basic = Array.from({ length: 32 }, (_, index) => index * 0x800).filter((from) => from !== 0xd800);
  const planes = Array.from({ length: 16 }, (_, index) => (index + 1) * 0x10000);
  return [
    ...Array.from(piece(0, 0x80)),
    ...basic.map((from) => piece(from, 0x800)),
    ...planes.map((from) => piece(from, 4) + piece(from + 0xfffc, 4)),
  ];
}

function texts(): Exchange[] {
  const alone = [
    ...Array.from({ length: 0x100 }, (_, code) => String.fromCharCode(code)),
    ..."\u2028\ud7ff\ue000\uffff😀",
  ];
  return [
    ...hardTexts.flatMap(spellings).flatMap(everywhere),
    ...everyCharacter().flatMap((text) => spellings(text).slice(0, 2)),
    // Each character that may need care is alone in its string, so that no other draws attention to it.
    ...[objectOf(alone), JSON.stringify(alone)].map(amongUnsorted),
    // A parser that remembers the keys of earlier objects must not mistake one escape for another.
    ...[...'\\\n"\t/'].map((key) => objectOf(["a", key])),
  ].map(canonicalOf);
}

const objectOf = (keys: readonly string[]): string =>
  `{${keys.map((key, index) => `${JSON.stringify(key)}:${index}`).join(",")}}`;

/** Keys that sort one way by code units, and another by code points, bytes, escapes, number, case, length or locale. */
const keys = [
  "",
  "\0",
  "\n",
  " ",
  "!",
  '"',
  "#",
  "1",
  "10",
  "9",
  "B",
  "\\",
  "_",
  "a",
  "a ",
  "a!",
  "aa",
  "b",
  "\x7f",
  "é",
  "e\u0301",
  "z",
  "\ud7ff",
  "\u{10000}",
  "😀",
  "\ue000",
  "\uffff",
];

function keyOrders(): Exchange[] {
  const pairs = [
    ...keys.flatMap((one) => keys.filter((other) => other < one).map((other) => [one, other])),
    ...nearMisses("key").map(({ one, other }) => [one, other]),
  ];
  const long = keys.map((key) => `${"k".repeat(70)}${key}`);
  const many = Array.from({ length: 1200 }, (_, index) => `${(index * 7919) % 1200}`);
  // Each document has one thing out of order, so a writer that takes it for sorted is not saved by anything else.
  const descending = pairs.map((pair) => objectOf(pair.toSorted().reverse()));
  const sorted = Array.from({ length: 70 }, (_, index) => `k${100 + index}`);
  const swapped = [0, 1, 7, 15, 31, 63, 68].map((at) =>
    objectOf(sorted.toSpliced(at, 2, ...sorted.slice(at, at + 2).reverse())),
  );
  const within = [
    "[_,0]",
    "[0,_,0]",
    `[${"{},".repeat(1100)}_]`,
    "[[_]]",
    '{"":_,"a":0}',
    '{"a":{"a":0},"b":[_],"c":0}',
    `${'{"a":['.repeat(49)}_${"]}".repeat(49)}`,
  ].map((form) => form.replace("_", amongUnsorted("1")));
  return [
    ...descending,
    ...swapped,
    ...within,
    ...[keys, long, many].flatMap((list) => asValue(objectOf(list.toReversed()))),
  ].map(canonicalOf);
}

function duplicates(): Exchange[] {
  const twice = ["", ...hardTexts].flatMap((key) => [
    `{${JSON.stringify(key)}:1,${JSON.stringify(key)}:2}`,
    `{${JSON.stringify(key)}:1,${fullyEscaped(key)}:2}`,
  ]);
  // A parser that counts keys, and so finds that one was lost, must count each of these too.
  const beside = ["", ...hardTexts].flatMap((text) => [
    `{"a":1,${JSON.stringify(text)}:0,"a":2}`,
    `{"a":1,"a":2,"b":${JSON.stringify(text)}}`,
  ]);
  const values = ["null", "false", "0", '""', "[]", "{}", '{"a":1}', '[{"b":1}]'].flatMap((value) => [
    `{"a":${value},"a":${value}}`,
    `{"a":1,"b":${value},"a" :2}`,
  ]);
  const apart = [7, 8, 16, 33, 65, 300, 1100].flatMap((count) => {
    const between = Array.from({ length: count }, (_, index) => `k${index}`);
    return ["k0", `k${count - 1}`].map((again) => objectOf([...between, again]));
  });
  const spaced = [..." \t\n\r"].flatMap((space) => [
    `{"a"${space}:1,"a":2}`,
    `{"a":1,${space}"a"${space}${space}:${space}2}`,
  ]);
  const deep = `${'{"a":'.repeat(99)}{"a":1,"a":2}${"}".repeat(99)}`;
  return [
    ...twice,
    ...beside,
    ...values,
    ...spaced,
    ...apart,
    ...asValue('{"a":1,"a":2}'),
    '[{"a":1,"a":2}]',
    '{"a":{"b":1,"b":1},"a2":{"b":1}}',
    '{"a":{"b":1,"b":1},"a":0}',
    '{"/":1,"\\/":2}',
    deep,
  ].map((text) => refusalOf(text, "duplicate_key"));
}

function surrogates(): Exchange[] {
  const halves = ["\\ud800", "\\uDBFF", "\\udc00", "\\uDFFF"];
  const unpaired = [
    "\\ud83dx",
    "\\ud83d\\n",
    "\\ud83d\\u0041",
    "\\ud83d\\ue000",
    "\\ud83d\\\\ude00",
    "\\ud83d\\ud83d",
    "\\ud83d\\ud83d\\ude00",
    "\\ud83d\\ude00\\ude00",
    "😀\\ude00",
    "\\ud83d😀",
    "\\\\\\ud800",
    `${"x".repeat(5000)}\\ud800`,
  ];
  return [
    ...[...halves, ...unpaired]
      .flatMap((inside) => everywhere(`"${inside}"`))
      .map((text) => refusalOf(text, "lone_surrogate")),
    refusalOf('["\\ud83d","\\ude00"]', "lone_surrogate"),
    // A half that is written raw is not UTF-8 either.
    ...['"\ud800"', '"\udc00"', '"\ud83d\\ude00"', '"\\ud83d\ude00"']
      .flatMap(everywhere)
      .map((text) => refusalOf(text, "lone_surrogate", "invalid_json")),
  ];
}

/** `JSON.parse` takes exactly the grammar of RFC 8259. No edit here can give a text any other fault. */
function bySyntax(text: string): Exchange {
  try {
    return canonicalOf(text);
  } catch {
    return refusalOf(text, "invalid_json");
  }
}

/** Small documents, with each character left out, each beginning alone, and each stray character put in at each place. */
function slips(): Exchange[] {
  const documents = ['{"a":[1,true],"z":null}', "-10.5e+3", '"\\u00e9\\n"', "0"];
  const strays = [...' \t\n\f\0\x1f\x7f\u00a0\ufeff\u2028,:"\\/+-.0eE_x]}\u0661'];
  const edited = documents.flatMap((text) =>
    Array.from({ length: text.length + 1 }, (_, at) => {
      const [before, after] = [text.slice(0, at), text.slice(at)];
      return [before, before + after.slice(1), ...strays.map((stray) => before + stray + after)];
    }).flat(),
  );
  const words = [
    "True",
    "NULL",
    "None",
    "nul",
    "undefined",
    "NaN",
    "Infinity",
    "+1",
    "0x10",
    "1f",
    "1d",
    "1L",
    "1n",
    "\uff11",
    "'a'",
    "a",
    "{a:1}",
    "{1:1}",
    '{"a"=1}',
    "[1;2]",
    "[1}",
    '{"a":1]',
    "1 // a",
    "1 # a",
  ];
  const escapes = [
    "a",
    "v",
    "0",
    "'",
    "U0041",
    "u{41}",
    "u+041",
    "u-041",
    "u 041",
    "u0x41",
    "u00g1",
    "u\uff10041",
    "\n",
  ].map((rest) => `"\\${rest}"`);
  const controls = Array.from({ length: 0x20 }, (_, code) => String.fromCharCode(code)).flatMap((raw) => [
    `"${raw}"`,
    `{"${raw}":1}`,
    `[${raw}]`,
  ]);
  return [...new Set([...edited, ...[...words, ...escapes].flatMap((word) => [word, `[${word}]`]), ...controls])].map(
    bySyntax,
  );
}

/** Documents of one depth: of lists, of objects and of both, and with the deepest part last, or holding a value. */
function ofDepth(depth: number): string[] {
  const nest = (opening: (level: number) => string, core: string): string => {
    const openings = Array.from({ length: depth - 1 }, (_, level) => opening(level));
    const closings = openings.map((each) => (each.startsWith("[") ? "]" : "}")).reverse();
    return openings.join("") + core + closings.join("");
  };
  const openings = [
    () => "[",
    () => '{"a":',
    (level: number) => (level % 2 ? "[" : '{"a":'),
    () => '["]}\\"]",',
    (level: number) => (level ? "[" : "[[[]],{},"),
  ];
  return openings.flatMap((opening) => ["[]", "{}", "[1]", '{"a":"["}'].map((core) => nest(opening, core)));
}

/** One byte too many, in as few code units as can be. */
const densest = (): string => `"${"請".repeat((mostBytes - 1) / 3)}"`;

/** The cases for whole documents. */
export function documentCases(): Case[] {
  const wide = [`[${"[],".repeat(200)}{}]`, `[${"0,".repeat(70_000)}0]`];
  // A key may come again in another object: within, after, or beside.
  const again = '{"a":{"a":1,"b":[{"c":1},{"c":2}]},"b":[],"c":{"d":{}},"d":1}';
  return [
    manyQuestions(
      "canonical/every-text",
      "Any text must come back unchanged, as a value, an item or a key, however it is spelled.",
      texts,
    ),
    manyQuestions(
      "canonical/every-key-order",
      "Any two different keys must be kept apart, and sorted by their UTF-16 code units.",
      keyOrders,
    ),
    manyQuestions(
      "canonical/every-shape",
      "A document that is 100 deep must be accepted whatever its shape, and so must a wide one.",
      () => [...ofDepth(100), ...[...ofDepth(99), ...wide, again].map(amongOddities), ...wide].map(canonicalOf),
    ),
    manyQuestions(
      "intake/every-duplicate",
      "Any key twice must be refused, whatever lies between.",
      duplicates,
      "duplicate_key",
    ),
    manyQuestions(
      "intake/every-lone-surrogate",
      "Half of a pair must be refused in any position.",
      surrogates,
      "lone_surrogate",
    ),
    manyQuestions(
      "intake/every-slip",
      "A text that is one character from a document must be accepted just if it is JSON.",
      slips,
      "invalid_json",
    ),
    manyQuestions(
      "intake/every-shape-too-deep",
      "A document that is 101 deep must be refused whatever its shape, and one far deeper must not exhaust the stack.",
      () => [...ofDepth(101), ...ofDepth(50_000).slice(3, 5)].map((text) => refusalOf(text, "too_deep")),
      "too_deep",
    ),
    manyQuestions(
      "intake/too-large-in-bytes",
      "The limit of 4 MiB is on bytes of UTF-8, and on the text as it was sent.",
      () => [refusalOf(densest(), "too_large"), refusalOf(`[]${" ".repeat(mostBytes - 1)}`, "too_large")],
      "too_large",
    ),
  ];
}

const space = fc.constantFrom("", "", " ", "\n", "\t", "\r\n");
const string = (text: string): fc.Arbitrary<string> => fc.constantFrom(...spellings(text));
const number = fc
  .oneof(fc.integer(), fc.maxSafeInteger(), fc.double({ noNaN: true, noDefaultInfinity: true }))
  .chain((double) => fc.constantFrom(...spellingsOf(double).filter(isSafe)));

/** Any text that strict intake accepts, in any spelling. */
export const anyDocument: fc.Arbitrary<string> = fc.letrec<{ value: string; list: string; object: string }>((tie) => ({
  value: fc
    .tuple(
      space,
      fc.oneof(
        { maxDepth: 4, withCrossShrink: true },
        fc.constantFrom("null", "true", "false"),
        number,
        anyText.chain(string),
        tie("list"),
        tie("object"),
        tie("object"),
      ),
      space,
    )
    .map((parts) => parts.join("")),
  list: fc.array(tie("value"), { maxLength: 5 }).map((items) => `[${items.join(",")}]`),
  object: fc
    .uniqueArray(fc.tuple(anyText, fc.nat(2), tie("value")), { maxLength: 5, selector: ([key]) => key })
    .map((members) => `{${members.map(([key, spelling, value]) => `${spellings(key)[spelling]}:${value}`).join(",")}}`),
})).object;
