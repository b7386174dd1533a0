/**
 * The packages that only `countersign docs` needs. npm would hold every application to a peer's range, even one that never
 * builds the site, so package.json gives none, and the versions are checked here.
 */
import { createRequire } from "node:module";

/** The version of each to install. */
const tools = { typedoc: "0.28", typescript: "6.0", "@viz-js/viz": "3", esbuild: "0.28" };
/** The site is written against typedoc's internals, and typedoc against those of TypeScript up to 6.0. */
const supported = { typedoc: /^0\.28\./, typescript: /^(5\.9|6\.0)\./ };

const require = createRequire(import.meta.url);

/** @throws If one is missing or has a version that does not work, with the command that installs what is needed. */
export function requireSiteTools(): void {
  const install = (wanted: [string, string][]): string =>
    `npm install --save-dev ${wanted.map(([name, version]) => `${name}@${version}`).join(" ")}`;

  for (const [name, versions] of Object.entries(supported)) {
    const version: string | undefined = isInstalled(name) ? require(`${name}/package.json`).version : undefined;
    if (version === undefined || versions.test(version)) continue;
    const elsewhere = "To keep it, install countersign-protocol in an empty folder, and there run";
    throw new Error(
      `the site cannot be built with ${name} ${version}. ${elsewhere}: ${install(Object.entries(tools))}`,
    );
  }
  const missing = Object.entries(tools).filter(([name]) => !isInstalled(name));
  if (missing.length === 0) return;
  throw new Error(`building the site needs ${missing.map(([name]) => name).join(", ")}. Run: ${install(missing)}`);
}

function isInstalled(name: string): boolean {
  try {
    return require.resolve(name) !== "";
  } catch {
    return false;
  }
}
