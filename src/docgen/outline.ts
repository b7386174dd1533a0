/** The model, arranged by step, as its readers meet it. */
import type { Rule } from "../../models/language/rules.ts";
import type { Step } from "../../models/language/steps.ts";
import { type Branch, branchesOf } from "../../models/machine.ts";
import type { Model } from "../../models/model.ts";

/** A step, with all that the machine says about it. */
export interface StepOutline extends Step {
  readonly name: string;
  /** Such as `6. respond`. */
  readonly title: string;
  readonly branches: readonly Branch[];
  readonly rules: readonly Rule[];
}

/** Every step of a model, in order. */
export function outline(model: Model): StepOutline[] {
  return Object.entries(model.steps).map(([name, step]) => {
    const transitions = model.transitions.filter(({ event }) => event === name);
    const ids = new Set(transitions.flatMap(({ rules }) => rules.map(({ id }) => id)));
    return {
      ...step,
      name,
      title: step.number === undefined ? name : `${step.number}. ${name}`,
      branches: branchesOf(transitions),
      rules: model.rules.filter(({ id }) => ids.has(id)),
    };
  });
}

/** Whether a branch leaves every open state, and no other. */
export function leavesEveryOpenState(model: Model, { from }: Branch): boolean {
  return from.join() === model.openStates.join();
}
