/**
 * The Host's warning about words that pass for others, by Unicode Technical Standard #39. The `unhomoglyph` package
 * holds that standard's confusables.txt, version 13.0.0, © Unicode, Inc., under the Unicode License.
 */
import confusables from "unhomoglyph/data.json" with { type: "json" };
import { isJsonObject, type Json } from "../../protocol/json.ts";
import type { Warning } from "../../protocol/values.ts";

const mostWarnings = 5;
const longestWord = 40;

/** A warning for each of the first few such words in a value's strings and keys. */
export function imitationsIn(value: Json): Warning[] {
  const found = new Map<string, string>();
  const visit = (inner: Json): void => {
    if (found.size > mostWarnings) return;
    if (typeof inner === "string") search(inner, found);
    else if (Array.isArray(inner)) inner.forEach(visit);
    else if (isJsonObject(inner)) {
      for (const key of Object.keys(inner)) {
        visit(key);
        visit(inner[key] ?? null);
      }
    }
  };
  visit(value);
  const texts = [...found].map(([word, fault]) => `The word “${word}” ${fault}.`);
  if (texts.length > mostWarnings) texts[mostWarnings] = "More words imitate others, or mix scripts.";
  return texts.map((text) => ({ extension: "countersign", text }));
}

function search(text: string, found: Map<string, string>): void {
  if (!/[^\0-\x7f]/.test(text)) return;
  const isNative = nativeScriptsOf(text);
  for (const [token] of text.matchAll(/\S+/g)) {
    if (!/[^\0-\x7f]/.test(token)) continue;
    const isAddress = /[A-Za-z]/.test(token) && /[\p{L}\d][.@/]+[\p{L}\d]/u.test(token);
    for (const [word] of token.matchAll(/[\p{L}\p{M}\p{Nd}\p{Nl}]+/gu)) {
      const fault = /[^\0-\x7f]/.test(word) && faultOf(word, isAddress ? () => false : isNative);
      if (fault) found.set(word.length > longestWord ? `${word.slice(0, longestWord).toWellFormed()}…` : word, fault);
      if (found.size > mostWarnings) return;
    }
  }
}

/** @param isNative - Whether a word is ordinary in its text, as Russian “сор” is in Russian, whatever it looks like. */
function faultOf(word: string, isNative: (word: string) => boolean): string | undefined {
  const isMixed = mixesScripts(word);
  if (!isMixed && isNative(word)) return undefined;
  const letters = [...word.slice(0, 1000)];
  if (!letters.every((letter) => asciiOf(letter) !== undefined)) return isMixed ? "mixes scripts" : undefined;
  const strangers = [...new Set(letters.filter((letter) => letter > "\x7f"))].slice(0, 3);
  const codes = strangers.map((letter) => `U+${letter.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`);
  return `imitates “${letters.slice(0, longestWord).map(asciiOf).join("")}” with other letters (${codes.join(", ")})`;
}

const prototypes: Readonly<Record<string, string>> = confusables;
const asciiByLetter = new Map<string, string | undefined>();

/** The ASCII letters or digits that a character passes for: its skeleton, if that has nothing else in it. */
function asciiOf(letter: string): string | undefined {
  if (!asciiByLetter.has(letter)) {
    const skeleton = letter.normalize("NFKD").replace(/[^\0-\x7f]/gu, (sign) => prototypes[sign] ?? sign);
    asciiByLetter.set(letter, /^[A-Za-z\d]+$/.test(skeleton) ? skeleton : undefined);
  }
  return asciiByLetter.get(letter);
}

/** Scripts whose words stand between spaces. The others, such as Han, Hangul, Thai and Arabic, often touch a Latin word. */
const spacedScripts = "Latn Cyrl Grek Armn Geor Cher Copt Cans Lisu Tfng Ethi Dsrt Osge".split(" ");
let scripts: RegExp[] | undefined;

function scriptsOf(word: string): RegExp[] {
  // These are slow to compile, so that waits for the first need.
  scripts ??= spacedScripts.map((name) => new RegExp(`\\p{sc=${name}}`, "u"));
  return scripts.filter((script) => script.test(word));
}

function mixesScripts(word: string): boolean {
  // Units and quantities such as μm, kΩ and Δt are written so.
  return scriptsOf(word.replace(/[μΩΔ]/g, "")).length > 1;
}

/** A word is native if the text also has a letter of its script that imitates nothing, or if it is everyday Latin. */
function nativeScriptsOf(text: string): (word: string) => boolean {
  let ordinary: string | undefined;
  const known = new Map<RegExp, boolean>();
  return (word) => {
    if (/^[\wıæœÆŒªº]+$/.test(word)) return true;
    const [script] = scriptsOf(word);
    // Other scripts have few look-alikes. Mathematical and other styled letters have no script at all.
    if (!script) return !/[A-Za-z\u2100-\u214f\u{1d400}-\u{1d7ff}]/u.test(word);
    if (script.test("a")) return false;
    ordinary ??= [...new Set(text)].filter(isUnlike).join("");
    if (!known.has(script)) known.set(script, script.test(ordinary));
    return known.get(script) === true;
  };
}

function isUnlike(letter: string): boolean {
  return asciiOf(letter) === undefined;
}
