/** Builds the documentation site of a model. */
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Model } from "../../../models/model.ts";
import { jsonSchemas, listCases } from "../../conformance/catalog.ts";
import { generatedFiles } from "../generated.ts";
import type { GeneratedPage } from "../markdown.ts";
import { purposesOf } from "../purpose.ts";
import { packageRoot } from "../root.ts";
import { urlOf } from "./addresses.ts";
import { readApi } from "./api.ts";
import { casePages } from "./case-pages.ts";
import { entryOf, groupedAsIn, inOrderOf, type PageTree, shippedFiles, writtenPages } from "./contents.ts";
import { install } from "./destination.ts";
import { explorerPage } from "./explorer-page.ts";
import { render } from "./render.ts";
import { rulePages } from "./rule-pages.ts";
import { explorerScript, pageScript, searchScript } from "./scripts.ts";
import { namedEntries, sectionEntries } from "./search-entries.ts";
import { wirePages } from "./wire-pages.ts";

/** What a build made. */
export interface Built {
  readonly pages: number;
  /** What typedoc complained of, such as a public export with no comment. */
  readonly warnings: readonly string[];
}

const tour = "docs/ten-minutes.md";
const shortcuts = {
  "Ten minutes": urlOf(tour),
  Explorer: "explorer.html",
  Specification: "spec/index.html",
  API: "modules.html",
};

/**
 * Writes the site into a folder. Nothing there changes until the whole site has been built.
 * The caller checks the folder first, with `checkDestination`.
 */
export async function buildSite(model: Model, folder: string): Promise<Built> {
  const [cases, schemas, purposes] = [await listCases(), await jsonSchemas(), purposesOf(model)];
  const generated = await generatedFiles(model, purposes, { cases });
  const diagrams = generated.filter(({ path }) => path.endsWith(".svg"));
  const written = writtenPages(packageRoot, generated);
  const { home, entries } = arrange(written);
  const [named, wire] = [namedEntries(model, cases), wirePages(schemas)];
  const api = await readApi(packageRoot);

  const draft = mkdtempSync(join(tmpdir(), "countersign-site-"));
  try {
    const contents = {
      home,
      entries: [...entries, rulePages(model, purposes, cases), casePages(model, cases), wire],
      shortcuts,
      stylesheet: join(packageRoot, "src/docgen/styles/site.css"),
      names: new Map(named.map(({ title, url }) => [title, url])),
      diagrams: new Map(diagrams.map(({ path, text }) => [path, text])),
    };
    const exported = await render(api, contents, draft);
    const searched = [...written, explorerPage, ...(wire.children ?? []).flatMap(({ page }) => page ?? [])];
    for (const path of shippedFiles(packageRoot).filter((file) => !file.endsWith(".md"))) {
      cpSync(join(packageRoot, path), join(draft, path));
    }
    cpSync(join(packageRoot, "src/docgen/styles/explorer.css"), join(draft, "assets/explorer.css"));
    const files = [
      ...diagrams,
      ...Object.entries(schemas).map(([name, schema]) => ({
        path: `wire/${name}`,
        text: JSON.stringify(schema, null, 2),
      })),
      { path: "assets/explorer.js", text: await explorerScript(model) },
      { path: "assets/page.js", text: await pageScript() },
      {
        path: "assets/search.js",
        text: await searchScript([...named, ...exported, ...searched.flatMap(sectionEntries)]),
      },
    ];
    for (const { path, text } of files) writeFileSync(join(draft, path), text);
    return { pages: install(draft, folder).filter((path) => path.endsWith(".html")).length, warnings: api.warnings };
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** The manual by the reader's job, as the README has it, and then the explorer and the specification. */
function arrange(pages: readonly GeneratedPage[]): { home: GeneratedPage; entries: PageTree[] } {
  const named = (path: string): GeneratedPage => {
    const found = pages.find((page) => page.path === path);
    if (!found) throw new Error(`${path} is missing from the package`);
    return found;
  };
  const [home, spec] = [named("README.md"), named("spec/README.md")];
  const rest = pages.filter((page) => page !== home && page !== spec);
  const inSpec = ({ path }: GeneratedPage): boolean => path.startsWith("spec/");
  const entries = [
    ...groupedAsIn(
      home,
      rest.filter((page) => !inSpec(page)),
    ),
    entryOf(explorerPage),
    { title: "Specification", page: spec, children: inOrderOf(spec, rest.filter(inSpec)) },
  ];
  return { home, entries };
}
