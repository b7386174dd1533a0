/** spec/values.md: each value, with its fields and what it binds. */
import { factShapes } from "../../../models/history.ts";
import type { Model } from "../../../models/model.ts";
import { places, type Shape } from "../../../models/values.ts";
import { blocks, code, type GeneratedPage, page, table } from "../markdown.ts";
import { outline, type StepOutline } from "../outline.ts";
import { sortLink, stepLink } from "./links.ts";

/** The page of values. */
export function valuesPage(model: Model): GeneratedPage {
  const steps = outline(model);
  const isControlled = (kind: string): boolean => `Sealed${kind}` in model.shapes;
  const declared = Object.entries(model.shapes).filter(([kind]) => !kind.startsWith("Sealed") && !(kind in factShapes));
  const controlled = declared.filter(([kind]) => isControlled(kind));
  const placeOf = (kind: string): string => Object.entries(places).find(([, held]) => held === kind)?.[0] ?? "";
  const chain = controlled.map(([kind, { fields }]) => [
    sortLink(model, kind),
    code(placeOf(kind)),
    makers(steps, kind),
    Object.values(fields)
      .filter(([sort]) => isControlled(sort))
      .map(([sort]) => sortLink(model, sort))
      .join(", "),
    takers(steps, kind),
  ]);
  return page(
    "spec/values.md",
    "Values",
    "A *controlled* value can be made only by a step of [the lifecycle](lifecycle.md). It carries a binding that covers every one of its fields. A field that holds an earlier controlled value is covered by way of that value's binding, so each value binds the whole chain before it. [Encoding](encoding.md) gives the bytes. This page is normative.",
    "A `time` is whole seconds since the epoch, and an `integer` a whole number. A `name` is anything that the rules only compare for equality, and `names` is a set of them.",
    "## The chain",
    table(["Value", "Retained as", "Made by", "Binds", "Submitted to"], chain),
    "## Controlled values",
    controlled.map(([kind, shape]) => shapeSection(model, kind, shape)),
    "## Plain values",
    "Anyone can write these down. They mean something only inside a controlled value, or in the Host's own store.",
    declared.filter(([kind]) => !isControlled(kind)).map(([kind, shape]) => shapeSection(model, kind, shape)),
  );
}

function shapeSection(model: Model, kind: string, { summary, fields }: Shape): string {
  const rows = Object.entries(fields).map(([name, [sort, meaning]]) => [code(name), sortLink(model, sort), meaning]);
  return blocks(`### ${kind}`, summary, table(["Field", "Sort", "Meaning"], rows));
}

function makers(steps: readonly StepOutline[], kind: string): string {
  const makes = ({ branches }: StepOutline): boolean =>
    branches.some(({ retain, claim }) =>
      Object.values({ ...claim, ...retain }).some((term) => term.op === "record" && term.kind === kind),
    );
  return steps
    .filter(makes)
    .map((step) => stepLink(step))
    .join(", ");
}

function takers(steps: readonly StepOutline[], kind: string): string {
  const takes = ({ fields }: StepOutline): boolean =>
    Object.values(fields).some(({ sort }) => sort === kind || sort === `Sealed${kind}`);
  return steps
    .filter(takes)
    .map((step) => stepLink(step))
    .join(", ");
}
