/** What the site adds to Markdown that was written for a git host: working links, live diagrams, tables that fold. */
import { posix } from "node:path";

import { escapeHtml } from "../../protocol/escape.ts";
import { urlOf } from "./addresses.ts";

import type { Parser, Token } from "./markdown-it.ts";

/** What links can lead to. */
export interface Targets {
  /**
   * The address of each rule, refusal code, case and export, by the name that pages write as inline code. Also that of
   * each declaration of the API, by `FILE#name`.
   */
  readonly names: ReadonlyMap<string, string>;
  /** The SVG of each generated diagram, by path. */
  readonly diagrams: ReadonlyMap<string, string>;
}

const longestUnbroken = 32;

/** Teaches typedoc's parser the site's links. `here` gives the address of the page that is being written. */
export function crossLink(parser: Parser, { names, diagrams }: Targets, here: () => string): void {
  const fromRoot = (target: string): string => posix.join(posix.dirname(here()), target);
  const { rules } = parser.renderer;

  parser.core.ruler.push("countersign", ({ tokens }) => {
    labelCells(tokens);
    for (const [index, { children }] of tokens.entries()) {
      let link: Token | undefined;
      for (const [at, token] of (children ?? []).entries()) {
        if (token.type === "link_open") {
          link = token;
          const declared = names.get(`${fromRoot(link.attrGet("href") ?? "")}#${children?.[at + 1]?.content}`);
          // A git host shows the doc comment in the source file, and the site shows it in the API reference.
          if (declared) link.attrSet("href", posix.relative(posix.dirname(here()), declared));
          else relink(link, fromRoot);
        } else if (token.type === "link_close" && link) {
          token.tag = link.tag;
          link = undefined;
        } else if (token.type === "code_inline" && tokens[index - 1]?.type === "heading_open") {
          // typedoc leaves inline code out of a heading's anchor, where a git host keeps it.
          token.type = "text";
        } else if (token.type === "code_inline" && !link) {
          token.meta = names.get(token.content.replace(/\(\)$/, ""));
        }
      }
    }
  });

  rules.code_inline = (tokens, index) => {
    const { content = "", meta: url } = tokens[index] ?? {};
    // A long path may break after a dot or a slash, and JSON after a comma.
    const gap = content.length > longestUnbroken ? "<wbr>" : "";
    const html = `<code>${escapeHtml(content).replace(/(?<=\w\w[./])(?=\w\w)|(?<=,)(?=&)/g, gap)}</code>`;
    if (typeof url !== "string" || url === here()) return html;
    if (url === `${here()}#${content}`) return `<span id="${escapeHtml(content)}">${html}</span>`;
    return `<a href="${escapeHtml(posix.relative(posix.dirname(here()), url))}">${html}</a>`;
  };

  // A table that is too wide scrolls inside this box.
  rules.table_open = () => '<div class="table" tabindex="0"><table>';
  rules.table_close = () => "</table></div>";

  const image = rules.image;
  rules.image = (tokens, index, ...rest) => {
    const diagram = diagrams.get(fromRoot(tokens[index]?.attrGet("src") ?? ""));
    return diagram ? `<span class="figure" tabindex="0">${diagram}</span>` : (image?.(tokens, index, ...rest) ?? "");
  };
}

/** Points a link at the site's page. One into the source tree, or at a folder, has no page there and becomes text. */
function relink(link: Token, fromRoot: (target: string) => string): void {
  const [, target = "", fragment = ""] = /^([^#]*)(.*)$/.exec(link.attrGet("href") ?? "") ?? [];
  if (target === "" || /^[a-z]+:/.test(target) || target.endsWith(".html")) return;
  const path = fromRoot(target);
  if (/^(spec|docs|rules|cases|wire)\/.*\.\w+$|^([A-Z]+\.md|LICENSE)$/.test(path)) {
    link.attrSet("href", urlOf(target) + fragment);
  } else {
    link.tag = "span";
    link.attrs = null;
  }
}

/** Gives each cell its column's heading, which a narrow screen shows once the row has folded. */
function labelCells(tokens: readonly Token[]): void {
  let headings: string[] = [];
  let column = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.type === "table_open") headings = [];
    if (token.type === "tr_open") column = 0;
    if (token.type === "th_open")
      headings.push((tokens[index + 1]?.children ?? []).map(({ content }) => content).join(""));
    if (token.type === "td_open" && headings.length > 2) token.attrSet("data-label", headings[column++] ?? "");
  }
}
