/** Hands the table of contents to typedoc, which writes the pages and the navigation. */
import {
  DeclarationReflection,
  DefaultTheme,
  DocumentReflection,
  IndexEvent,
  JSX,
  KindRouter,
  type NavigationElement,
  PageEvent,
  type ProjectReflection,
  type Reflection,
  ReflectionKind,
  RendererEvent,
} from "typedoc";
import type { GeneratedPage } from "../markdown.ts";
import { urlOf } from "./addresses.ts";
import { type Api, apiDeclarations, apiEntries } from "./api.ts";
import type { SearchEntry } from "./browser/search.ts";
import { fixForBrowsers } from "./browser-fixes.ts";
import type { PageTree } from "./contents.ts";
import { crossLink, type Targets } from "./cross-links.ts";

/** Everything on the site but the API reference. */
export interface Contents extends Targets {
  readonly home: GeneratedPage;
  readonly entries: readonly PageTree[];
  /** The links of the top bar, by label, as addresses from the site's root. */
  readonly shortcuts: Readonly<Record<string, string>>;
  readonly stylesheet: string;
}

/** Writes the site's pages into an empty folder, and returns where the API's names are on them. */
export async function render({ app, project }: Api, contents: Contents, folder: string): Promise<SearchEntry[]> {
  const urls = new Map<Reflection, string>();
  const add = (
    { title, page, children = [], unlisted = [] }: PageTree,
    parent: ProjectReflection | DocumentReflection,
  ): void => {
    const document = page && new DocumentReflection(title, parent, [{ kind: "text", text: page.text }], {});
    if (document) {
      parent.addChild(document);
      project.registerReflection(document, undefined, undefined);
      urls.set(document, urlOf(page.path));
    }
    for (const child of [...children, ...unlisted]) add(child, document ?? parent);
  };
  for (const entry of contents.entries) add(entry, project);
  project.readme = [{ kind: "text", text: contents.home.text }];

  // A page keeps its path, so the links between pages hold as they were written.
  class Router extends KindRouter {
    protected override getIdealBaseName(reflection: Reflection): string {
      return (
        urls.get(reflection)?.replace(/\.html$/, "") ??
        `api/${super.getIdealBaseName(reflection).replace("countersign-protocol_", "")}`
      );
    }
  }
  class Theme extends DefaultTheme {
    override buildNavigation(): NavigationElement[] {
      const modules = super.buildNavigation(project).filter(({ path }) => !path || path.startsWith("api/"));
      return [
        ...contents.entries.map(navigationOf),
        { text: "API reference", path: "modules.html", children: modules.map(withoutPackage) },
      ];
    }
  }
  app.renderer.defineRouter("countersign", Router);
  app.renderer.defineTheme("countersign", Theme);

  let here = "";
  app.renderer.on(PageEvent.BEGIN, ({ url }) => {
    here = url;
    const root = "../".repeat(url.split("/").length - 1);
    const links = Object.entries(contents.shortcuts).map(([label, target]) => [label, root + target]);
    // typedoc writes these links as they are given, and each page needs them relative to itself.
    Object.assign(navigationLinks, Object.fromEntries(links));
  });
  // The site has a search of its own.
  app.renderer.on(IndexEvent.PREPARE_INDEX, ({ searchResults }) => void searchResults.splice(0));
  app.renderer.hooks.on("content.begin", ({ page }) => importLine(page.model));

  const names = new Map(contents.names);
  let api: SearchEntry[] = [];
  app.renderer.on(RendererEvent.BEGIN, () => {
    const { router } = app.renderer;
    if (!router) return;
    api = apiEntries(project, router);
    for (const [declaration, url] of apiDeclarations(project, router)) names.set(declaration, url);
    // Inline code links to an export only if its name could be no ordinary word, as `createGate` could not, and only
    // if one module has it: three have a `deliverAnswers`.
    const linkable = api.filter(
      ({ title, url }) => /[a-z][A-Z]|^countersign-protocol\//.test(title) && !url.includes("#"),
    );
    for (const { title, url } of linkable) {
      if (!names.has(title) && linkable.filter((other) => other.title === title).length === 1) names.set(title, url);
    }
  });
  fixForBrowsers(app.renderer);
  app.options.setValue("router", "countersign");
  app.options.setValue("theme", "countersign");
  app.options.setValue("customCss", contents.stylesheet);
  app.options.setValue("markdownItLoader", (parser) => crossLink(parser, { ...contents, names }, () => here));
  app.options.setValue("navigationLinks", {});
  const navigationLinks = app.options.getValue("navigationLinks");
  await app.generateDocs(project, folder);
  return api;
}

/** On the page of an export, the line that imports it. */
function importLine(model: unknown): JSX.Element {
  const isExport = model instanceof DeclarationReflection && model.parent?.kindOf(ReflectionKind.Module);
  if (!isExport) return JSX.createElement(JSX.Fragment, null);
  const keyword = model.kindOf([ReflectionKind.Interface, ReflectionKind.TypeAlias]) ? "import type" : "import";
  return JSX.createElement(
    "p",
    { class: "import" },
    JSX.createElement("code", null, `${keyword} { ${model.name} } from "${model.parent?.name}";`),
  );
}

function navigationOf({ title, page, children }: PageTree): NavigationElement {
  return { text: title, path: page && urlOf(page.path), children: children?.map(navigationOf) };
}

/** The side bar is too narrow to repeat the package's name before each of its modules. */
function withoutPackage(module: NavigationElement): NavigationElement {
  return { ...module, text: module.text.replace(/^[^/]+(?=\/)/, "") };
}
