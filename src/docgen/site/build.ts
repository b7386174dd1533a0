/** Builds the documentation site of a model. */
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { order } from "../../../models/language/rules.ts";
import type { Model } from "../../../models/model.ts";
import { jsonSchemas, listCases } from "../../conformance/catalog.ts";
import type { ListedCase } from "../../conformance/selection.ts";
import { refusals } from "../../protocol/refusals.ts";
import { generatedFiles } from "../generated.ts";
import type { Page } from "../markdown.ts";
import { purposesOf } from "../purpose.ts";
import { packageRoot } from "../root.ts";
import { ruleUrl, urlOf } from "./addresses.ts";
import { readApi } from "./api.ts";
import { casePages, casePath } from "./case-pages.ts";
import { type Entry, entryOf, inOrderOf, shippedFiles, writtenPages } from "./contents.ts";
import { checkDestination, install } from "./destination.ts";
import { explorerPage, explorerScript } from "./explorer-page.ts";
import { render } from "./render.ts";
import { rulePages } from "./rule-pages.ts";
import { wirePages } from "./wire-pages.ts";

/** What a build made. */
export interface Built {
  readonly pages: number;
  /** What typedoc complained of, such as a public export with no comment. */
  readonly warnings: readonly string[];
}

const tour = "docs/ten-minutes.md";
const shortcuts = { "Ten minutes": urlOf(tour), Explorer: "explorer.html", Specification: "spec/index.html" };

/**
 * Writes the site into a folder. Nothing there changes until the whole site has been built.
 * @throws If the folder holds anything but an earlier build.
 */
export async function buildSite(model: Model, folder: string): Promise<Built> {
  checkDestination(folder);
  const [cases, schemas, purposes] = [await listCases(), await jsonSchemas(), purposesOf(model)];
  const generated = await generatedFiles(model, purposes, { cases });
  const diagrams = generated.filter(({ path }) => path.endsWith(".svg"));
  const { home, entries } = arrange(writtenPages(packageRoot, generated));
  const api = await readApi(packageRoot);

  const draft = mkdtempSync(join(tmpdir(), "countersign-site-"));
  try {
    const contents = {
      home,
      entries: [...entries, rulePages(model, purposes, cases), casePages(model, cases), wirePages(schemas)],
      shortcuts,
      stylesheet: join(packageRoot, "src/docgen/styles/site.css"),
      names: linkedNames(model, cases),
      diagrams: new Map(diagrams.map(({ path, text }) => [path, text])),
    };
    await render(api, contents, draft);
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
    ];
    for (const { path, text } of files) writeFileSync(join(draft, path), text);
    return { pages: install(draft, folder).filter((path) => path.endsWith(".html")).length, warnings: api.warnings };
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** A newcomer's order: the tour, the explorer, the manual, then the specification. */
function arrange(pages: readonly Page[]): { home: Page; entries: Entry[] } {
  const named = (path: string): Page => {
    const found = pages.find((page) => page.path === path);
    if (!found) throw new Error(`${path} is missing from the package`);
    return found;
  };
  const [home, spec] = [named("README.md"), named("spec/README.md")];
  const rest = pages.filter((page) => page !== home && page !== spec && page.path !== tour);
  const inSpec = ({ path }: Page): boolean => path.startsWith("spec/");
  const entries = [
    entryOf(named(tour)),
    entryOf(explorerPage),
    {
      title: "Manual",
      children: inOrderOf(
        home,
        rest.filter((page) => !inSpec(page)),
      ),
    },
    { title: "Specification", page: spec, children: inOrderOf(spec, rest.filter(inSpec)) },
  ];
  return { home, entries };
}

function linkedNames(model: Model, cases: readonly ListedCase[]): Map<string, string> {
  return new Map([
    ...Object.keys(refusals).map((refusal) => [refusal, `spec/refusals.html#${refusal}`] as const),
    ...[order, ...model.rules].map(({ id }) => [id, ruleUrl(id)] as const),
    ...cases.map(({ id }) => [id, urlOf(casePath(id))] as const),
  ]);
}
