/** Judges an accepted event once, for every history in which it may come to be taken. */
import { isOccasion } from "../../../models/history.ts";
import { type Environment, evaluate, holds } from "../../../models/language/evaluate.ts";
import { factsIn } from "../../../models/language/terms.ts";
import type { Transition } from "../../../models/machine.ts";
import type { Model } from "../../../models/model.ts";
import type { Composite } from "../../../models/values.ts";
import { instancesOf } from "../../../models/world.ts";
import type { Interner } from "./interner.ts";

/** An event breaks this invariant whenever history has the one list of facts and lacks the other. */
export interface Hazard {
  readonly invariant: string;
  readonly has: readonly number[];
  readonly lacks: readonly number[];
  /** The same for equal hazards. */
  readonly key: string;
}

/** Prepares to list the hazards of a transition's events. A clause asks about few facts, so each answer is tried. */
export function hazardFinder(model: Model, transition: Transition, values: Interner): (after: Environment) => Hazard[] {
  const clauses = model.invariants.flatMap(({ id, clauses }) =>
    clauses
      .filter((clause) => isOccasion(clause, transition))
      .map((clause) => ({ invariant: id, clause, questions: factsIn(clause.holds) })),
  );
  return (after) => {
    const hazards: Hazard[] = [];
    for (const { invariant, clause, questions } of clauses) {
      for (const instance of instancesOf(clause, after)) {
        const asked = questions.map((fact) => values.number(evaluate(fact, instance)));
        for (let answers = 0; answers < 2 ** asked.length; answers++) {
          const has = asked.filter((_, index) => answers & (1 << index));
          const history = has.map((fact) => values.copy<Composite>(fact));
          if (holds(clause.holds, has.length > 0 ? { ...instance, history } : instance)) continue;
          const lacks = asked.filter((fact) => !has.includes(fact));
          hazards.push({ invariant, has, lacks, key: `${invariant} ${has} ${lacks}` });
        }
      }
    }
    return hazards;
  };
}
