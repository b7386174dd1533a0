/** The site's table of contents: the pages that people wrote, in the order of their tables, and those from the model. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import type { GeneratedPage } from "../markdown.ts";

/** A page, and the pages below it. */
export interface PageTree {
  readonly title: string;
  /** An entry without one is only a heading in the navigation. */
  readonly page?: GeneratedPage | undefined;
  readonly children?: readonly PageTree[];
  /** Too many for the navigation: they are reached from this page, and by search. */
  readonly unlisted?: readonly PageTree[];
}

/** The entry of a page, under its own first heading. */
export function entryOf(page: GeneratedPage): PageTree {
  return { title: /^# (.+)$/m.exec(page.text)?.[1]?.replaceAll("`", "") ?? page.path, page };
}

/** The path of every file below a folder, from `root`, with forward slashes. */
export function filesIn(root: string, folder = ""): string[] {
  return readdirSync(join(root, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(root, join(parentPath, name)).replaceAll(sep, "/"))
    .sort();
}

/** The files of the package that belong on the site. */
export function shippedFiles(root: string): string[] {
  const top = ["README.md", "SECURITY.md", "CHANGELOG.md", "LICENSE"].filter((file) => existsSync(join(root, file)));
  return [...filesIn(root, "spec"), ...filesIn(root, "docs"), ...top].filter((path) => !path.includes("__pycache__"));
}

/** The Markdown pages of the package. A generated page replaces the copy on disk, which may be another model's. */
export function writtenPages(root: string, generated: readonly GeneratedPage[]): GeneratedPage[] {
  const paths = new Set([...shippedFiles(root), ...generated.map(({ path }) => path)]);
  return [...paths]
    .filter((path) => path.endsWith(".md"))
    .map(
      (path) => generated.find((page) => page.path === path) ?? { path, text: readFileSync(join(root, path), "utf8") },
    );
}

/** The paths that the rows of an index's tables begin by linking to. */
function listedIn({ path, text }: GeneratedPage): string[] {
  return [...text.matchAll(/^\| \[.*?\]\(([^)#]+)/gm)].map(([, target = ""]) =>
    posix.join(posix.dirname(path), target),
  );
}

/** Pages in the order in which the tables of an index list them. Those that it leaves out come last. */
export function inOrderOf(index: GeneratedPage, pages: readonly GeneratedPage[]): PageTree[] {
  const listed = listedIn(index);
  const rank = ({ path }: GeneratedPage): number => (listed.includes(path) ? listed.indexOf(path) : listed.length);
  return pages.toSorted((one, other) => rank(one) - rank(other)).map(entryOf);
}

/** A group for each third-level heading of an index, with the pages that it lists. The last also gets those that none lists. */
export function groupedAsIn(index: GeneratedPage, pages: readonly GeneratedPage[]): PageTree[] {
  const sections = index.text.split(/^### /m).slice(1);
  const listings = sections.map((text) => listedIn({ ...index, text }));
  const groupOf = ({ path }: GeneratedPage): number => {
    const at = listings.findIndex((listed) => listed.includes(path));
    return at === -1 ? sections.length - 1 : at;
  };
  return sections.map((text, at) => ({
    title: text.slice(0, text.indexOf("\n")).trim(),
    children: inOrderOf(
      { ...index, text },
      pages.filter((page) => groupOf(page) === at),
    ),
  }));
}
