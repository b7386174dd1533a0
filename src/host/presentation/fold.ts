/** Breaks a line into rows that fit a terminal, so that the terminal itself never starts a row. */

/** One character as it is drawn: with its marks, and all of an emoji sequence or a flag. */
export const glyph = String.raw`(?:\p{RI}{2}|[^])(?:[\p{M}\p{EMod}\u{e0020}-\u{e007f}]|[\u200c\u200d][^]){0,16}`;
/** Up to 1,000 ASCII characters that no mark follows, or else one glyph. */
const plainOrGlyph = new RegExp(`([ -~]{1,1000}(?![^ -~]))|${glyph}`, "gu");

/** Too wide a guess only folds early. Too narrow a one would let the terminal break the line. */
export function widthOf(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  let width = 0;
  for (const [drawn, plain] of text.matchAll(plainOrGlyph)) width += plain ? plain.length : widthOfGlyph(drawn);
  return width;
}

function widthOfGlyph(drawn: string): number {
  return drawn.length === 1 && drawn < "\u1100" ? 1 : 2 * [...drawn].length;
}

/**
 * Rows that join up to the text again. A row ends before a space where it can, so the space starts the next row and
 * stays visible.
 *
 * @param first - The width of the first row.
 * @param later - The width of each other.
 */
export function fold(text: string, first: number, later: number): string[] {
  if (text.length * 2 <= first) return [text];
  const rows: string[] = [];
  let [start, used, room] = [0, 0, first];
  /** Where the last run of spaces in this row begins, and the width before it. */
  let gap: { readonly index: number; readonly used: number } | undefined;
  const place = (index: number, width: number): void => {
    if (text[index] === " " && text[index - 1] !== " " && index > start) gap = { index, used };
    if (used + width > room && index > start) {
      const end = gap && gap.used * 3 > room && used - gap.used + width <= later ? gap : { index, used };
      rows.push(text.slice(start, end.index));
      [start, used, room, gap] = [end.index, used - end.used, later, undefined];
    }
    used += width;
  };
  for (const { 0: drawn, 1: plain, index } of text.matchAll(plainOrGlyph)) {
    if (plain) for (let offset = 0; offset < plain.length; offset++) place(index + offset, 1);
    else place(index, widthOfGlyph(drawn));
  }
  return [...rows, text.slice(start)];
}
