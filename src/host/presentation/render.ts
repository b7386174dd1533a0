/** The renderings of a prompt. See spec/presentation.md. */
import { escapeTerminal } from "../../protocol/escape.ts";
import type { Prompt } from "./prompt.ts";

export { promptStyles, renderHtml } from "./html.ts";
export { renderText } from "./text.ts";

/** A prompt as one line of JSON that parses back to it, and is safe in a log, a terminal or a `script` element. */
export function renderJson(prompt: Prompt): string {
  const hex = (sign: string) => `\\u00${sign.charCodeAt(0).toString(16)}`;
  return escapeTerminal(JSON.stringify(prompt)).replace(/[<>&]/g, hex);
}
