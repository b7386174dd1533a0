/** Generated texts for `quote`. The oracle follows section 3 of spec/json.md rule by rule, and shares no code with the reference. */
import type { Case } from "../case.ts";
import { fullyEscaped } from "../hard-texts.ts";
import { accepted, type Exchange } from "../lifecycle/exchange.ts";
import { manyQuestions } from "./exchanges.ts";

/** The characters of a list that is written as the specification writes it, such as `034F 180B-180D`. */
function listed(list: string): string[] {
  return list.split(" ").flatMap((range) => {
    const [from = 0, to = from] = range.split("-").map((hex) => Number.parseInt(hex, 16));
    return Array.from({ length: to - from + 1 }, (_, index) => String.fromCodePoint(from + index));
  });
}

const hidden = listed(
  "034F 115F 1160 17B4 17B5 180B-180D 180F 3164 FE00-FE0F FFA0 E0100-E01EF 2800 FFFC 13441 13442 16FE4 1D159",
);
const delimiters = listed("0022 02BA 02DD 02EE 2033 2036 3003 FF02 005C 2216 29F5 29F9 FE68 FF3C");
const alwaysEscaped = new Set([...hidden, ...delimiters]);
const likeLatin = new Set(
  listed(
    "0400-052F 0391 0392 0395-0397 0399 039A 039C 039D 039F 03A1 03A4 03A5 03A7 03B1 03B9 03BA 03BD 03BF 03C1 03C5 03F2 03F3",
  ),
);
const isMark = (character: string): boolean => /[\p{M}\u1160-\u11ff]/u.test(character);
const isChangedByNfc = (text: string): boolean => text.normalize("NFC") !== text;
const shortEscapes = new Set('"\\\n\r\t');

/** The start and the end of each longest run of characters of one kind. */
function runsOf(characters: readonly string[], isOfKind: (character: string) => boolean): [number, number][] {
  const flags = characters.map((character) => (isOfKind(character) ? "1" : "0")).join("");
  return [...flags.matchAll(/1+/g)].map(({ index, 0: run }) => [index, index + run.length]);
}

/** The quotation of a text to which neither exception applies. */
function quotation(text: string): string {
  const all = [...text];
  const chosen = all.map(
    (each) => (each !== " " && /[\p{C}\p{Z}]/u.test(each)) || alwaysEscaped.has(each) || isChangedByNfc(each),
  );
  for (const [start, end] of runsOf(all, (each) => each === " ")) {
    if (start === 0 || end === all.length || end - start > 16) chosen.fill(true, start, end);
  }
  for (const [start, end] of runsOf(all, (each) => likeLatin.has(each))) {
    if (/[A-Za-z]/.test(`${all[start - 1] ?? ""}${all[end] ?? ""}`)) chosen.fill(true, start, end);
  }
  for (const [start, end] of runsOf(all, isMark)) {
    const [before = " ", marks] = [all[start - 1], all.slice(start, end).join("")];
    const isStray =
      before === " " || chosen.slice(start - 1, end).includes(true) || end - start > 6 || /(.)\1/u.test(marks);
    if (isStray || isChangedByNfc(before + marks)) chosen.fill(true, start, end);
  }
  const escaped = (each: string): string =>
    (shortEscapes.has(each) ? JSON.stringify(each) : fullyEscaped(each)).slice(1, -1);
  return `"${all.map((each, index) => (chosen[index] ? escaped(each) : each)).join("")}"`;
}

function ask(text: string): Exchange {
  return { request: { op: "quote", text }, expect: { ...accepted, text: quotation(text) } };
}

/** Some characters, each between two others, and a few dozen to a text. */
function between(characters: readonly string[], other: string): Exchange[] {
  const size = 48;
  return Array.from({ length: Math.ceil(characters.length / size) }, (_, index) =>
    ask(other + characters.slice(index * size, (index + 1) * size).join(other) + other),
  );
}

/**
 * What every version of Unicode from 14.0 escapes. A character that is newer than an implementation is unassigned to it,
 * and escaped for that. Of what is unassigned today, only the noncharacters and the far planes are sure to stay so.
 */
function escapedCharacters(): string[] {
  const assigned = listed("0000-D7FF F900-1FFFF 2F800-2F83F E0000-E007F").filter((each) => /\p{Assigned}/u.test(each));
  const byProperty = assigned.filter((each) => /[\p{C}\p{Z}]/u.test(each) || isChangedByNfc(each));
  return [
    ...byProperty,
    ...alwaysEscaped,
    ...listed("E000 F8FF F0000 10FFFD FDD0 FDEF FFFE FFFF 1FFFE 10FFFF 2065 FFF0 70000 E0FFF"),
  ];
}

/** The first and the last of each range of such characters, and each below U+0100, with nothing else that needs care. */
function escapedAlone(): string[] {
  const codes = new Set(escapedCharacters().map((each) => each.codePointAt(0) ?? 0));
  const ends = [...codes].filter((code) => code < 0x100 || !codes.has(code - 1) || !codes.has(code + 1));
  return ends.map((code) => `a${String.fromCodePoint(code)}b`);
}

const joinsForward = new Set(listed("0626 0628 062A-062E 0633-063A 0641-0647 0649 064A 067E 0686 06A9 06AF 06CC"));
const joinsBack = new Set(listed("0622-063A 0641-064A 067E 0686 0698 06A9 06AF 06CC"));

/** A non-joiner after each Arabic letter that does not join forward, and before each that does not join back. */
function idleNonJoiners(): string[] {
  const letters = listed("0620-064A 066E 066F 0671-06D3");
  return [
    ...letters.filter((each) => !joinsForward.has(each)).map((each) => `${each}\u200c\u0628`),
    ...letters.filter((each) => !joinsBack.has(each)).map((each) => `\u0628\u200c${each}`),
  ];
}

/** What must be escaped next to a sequence that may be left as it is. Either way with that sequence will do. */
function besideExceptions(): Exchange[] {
  const england = `🏴${inTags("gbeng")}\u{e007f}`;
  const others = ["\u200b", "\u200d", "\u200c", "\u{e0041}", "\u202e", '"', " ", "x\u0430"];
  return ["👩\u200d💻", "\u2764\ufe0f", england, "\u0645\u06cc\u200c\u0634"].flatMap((sequence) =>
    others.map((other) => {
      const [before, after] = [other, `${other}-${other}`];
      const strict = ask(before + sequence + after);
      // The stand-in gives what follows the same neighbour as far as any rule can tell.
      const lenient = quotation(`${before}😀${after}`).replace("😀", sequence);
      return { ...strict, expect: { ...accepted, text: lenient, orText: strict.expect.text } };
    }),
  );
}

/** Blocks that were full by Unicode 14.0. They hold the neighbours of each character that the specification lists. */
const settledBlocks =
  "0021-0377 0391-03A1 03A3-052F 0900-097F 115E-1161 11FF-1200 17B3-17B6 180A 1E00-1EFF 2010-2064 2190-22FF 27FF-2801 29F4-29FA 3001-303F 3163-3165 4E00-4E2F AC00-AC0F FB00-FB06 FE10 FE69 FF01-FFA1 FFFD 1D158-1D15A 1D400-1D40F 1F600-1F64F 20000";

/** One character of each kind that a rule looks for next to another. */
const kinds = ["x", "1", " ", '"', "\u200b", "\u0430", "\u03b2", "\u0301", "\u0316", "😀"];

function everyShortText(length: number): string[] {
  return length === 0 ? [""] : everyShortText(length - 1).flatMap((text) => kinds.map((kind) => text + kind));
}

/** ASCII text in the tag characters, which draw nothing. */
function inTags(text: string): string {
  return String.fromCodePoint(...[...text].map((each) => 0xe0000 + each.charCodeAt(0)));
}

function runs(): string[] {
  const marks = listed("0316-0319 031C-0320");
  return [
    ...[1, 2, 15, 16, 17, 18, 33].flatMap((length) =>
      ["_", "a_", "_a", "a_b", "a_b_c", "\n_\n", "\t_a", "a_\n", "é_b", "_é", "é_", "a\u00a0_b"].map((form) =>
        form.replaceAll("_", " ".repeat(length)),
      ),
    ),
    ...[5, 6, 7, 8].flatMap((length) => ["x", "😀"].map((base) => `${base}${marks.slice(0, length).join("")}x`)),
    ...[
      "x\u0316\u0317\u0316",
      "x\u0316\u034f",
      "x\u0316\u0340",
      "x\u0316\u0317\u0317",
      "\u{1d159}\u0316",
      "\u212a\u0316",
      "\n\u0316",
      "x\u0301\u0316",
      "x\u0316\u0301",
      "e\u0316\u0301",
      "é\u0316",
      "é\u0323",
      "x\u{1d167}\u{1d167}",
      `x${listed("1D167-1D169 1D17B").join("")}`,
    ],
    ...["\u1100\u1161", "\u1100\u1176", "\uac00\u11a8", "\u1161", "x\u20dd", " \u20dd", "\u0915\u093e", " \u093e"],
    ...[
      "A\u0430",
      "Z\u0430",
      "\u0430z",
      "@\u0430[",
      "`\u0430{",
      "é\u0430",
      "_\u0430",
      "x\u0430\u03bf\u0431",
      "\u0430\u03bf\u0431x",
      "x\u0430\u03b2\u0430",
      "x\u0430 \u0430",
    ],
    // Near misses of the two exceptions, to which neither applies.
    ...[
      "😀\u200d😀",
      "👩\u200d",
      "\u200d👩",
      "😀\ufe0f",
      "1\ufe0f",
      `🏴${listed("E0068-E0069 E007F").join("")}`,
      `😀${listed("E0067 E007F").join("")}`,
      ...["gb", "gbxyz", "gbengland", "go to the bank"].map((hidden) => `🏴${inTags(hidden)}\u{e007f}`),
      `🏴${inTags("gbeng")}`,
      "👩\u200d😀",
      "👩\u{1f3fd}\u200d😀",
      "👩\u200d\u200d💻",
      "x\ufe0f\u20e3",
      "\u2764\ufe0e",
    ],
    ...[
      "\u0627\u200c\u0628",
      "\u0628\u200c\u0621",
      "\u0628\u200c",
      "\u0628\u200d\u0628",
      "\u0628\u200c\u200c\u0628",
      "\u0628\u200cx",
    ],
    // No rule may give up on a long text, or on a long run.
    ...["\u202e", "x\u0430 e\u0301 \u212a \uff02", `${" ".repeat(17)}x`].map((end) => "word ".repeat(4000) + end),
    ...["\u200b", "\u0430", '"', " "].map((each) => `x${each.repeat(2500)}-`),
  ];
}

/** The characters of Unicode 14.0 that are composed of a letter and marks, each taken apart. */
function decompositions(): string[] {
  const candidates = listed("00C0-30FF 1109A-110AB 1112E 1112F 1134B 1134C 114BB-114BE 115BA 115BB 11938");
  return candidates.map((each) => each.normalize("NFD")).filter((parts) => [...parts].length > 1);
}

/** The cases for quoting. */
export function quotationCases(): Case[] {
  return [
    manyQuestions(
      "quote/every-hidden-character",
      "Every character that is hidden, a delimiter or a second encoding must be escaped.",
      () => [...between(escapedCharacters(), "-"), ...escapedAlone().map(ask)],
    ),
    manyQuestions(
      "quote/every-other-character",
      "Any other character must be left alone, unless it imitates Latin beside a Latin letter.",
      () => ["-", "x"].flatMap((other) => between(listed(settledBlocks), other)),
    ),
    manyQuestions(
      "quote/every-decomposition",
      "A mark that would compose with the character before it must be escaped, in every script and plane.",
      () => between(decompositions(), "-"),
    ),
    manyQuestions(
      "quote/every-context",
      "Spaces, marks and mixed scripts must be escaped by what stands next to them, and by how many they are.",
      () => [...[1, 2, 3].flatMap(everyShortText), ...runs()].map(ask),
    ),
    manyQuestions(
      "quote/beside-the-exceptions",
      "The exceptions for emoji and Persian must cover no other invisible character, however near it stands.",
      () => [...between(idleNonJoiners(), "-"), ...besideExceptions()],
    ),
  ];
}
