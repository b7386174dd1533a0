/** Code in Markdown, for the report and for the generated pages. */

/** Inline code, which no text can close. */
export function code(text: string): string {
  const fence = fenceFor(text, 1);
  const padding = fence.length > 1 || text === "" ? " " : "";
  return `${fence}${padding}${text}${padding}${fence}`;
}

/** A block of code, which no text can close. */
export function codeBlock(language: string, text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** More backticks than the text has in a row. */
function fenceFor(text: string, least: number): string {
  return "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)));
}
