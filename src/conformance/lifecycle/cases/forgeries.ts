/** Values nest, and an outer binding does not show an edit within. So each value is edited at every place in which it occurs. */
import { seal } from "../../../../models/attacker.ts";
import type { TimedStep } from "../../../../models/run.ts";
import { type Composite, controlled, equal, isComposite, nobody } from "../../../../models/values.ts";
import { edited, fieldOf } from "../../../verify/trace/edit.ts";
import type { Case } from "../../case.ts";
import { groupBy } from "../../group-by.ts";
import { conversationsOf, familyCase, sweep } from "../sweep.ts";
import { startOf, stranger, target, usual } from "../variants.ts";
import { evidenceFields } from "../variations/evidence.ts";
import { type PlannedStep, withField } from "../variations/variation.ts";

/** The path to every plain field of every controlled value within a value. */
function pathsWithin(value: Composite): string[] {
  const within = (inner: Composite): string[] =>
    Object.entries(inner).flatMap(([name, held]) => {
      if (isComposite(held) && held.kind in controlled) return within(held).map((path) => `${name}.${path}`);
      return name === "kind" ? [] : [name];
    });
  return within(value).filter((path) => path.includes("."));
}

/** Each piece of evidence of a step, with one field of one value within it taken from the stranger's. */
function editedWithin({ run, move }: PlannedStep): TimedStep[] {
  return evidenceFields(move.step).flatMap(({ field, place, sealed }) => {
    const [own, donor] = [run.held(target, place), run.held(stranger, place)];
    if (!sealed || !own || !donor) return [];
    const paths = pathsWithin(own).filter((path) => !equal(fieldOf(own, path), fieldOf(donor, path)));
    // One field for each place, and a different one from place to place.
    const byPlace = groupBy(paths, (path) => path.slice(0, path.lastIndexOf(".")));
    return [...byPlace.values()].map((choices, index) => {
      const path = choices[index % choices.length] ?? "";
      return withField(move, field, seal(nobody, own, edited(own, { field: path, to: fieldOf(donor, path) })));
    });
  });
}

/** The case for forgeries at depth. */
export function forgeryCase(): Case {
  return familyCase(
    "forgery",
    "every-depth/edited-within",
    "Evidence must be refused if any value within it was edited, wherever that value occurs.",
    conversationsOf(() => [sweep(startOf(usual).advance(stranger, "execute"), editedWithin).refusals]),
  );
}
