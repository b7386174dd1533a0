/** The generated files that are kept in the repository, so that a git host shows them. The site starts from the same. */
import type { Model } from "../../models/model.ts";
import type { ListedCase } from "../conformance/selection.ts";
import { overview } from "./diagrams/overview.ts";
import { sequence } from "./diagrams/sequence.ts";
import { statechart } from "./diagrams/statechart.ts";
import type { GeneratedPage } from "./markdown.ts";
import { type Purposes, purposesOf } from "./purpose.ts";
import { invariantsPage } from "./spec/invariants.ts";
import { lifecyclePage } from "./spec/lifecycle.ts";
import { refusalsPage } from "./spec/refusals.ts";
import { valuesPage } from "./spec/values.ts";
import { tourPage } from "./stories/tour.ts";

/** Every such file, as a model gives it. On the `site`, pages also link to the cases and the explorer. */
export async function generatedFiles(
  model: Model,
  purposes: Purposes = purposesOf(model),
  site?: { readonly cases: readonly ListedCase[] },
): Promise<GeneratedPage[]> {
  return [
    lifecyclePage(model, purposes),
    valuesPage(model),
    refusalsPage(model),
    invariantsPage(model, purposes, site?.cases),
    tourPage(model, site ? "site" : "repository"),
    { path: "spec/statechart.svg", text: await statechart(model) },
    { path: "spec/confirmed-path.svg", text: sequence(model, "confirm") },
    { path: "spec/direct-path.svg", text: sequence(model, "allow") },
    { path: "docs/overview.svg", text: overview(model) },
  ];
}
