/** What is around every page, and the parts that several have. */
import { quote } from "../protocol/escape.ts";
import { type Content, Html, html } from "./html.ts";
import { htmlResponse } from "./http.ts";
import { script } from "./script.ts";
import { styles } from "./styles.ts";
import { type FromGates, link, type Visit } from "./visit.ts";

const tabs = { "": "Questions", history: "History", grants: "Grants", passkeys: "Passkeys" };

export interface InboxPage {
  readonly title: string;
  /** The tab that this page is, if it is one. */
  readonly tab?: keyof typeof tabs;
  readonly status?: number;
}

export function page(visit: Visit, { title, tab, status }: InboxPage, content: Content): Response {
  const links = Object.entries(tabs).map(([name, label]) => {
    if (name === "passkeys" && !visit.passkeys) return undefined;
    const count = name === "" && html` <span id="count"></span>`;
    return html`<a href="${link(visit, name)}" aria-current="${name === tab ? "page" : "false"}">${label}${count}</a>`;
  });
  const body = html`<header><nav>${links}<bdi class="person">${visit.by.subject}</bdi></nav></header>
<main data-open="${link(visit, "open")}"><h1 class="unseen">${title}</h1>${content}</main>
<p id="connection" role="alert"></p><p id="news" class="unseen" role="status"></p>
<script type="module">${new Html(script)}</script>`;
  return htmlResponse(document(title, body), status);
}

/** A page that says only what is wrong. It may go to anyone. */
export function problemPage(status: number, message: string): Response {
  return htmlResponse(document("Inbox", html`<main><h1>Inbox</h1>${notice(message)}</main>`), status);
}

const icon = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="4" fill="#176b45"/><path d="m4 8.5 3 3 5-6.5" fill="none" stroke="#fff" stroke-width="2"/></svg>',
)}`;

function document(title: string, body: Html): string {
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><link rel="icon" href="${icon}"><style>${new Html(styles)}</style></head>
<body>${body}</body></html>`.text;
}

/** Says what was not done. */
export function notice(...sentences: Content[]): Html {
  return html`<p class="notice" role="alert">${sentences}</p>`;
}

export function failures({ failed }: FromGates<object>): Html[] {
  return failed.map((gate) => notice(`${gate ? quote(gate) : "The store"} cannot be read just now. Try again soon.`));
}

/** A link to the next page of each gate that has one. */
export function nextPages(visit: Visit, name: string, label: string, { found }: FromGates<{ next?: string }>): Html {
  const links = found.map(({ gate, next }) => {
    return next && html`<a href="${link(visit, name, { gate, after: next })}">${label}${gate && ` from ${gate}`}</a>`;
  });
  return html`<p class="links">${links}</p>`;
}

/** The name of a gate, where the inbox has several. */
export function gateLabel(gate: string): Content {
  return gate && html`<p class="gate">From <bdi>${gate}</bdi></p>`;
}
