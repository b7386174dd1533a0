/** Markup in which text stays text. */
import { timeOf } from "../host/presentation/sections.ts";
import { escapeHtml } from "../protocol/escape.ts";
import type { EpochSeconds } from "../protocol/values.ts";

/** Markup that needs no more escaping. */
export class Html {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Content = Html | string | number | false | undefined | readonly Content[];

/** Escapes every string that is put into it. Attributes must be in quotes. */
export function html(markup: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(String.raw({ raw: markup }, ...contents.map(textOf)));
}

function textOf(content: Content): string {
  if (content instanceof Html) return content.text;
  if (typeof content === "object") return content.map(textOf).join("");
  return content === false || content === undefined ? "" : escapeHtml(String(content));
}

/** A time in UTC. The script rewrites it in the reader's own zone or, for a deadline, as the time that is left. */
export function time(at: EpochSeconds, kind: "moment" | "deadline" = "moment"): Html {
  const text = kind === "deadline" ? `at ${timeOf(at)}` : timeOf(at);
  return html`<time class="${kind}" datetime="${new Date(at * 1000).toISOString()}">${text}</time>`;
}
