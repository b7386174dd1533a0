/**
 * Quotes untrusted text for a person to read. The result is one line, and a JSON string that parses back to the
 * text, so two texts never share one. Whatever a reader would miss or mistake is spelled as an escape; ordinary
 * text in any script is left alone. See spec/json.md.
 *
 * @example
 * quote("Zoë paid 5 €"); // "Zoë paid 5 €"
 * quote("ls\r rm -rf / "); // "ls\r rm -rf /\u0020"
 */
export function quote(text: string): string {
  if (!needsQuotingCare(text)) return JSON.stringify(text);
  return `"${escapeBy(quotingRules, text)}"`;
}

/**
 * Makes one line of untrusted text safe to show in a block, where quotes, backslashes and indentation stay as they
 * are. `spell` is given each run of spaces and each other character that a reader would miss or mistake, and each that
 * could pass for a part of a spelling: `⟦`, `⟧`, `⇥`, `␣` and their look-alikes.
 */
export function spellOut(line: string, spell: (run: string) => string): string {
  if (!/[^ -~]| $/.test(line) && !line.includes(tooWideForABlock)) return line;
  const escaped = chosenBy(blockRules, line);
  return line.replace(/ +|[^ -~]/gu, (run, index: number) => (escaped[index] ? spell(run) : run));
}

/**
 * Makes untrusted text safe to print within one line of a terminal or a log: it cannot move the cursor, break the
 * line, change direction or hide. It adds no quotes, and leaves the result of {@link quote} as it is.
 */
export function escapeTerminal(text: string): string {
  return /[^ -~]/.test(text) ? escapeBy([hidden], text) : text;
}

/** Quotes a word for a POSIX shell, if it needs that. */
export function shellWord(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (escapeTerminal(word) === word) return `'${word.replaceAll("'", "'\\''")}'`;
  // A line feed cannot be printed as it is; in $'...' the shell reads its escape back.
  return `$'${escapeTerminal(word.replace(/['\\]/g, "\\$&"))}'`;
}

/**
 * Makes untrusted text safe as the content of an HTML or XML element, or of an attribute in quotes. Line feeds and
 * tabs stay; other control and invisible characters are spelled out, as by {@link escapeTerminal}.
 */
export function escapeHtml(text: string): string {
  const visible = /[^ -~]/.test(text) ? text.replace(/[^\n\t]+/g, escapeTerminal) : text;
  return visible.replace(/[&<>"']/g, (sign) => entities[sign] ?? sign);
}

const entities: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

/** Finds runs of a text to escape. `escaped` holds 1 for each code unit that an earlier rule chose. */
interface EscapeRule {
  readonly runs: RegExp;
  readonly when?: (run: string, start: number, text: string, escaped: Uint8Array) => boolean;
}

/** Controls, formats, unassigned and private characters, every space but U+0020, and all that is drawn as nothing. */
const hidden: EscapeRule = {
  runs: /(?:(?! )[\p{C}\p{Z}\p{DI}\u2800\ufffc\u{13441}\u{13442}\u{16fe4}\u{1d159}]){1,1000}/gu,
};

/** The quotation mark and the backslash, and what passes for them. */
const delimiters: EscapeRule = {
  runs: /["\\\u02ba\u02dd\u02ee\u2033\u2036\u3003\uff02\u2216\u29f5\u29f9\ufe68\uff3c]/g,
};

const longestPlainSpaces = 16;
const spaces: EscapeRule = {
  runs: / +/g,
  when: (run, start, text) => start === 0 || start + run.length === text.length || run.length > longestPlainSpaces,
};

/** Second encodings of a character, such as the Kelvin sign for K. The property only narrows the search. */
const duplicates: EscapeRule = {
  runs: /(?![A-Z])\p{Changes_When_NFKC_Casefolded}/gu,
  when: (character) => character.normalize() !== character,
};

/** Cyrillic letters, and Greek ones of a Latin shape, that touch a Latin letter. */
const mixedScripts: EscapeRule = {
  runs: /[\u0400-\u052fΑΒΕΖΗΙΚΜΝΟΡΤΥΧαικνορυϲϳ]+/g,
  when: (run, start, text) => /[A-Za-z]/.test(text.charAt(start - 1) + text.charAt(start + run.length)),
};

const mostMarks = 6;
/** Combining marks with nothing to sit on, piled up, or spelling what has another, composed spelling. */
const strayMarks: EscapeRule = {
  runs: /[\p{M}\u1160-\u11ff\u{16d67}\u{16d68}]+/gu,
  when(run, start, text, escaped) {
    if (start === 0 || text[start - 1] === " " || escaped.subarray(start - 1, start + run.length).includes(1)) {
      return true;
    }
    // Length comes first: normalizing a long run of marks takes quadratic time.
    if ([...run].length > mostMarks || /(.)\1/u.test(run)) return true;
    const cluster = [...text.slice(Math.max(0, start - 2), start)].at(-1) + run;
    return cluster.normalize() !== cluster;
  },
};

const quotingRules = [hidden, delimiters, spaces, duplicates, mixedScripts, strayMarks];
const tooManySpaces = " ".repeat(longestPlainSpaces + 1);

const tooWideForABlock = " ".repeat(41);
const blockSpaces: EscapeRule = {
  runs: / +/g,
  when: (run, start, text) => start + run.length === text.length || run.length >= tooWideForABlock.length,
};
const blockMarks: EscapeRule = { runs: /[⟦⟧〚〛⇥⭲␣⎵]/g };
const blockRules = [hidden, blockMarks, blockSpaces, duplicates, mixedScripts, strayMarks];

/** False of ordinary ASCII, in which the rules escape just what JSON does. */
function needsQuotingCare(text: string): boolean {
  return /[^ -~\n\r\t]/.test(text) || text.startsWith(" ") || text.endsWith(" ") || text.includes(tooManySpaces);
}

/** Holds an invisible character that may change what is drawn, and so need no escape. */
const hasJoiner = /[\u200c\u200d]|\ufe0f|\u{e007f}/u;

/** A non-joiner between two Arabic letters that would otherwise join, as everyday Persian has it. */
const visibleNonJoiner = /(?<=[ئبت-خس-غف-هىيپچکگی])\u200c(?=[آ-غف-يپچژکگی])/g;

/** Every emoji sequence that Unicode recommends. It is slow to compile, so that waits for the first need. */
let emoji: RegExp | undefined;

/** Holds 1 for each code unit that is to be escaped. */
function chosenBy(rules: readonly EscapeRule[], text: string): Uint8Array {
  const escaped = new Uint8Array(text.length);
  const choose = ({ runs, when }: EscapeRule, choice: 0 | 1): void => {
    for (const { 0: run, index } of text.matchAll(runs)) {
      if (when?.(run, index, text, escaped) ?? true) escaped.fill(choice, index, index + run.length);
    }
  };

  for (const rule of rules) choose(rule, 1);
  if (hasJoiner.test(text)) {
    // biome-ignore lint/complexity/useRegexLiterals: a literal would be compiled when the module loads
    emoji ??= new RegExp(String.raw`(?=\p{Emoji}\p{EMod}?[\u200d\ufe0f\u{e0067}])\p{RGI_Emoji}`, "gv");
    choose({ runs: emoji }, 0);
    choose({ runs: visibleNonJoiner }, 0);
  }
  return escaped;
}

function escapeBy(rules: readonly EscapeRule[], text: string): string {
  const escaped = chosenBy(rules, text);
  const pieces: string[] = [];
  let done = 0;
  for (let next = escaped.indexOf(1); next !== -1; next = escaped.indexOf(1, done)) {
    if (next > done) pieces.push(text.slice(done, next));
    pieces.push(escapeUnit(text.charAt(next)));
    done = next + 1;
  }
  return pieces.join("") + text.slice(done);
}

/** The short escapes, and then each other one from its first use: hostile text needs millions. */
const escapes = new Map(Object.entries({ '"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" }));

function escapeUnit(unit: string): string {
  const known = escapes.get(unit);
  if (known) return known;
  const made = `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  escapes.set(unit, made);
  return made;
}
