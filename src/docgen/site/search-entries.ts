/** What the site's search can find. */
import { order } from "../../../models/language/rules.ts";
import type { Model } from "../../../models/model.ts";
import type { ListedCase } from "../../conformance/selection.ts";
import { refusals } from "../../protocol/refusals.ts";
import { anchor, type GeneratedPage } from "../markdown.ts";
import { ruleUrl, urlOf } from "./addresses.ts";
import type { SearchEntry } from "./browser/search.ts";
import { casePath } from "./case-pages.ts";
import { entryOf } from "./contents.ts";

/** There are so many cases that they would crowd the rest out of a search for words. */
const caseWeight = 0.1;

/** Each refusal code, rule and case, under its name. */
export function namedEntries(model: Model, cases: readonly ListedCase[]): SearchEntry[] {
  const entry = (place: string, title: string, url: string, text: string, weight = 1): SearchEntry => ({
    title,
    place,
    url,
    text,
    weight,
  });
  return [
    ...Object.entries(refusals).map(([code, text]) => entry("Refusal", code, `spec/refusals.html#${code}`, text)),
    ...[order, ...model.rules].map(({ id, statement }) => entry("Rule", id, ruleUrl(id), statement)),
    ...cases.map(({ id, summary }) => entry("Case", id, urlOf(casePath(id)), summary, caseWeight)),
  ];
}

/** A page's sections, each under its heading. */
export function sectionEntries(page: GeneratedPage): SearchEntry[] {
  const { title: name } = entryOf(page);
  // A comment in a block of code is no heading, and a link's address is not among the page's words.
  const text = page.text.replace(/^```.*?^```/gms, (block) => block.replaceAll("#", "")).replace(/\]\([^)]*\)/g, "]");
  return text.split(/^(?=#{2,3} )/m).map((section) => {
    const heading = /^#{2,3} (.+)/.exec(section)?.[1];
    const url = urlOf(page.path) + (heading ? `#${anchor(heading)}` : "");
    const title = heading?.replace(/[`[\]]/g, "") ?? name;
    return { title, place: heading ? name : "Page", url, text: section, weight: page.path.startsWith("docs/") ? 2 : 1 };
  });
}
