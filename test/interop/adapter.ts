/** `node adapter.ts NAME` serves one entrant on standard input and output, for `countersign conform`. */
import { type Recipe, serveAdapter } from "../../src/adapter/kit/index.ts";
import { entrants, frameworks } from "../../src/docgen/scorecard/entrants.ts";
import { runPython } from "./python.ts";

const entrant = entrants.find(({ name }) => name === process.argv[2]);
if (!entrant) throw new Error(`expected one of ${entrants.map(({ name }) => name).join(", ")}`);

const { framework, kind, recipe } = entrant;
const { language, packages } = frameworks[framework];
const file = `./recipes/${framework}/${kind}.${language}`;

if (language === "py") {
  process.exitCode = runPython(file, [packages, recipe], { stdio: "inherit" }).status ?? 1;
} else {
  const isOurs = kind === "countersign";
  const adapter: Recipe = (await import(file))[kind];
  await serveAdapter({
    ...adapter,
    implementation: isOurs ? `Countersign behind ${packages}` : packages,
    recipe,
    profiles: isOurs ? ["gate", "durable"] : ["gate"],
    // Thousands of calls would take a framework minutes.
    features: { ...adapter.features, bulk: false },
  });
}
