/** The few pieces of Markdown that generated pages are made of. */
import { code, codeBlock } from "../conformance/formats/markdown-code.ts";
import { escapeTerminal } from "../protocol/escape.ts";

export { code, codeBlock };

/** A generated file, by its path from the root of the package. */
export interface GeneratedPage {
  readonly path: string;
  readonly text: string;
}

/** A part of a page; `false` and empty parts are left out. */
export type Block = string | false | undefined;

/** Blocks, one after another. */
export function blocks(...parts: readonly (Block | readonly Block[])[]): string {
  return parts.flat().filter(Boolean).join("\n\n");
}

/** A page that says how it is made, so that nobody edits it by hand. */
export function page(path: string, title: string, ...parts: readonly (Block | readonly Block[])[]): GeneratedPage {
  const notice = "<!-- Generated from models/ by `npm run generate`. Do not edit. -->";
  return { path, text: `${blocks(`# ${title}`, notice, ...parts)}\n` };
}

/** Names as inline code, with commas between. */
export function codes(names: readonly string[]): string {
  return names.map(code).join(", ");
}

/** A table, without the columns that are empty in every row; nothing if it has no row. */
export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return "";
  const used = (_: string, column: number): boolean => rows.some((row) => row[column]);
  const line = (cells: readonly string[]): string =>
    `| ${cells
      .filter(used)
      .map((cell) => cell.replaceAll("|", "\\|"))
      .join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

/** A list with bullets. */
export function list(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

/** The anchor that a git host gives to a heading. */
export function anchor(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
}

/** Text that is not Markdown, but for its inline code: it can start no tag, link, emphasis or new block. */
export function prose(text: string): string {
  return escapeTerminal(text).replace(/`[^`]+`|[\\<>[\]*_`&]/g, (part) => (part.length > 1 ? part : `\\${part}`));
}
