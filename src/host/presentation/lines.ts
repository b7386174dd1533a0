/** Text as the lines of a block. See spec/presentation.md. */
import { spellOut } from "../../protocol/escape.ts";

/** Splits a line at its marks. The text's own `⟦`, `⟧`, `⇥` and `␣` are marked too, so it cannot imitate one. */
export const marks = /(⟦[^⟧]*⟧|⇥|␣+)/;

const mostEmptyLines = 8;
const mostSpaces = 16;
const manyFeeds = new RegExp(`(\\n{${mostEmptyLines + 2},})`);

/** The lines of a text. Two texts never have the same. */
export function linesOf(text: string): string[] {
  const hasLastFeed = text.endsWith("\n");
  const lines: string[] = [];
  // Every other piece is a long run of line feeds.
  for (const [index, piece] of (hasLastFeed ? text.slice(0, -1) : text).split(manyFeeds).entries()) {
    if (index % 2 === 1) lines.push(`⟦${piece.length - 1} empty lines⟧`);
    else for (const line of piece.split("\n")) lines.push(lineOf(line));
  }
  lines[0] = lines[0]?.replace(/^ +/, spell) ?? "";
  if (hasLastFeed) lines.push(`${lines.pop()}⟦LF⟧`);
  return lines;
}

/** The lines of a stored diff. The first two characters of each are the Host's. */
export function linesOfDiff(diff: readonly string[]): string[] {
  return diff.map((line) => (/^[@\\]/.test(line) ? line : `${line.charAt(0)} ${lineOf(line.slice(1))}`));
}

const spellings = new Map([
  ["\t", "⇥ "],
  ["\r", "⟦CR⟧"],
]);

function lineOf(line: string): string {
  return spellOut(line, spell);
}

function spell(run: string): string {
  if (run.startsWith(" ")) return run.length > mostSpaces ? `⟦${run.length} spaces⟧` : "␣".repeat(run.length);
  return spellings.get(run) ?? `⟦U+${run.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟧`;
}
