/** typedoc's configuration, and its reading of the package's public exports. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  Application,
  Comment,
  Converter,
  type DeclarationReflection,
  type ProjectReflection,
  ReflectionKind,
  type Router,
  type TypeDocOptions,
} from "typedoc";
import ts from "typescript";
import type { SearchEntry } from "./browser/search.ts";

const options: TypeDocOptions = {
  name: "Countersign",
  readme: "none",
  disableSources: true,
  excludePrivate: true,
  excludeExternals: true,
  // The default takes all of node_modules for external, which is where an installed package lives.
  externalPattern: ["**/node_modules/{typescript,@types}/**"],
  // The declarations may name frameworks and drivers that are not installed.
  skipErrorChecking: true,
  validation: { notDocumented: true, invalidLink: true, notExported: false },
  requiredToBeDocumented: ["Module", "Variable", "Function", "Class", "Interface", "TypeAlias"],
  sortEntryPoints: false,
  navigation: { includeFolders: false },
  includeHierarchySummary: false,
  hideGenerator: true,
  useFirstParagraphOfCommentAsSummary: true,
  githubPages: false,
  headings: { readme: false, document: false },
  visibilityFilters: {},
  markdownItOptions: { html: true, linkify: false },
  highlightLanguages: ["bash", "console", "javascript", "json", "jsonl", "python", "sql", "typescript", "yaml"],
  ignoredHighlightLanguages: ["condition"],
  lightHighlightTheme: "github-light",
  darkHighlightTheme: "github-dark",
};

/** What typedoc has read, and what it has complained of so far. */
export interface Api {
  readonly app: Application;
  readonly project: ProjectReflection;
  readonly warnings: string[];
}

/** Reads every entry point that package.json exports from its declarations, which an installed package has too. */
export async function readApi(root: string): Promise<Api> {
  const manifest: { name: string; exports: Record<string, string> } = JSON.parse(
    readFileSync(join(root, "package.json"), "utf8"),
  );
  const app = await Application.bootstrap(options, []);
  const warnings: string[] = [];
  app.logger.warn = app.logger.error = app.logger.validationWarning = (text) => void warnings.push(text);
  app.logger.info = () => undefined;

  const entries = Object.entries(manifest.exports)
    .filter(([, file]) => file.endsWith(".js"))
    .map(([name, file]) => ({
      name: manifest.name + name.slice(1),
      file: join(root, file.replace(/js$/, "d.ts")),
    }));
  for (const { file } of entries)
    if (!existsSync(file)) warnings.push(`${file} is missing, so its exports are left out`);

  const compilerOptions = { module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2023, strict: true, types: [] };
  const program = ts.createProgram(
    entries.map(({ file }) => file),
    compilerOptions,
  );
  // A module is named as it is imported, whatever its `@module` tag says. This listener runs before the one that reads tags.
  const modules = new Map<DeclarationReflection, string>();
  app.converter.on(
    Converter.EVENT_CREATE_DECLARATION,
    (_, made) => made.kindOf(ReflectionKind.Module) && modules.set(made, made.name),
    1000,
  );
  const project = app.converter.convert(
    entries.flatMap(({ name, file }) => {
      const sourceFile = program.getSourceFile(file);
      return sourceFile ? [{ displayName: name, program, sourceFile }] : [];
    }),
  );
  for (const [module, name] of modules) module.name = name;
  app.validate(project);
  return { app, project, warnings };
}

/** Each module, each of its exports and each of their members, with the address of its documentation. */
export function apiEntries({ children: modules = [] }: ProjectReflection, router: Router): SearchEntry[] {
  const entry = (reflection: DeclarationReflection, place: string, weight: number): SearchEntry => ({
    title: reflection.name,
    place,
    url: router.getFullUrl(reflection),
    text: Comment.combineDisplayParts((reflection.comment ?? reflection.signatures?.[0]?.comment)?.summary),
    weight,
  });
  const exports = membersOf(modules, router);
  return [
    ...modules.map((module) => entry(module, "Module", 1)),
    ...exports.map((each) => entry(each, each.parent?.name ?? "", 1)),
    ...membersOf(exports, router).map((member) => entry(member, `Member of ${member.parent?.name}`, 0.5)),
  ];
}

/** The address of each export and member, by its source file and name, as in `src/host/gate/sides.ts#respond`. */
export function apiDeclarations(project: ProjectReflection, router: Router): Map<string, string> {
  const exports = membersOf(project.children ?? [], router);
  // An export comes last, and so wins over a member that has its name.
  return new Map(
    [...membersOf(exports, router), ...exports].map((each) => {
      const file = project.getSymbolIdFromReflection(each)?.packagePath.replace(/^dist\/(.*)\.d\.ts$/, "$1.ts");
      return [`${file}#${each.name}`, router.getFullUrl(each)];
    }),
  );
}

function membersOf(parents: readonly DeclarationReflection[], router: Router): DeclarationReflection[] {
  return parents.flatMap(({ children = [] }) => children).filter((child) => router.hasUrl(child));
}
