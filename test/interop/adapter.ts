/** `node adapter.ts NAME` serves one entrant on standard input and output, for `countersign conform`. */
import { serveAdapter } from "../../src/adapter/kit/index.ts";
import { entrants, frameworks } from "./entrants.ts";

const entrant = entrants.find(({ name }) => name === process.argv[2]);
if (!entrant) throw new Error(`expected one of ${entrants.map(({ name }) => name).join(", ")}`);

const isOurs = entrant.kind === "countersign";
const recipe = await entrant.load();
await serveAdapter({
  ...recipe,
  // Thousands of calls would take a framework minutes.
  features: { ...recipe.features, bulk: false },
  implementation: `${isOurs ? "Countersign behind " : ""}${frameworks[entrant.framework].packages}`,
  recipe: entrant.recipe,
  profiles: isOurs ? ["gate", "durable"] : ["gate"],
});
