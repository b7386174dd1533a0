/** Text with line breaks, as the lines of a block. See spec/presentation.md. */
import { spellOut } from "../../protocol/escape.ts";

/** Finds the marks in a line. The text's own brackets and tab signs are marked too, so it cannot imitate one. */
export const marks = /⟦[^⟧]*⟧|⇥/g;

const mostEmptyLines = 8;

/** The lines of a text. Two texts never have the same. */
export function linesOf(text: string): string[] {
  const hasLastFeed = text.endsWith("\n");
  // Lines and runs of empty lines. Splitting first would make a list of every empty one.
  const pieces = (hasLastFeed ? text.slice(0, -1) : text).split(new RegExp(`(\\n{${mostEmptyLines + 2},})`));
  const lines = pieces.flatMap((piece, index) => {
    return index % 2 === 0 ? piece.split("\n").map(lineOf) : `⟦${piece.length - 1} empty lines⟧`;
  });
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
  return spellOut(line, (run) => {
    if (run.startsWith(" ")) return run.length === 1 ? "⟦space⟧" : `⟦${run.length} spaces⟧`;
    return spellings.get(run) ?? `⟦U+${run.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟧`;
  });
}
