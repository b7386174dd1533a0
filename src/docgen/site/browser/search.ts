/**
 * Runs in the browser, and fills typedoc's search dialog. typedoc's own search reads `:`, `-` and `*` as operators, and cannot
 * put an exact name first, so its index is never loaded.
 */
import MiniSearch from "minisearch";

/** Something that can be found: a rule, a refusal code, a case, an export, or a section of a page. */
export interface SearchEntry {
  readonly title: string;
  /** What it is or where it is, such as `Rule`. */
  readonly place: string;
  /** From the site's root. */
  readonly url: string;
  readonly text: string;
  /** How much a match of its words counts, beside the same match in another entry. */
  readonly weight: number;
}

const mostResults = 10;

/** Makes a search. A name, alone or inside what was pasted, comes first; then what holds the query's words. */
export function searchOf(entries: readonly SearchEntry[]): (query: string) => SearchEntry[] {
  const index = new MiniSearch({ fields: ["title", "text"], tokenize: (text) => text.split(/[^\p{L}\p{N}]+/u) });
  index.addAll(entries.map((entry, id) => ({ ...entry, id })));
  const titled = (name: string): SearchEntry[] => entries.filter(({ title }) => title === name);
  const matching = (query: string, combineWith: "AND" | "OR"): SearchEntry[] =>
    index
      .search(query, {
        combineWith,
        prefix: true,
        boost: { title: 4 },
        boostDocument: (id) => entries[id]?.weight ?? 1,
      })
      .slice(0, mostResults)
      .flatMap(({ id }) => entries[id] ?? []);

  return (query) => {
    const words: string[] = query.match(/\w(?:[\w./+-]*\w)?/g) ?? [];
    // Among several words, only one that looks like code is taken for a name.
    const names = words.length === 1 ? words : words.filter((word) => /[._/]|[a-z][A-Z]/.test(word));
    const withAll = matching(query, "AND");
    const found = [
      ...[query.trim(), ...names].flatMap(titled),
      ...(withAll.length > 0 ? withAll : matching(query, "OR")),
    ];
    return [...new Set(found)].slice(0, mostResults);
  };
}

/** Answers what is typed into the dialog, and what was typed while this script loaded. */
export function startSearch(entries: readonly SearchEntry[]): void {
  const field = document.querySelector<HTMLInputElement>("#tsd-search-input");
  const results = document.querySelector("#tsd-search-results");
  const status = document.querySelector("#tsd-search-status");
  if (!field || !results || !status) return;
  const search = searchOf(entries);
  const show = (): void => {
    const found = search(field.value);
    field.removeAttribute("aria-activedescendant");
    results.replaceChildren(...found.map(optionOf));
    status.textContent = found.length === 0 && field.value.trim() !== "" ? "Nothing was found." : "";
  };
  field.addEventListener("input", show);
  // typedoc handles the arrow keys, and Enter on the result that they have chosen.
  field.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && !field.getAttribute("aria-activedescendant")) results.querySelector("a")?.click();
  });
  show();
}

function optionOf({ title, place, url }: SearchEntry, index: number): HTMLElement {
  const span = (className: string, textContent: string): HTMLElement =>
    Object.assign(document.createElement("span"), { className, textContent });
  const link = Object.assign(document.createElement("a"), {
    href: document.documentElement.dataset.base + url,
    tabIndex: -1,
  });
  link.append(span("text", title), span("parent", place));
  const option = Object.assign(document.createElement("li"), {
    id: `result-${index}`,
    role: "option",
    ariaSelected: "false",
  });
  option.append(link);
  return option;
}
