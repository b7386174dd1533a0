/** The lines of a block, worked out from the table of marks in spec/presentation.md. */
import { quote } from "../../../protocol/escape.ts";

/** What a quotation escapes by rules 2 and 3, and a block does not. */
const leftAlone = /[ \n"\\\u02ba\u02dd\u02ee\u2033\u2036\u3003\uff02\u2216\u29f5\u29f9\ufe68\uff3c]/;
const signsOfMarks = /[\u27e6\u27e7\u301a\u301b\u21e5\u2b72\u2423\u23b5]/;
const namedMarks: Readonly<Record<string, string>> = { "\r": "⟦CR⟧", "\t": "⇥ " };

/** Stands in for the space after the mark of a tab, which is no part of a run of the text's own spaces. */
const markedSpace = "\t";

/** The lines that stand for a text. */
export function blockOf(text: string): string[] {
  return withCharactersMarked(text)
    .replace(/ +/g, (run: string, start: number, whole: string) => {
      const isAtEdge = start === 0 || (whole[start + run.length] ?? "\n") === "\n";
      if (run.length > (isAtEdge ? 16 : 40)) return `⟦${run.length} spaces⟧`;
      return isAtEdge ? "␣".repeat(run.length) : run;
    })
    .replaceAll(markedSpace, " ")
    .replace(/\n$/, "⟦LF⟧")
    .replace(/\n{10,}/g, (run) => `\n⟦${run.length - 1} empty lines⟧\n`)
    .split("\n");
}

/** Walks a text and its quotation side by side, to learn which characters the rules of escaping choose. */
function withCharactersMarked(text: string): string {
  const quoted = quote(text);
  let place = 1;
  let marked = "";
  for (const character of text) {
    const isEscaped = quoted[place] === "\\";
    place += !isEscaped ? character.length : quoted[place + 1] === "u" ? 6 * character.length : 2;
    const isMarked = isEscaped ? !leftAlone.test(character) : signsOfMarks.test(character);
    marked += isMarked ? markOf(character) : character;
  }
  return marked;
}

function markOf(character: string): string {
  const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return namedMarks[character]?.replace(" ", markedSpace) ?? `⟦U+${code}⟧`;
}
