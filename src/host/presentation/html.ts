import { escapeHtml } from "../../protocol/escape.ts";
import { type EpochSeconds, withheld } from "../../protocol/values.ts";
import { glyph } from "./fold.ts";
import { oneLine } from "./labels.ts";
import { marks } from "./lines.ts";
import type { Field, Prompt } from "./prompt.ts";
import { type Section, sectionsOf } from "./sections.ts";

/**
 * A prompt as an HTML fragment, with nothing left out and no script, style or link. Each value is isolated in a
 * `bdi` element. It can be read with no style sheet, and better with {@link promptStyles}. The classes all start with
 * `countersign`; a style sheet of your own must not clip or hide what they mark.
 *
 * @param options - With `now`, in epoch seconds, it also says how long is left to answer.
 */
export function renderHtml(prompt: Prompt, options: { readonly now?: EpochSeconds | undefined } = {}): string {
  return htmlOfSections(prompt.title, sectionsOf(prompt, options.now));
}

/** Some of a prompt's sections, under its title. */
export function htmlOfSections(title: string, chosen: readonly Section[]): string {
  const sections = chosen.map(({ name, heading, fields }) => {
    return `<section class="countersign-${name}"><h3>${breakable(heading)}</h3>${list(fields)}</section>`;
  });
  return `<article class="countersign"><h2>${escapeHtml(oneLine(title))}</h2>${sections.join("")}</article>`;
}

function list(fields: readonly Field[]): string {
  const rows = fields.map((field) => {
    const label = field.labelledBy === "agent" ? code(field.label, "key") : escapeHtml(field.label);
    const help = field.help ? `<dd class="countersign-help"><small>${escapeHtml(field.help)}</small></dd>` : "";
    const isWide = "fields" in field || "lines" in field;
    const content =
      "fields" in field ? `${help}<dd>${list(field.fields)}</dd>` : `<dd>${htmlOfValue(field)}</dd>${help}`;
    return `<div${isWide ? ' class="countersign-wide"' : ""}><dt>${label}</dt>${content}</div>`;
  });
  return `<dl>${rows.join("")}</dl>`;
}

function htmlOfValue(field: Field): string {
  if (field.kind !== "value") return code(withheld, "withheld");
  if (!field.lines) return code(field.text, "value");
  const items = field.lines.map((line) => {
    const tag = (field.isDiff && tagsBySign.get(line.charAt(0))) || "span";
    // A diff's sign stands outside the isolated text, so that text from right to left cannot move it.
    const [sign, text] = field.isDiff ? [line.slice(0, 2), line.slice(2)] : ["", line];
    const html = text
      .split(marks)
      .map((piece, index) => (index % 2 ? `<mark>${escapeHtml(piece)}</mark>` : breakable(piece)));
    return `<li><${tag}><code>${escapeHtml(sign).replaceAll(" ", "&#160;")}<bdi dir="ltr">${html.join("")}</bdi></code></${tag}></li>`;
  });
  // The marker of each item is the gutter. It stands where no text can, however a line wraps.
  return `<ul class="countersign-block" dir="ltr">${items.join("")}</ul>`;
}

const tagsBySign = new Map(Object.entries({ "+": "ins", "-": "del", "@": "i", "\\": "i" }));

function code(text: string, kind: string): string {
  return `<code class="countersign-${kind}"><bdi dir="ltr">${breakable(text)}</bdi></code>`;
}

/** Up to 64 ordinary words, or else the next 32 glyphs of a long one. */
const breakablePieces = new RegExp(`(?:[^ ]{0,32} +){1,64}|(?:${glyph}){1,32}`, "gu");

/** A browser may wrap after a hyphen, and then `rm -f` reads as `rm - f`. The style sheet keeps these words whole. */
const shortWordWithHyphen = /(?<![^ ])(?=[^ ]{0,19}-)[^ ]{2,20}(?![^ ])/g;

/** With no style sheet, a browser would collapse a run of spaces, and let a long word run off the page. */
function breakable(text: string): string {
  const pieces = text.match(breakablePieces) ?? [];
  return pieces
    .map((piece) => escapeHtml(piece).replace(shortWordWithHyphen, "<span>$&</span>"))
    .join("<wbr>")
    .replace(/^ | (?= |<wbr> )/g, "&#160;");
}

/** A style sheet for {@link renderHtml}. It takes the page's font and colours, light or dark, and fits a phone. */
export const promptStyles = `
.countersign { --countersign-faint: color-mix(in srgb, currentColor 70%, transparent); overflow-wrap: anywhere; }
.countersign h2 { margin: 1rem 0 0; font-size: 1.35em; line-height: 1.25; }
.countersign h3 { margin: 1.25rem 0 0.25rem; font-size: 0.85em; color: var(--countersign-faint); }
.countersign :is(dl, dd) { margin: 0; }
.countersign dl > div {
  display: grid; grid-template-columns: minmax(min-content, min(30%, 10rem)) minmax(0, 1fr); gap: 0 0.75rem;
  align-items: baseline; padding: 0.3rem 0; border-top: 1px solid #8884;
}
.countersign dl > div > dd { grid-column: 2; }
.countersign dl > .countersign-wide { display: block; }
.countersign dd > dl { margin-left: 0.75rem; }
.countersign dt { font-weight: 600; font-size: 0.9em; }
.countersign dl > div:not(.countersign-wide) > dt:not(:has(code)) { max-width: 45vw; overflow-wrap: break-word; }
.countersign code { font-family: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; font-size: 0.875em; }
.countersign :is(.countersign-help, .countersign-withheld, i) { color: var(--countersign-faint); line-height: 1.3; }
.countersign :is(.countersign-call, .countersign-answer) { font-size: 0.875em; }
.countersign :is(.countersign-call, .countersign-answer, .countersign-warnings) code { font: inherit; }
.countersign bdi > span { white-space: nowrap; }
.countersign .countersign-block { margin: 0.25rem 0; padding: 0.4rem 0.4rem 0.4rem 1.1rem; border-radius: 0.25rem; background: #8882; }
.countersign-block li { list-style: "│ "; line-height: 1.35; }
.countersign-block li > * { display: block; text-decoration: none; }
.countersign-block ins { background: #2a53; }
.countersign-block del { background: #e343; }
.countersign-block mark { color: inherit; background: #fb04; border-radius: 0.2em; }
.countersign-warnings { margin-top: 1.25rem; padding: 0.1rem 0.75rem 0.4rem; border-left: 4px solid #e90; background: #e902; }
.countersign-warnings h3 { margin-top: 0.5rem; color: inherit; }
.countersign-warnings dl > div { display: block; }
.countersign-warnings dt { min-width: 100%; }
`;
