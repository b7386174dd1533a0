/** A step with one plain field changed, or under another deployment. */
import { equal, isComposite } from "../../../../models/values.ts";
import { deploys } from "../variants.ts";
import { alternatives } from "./alternatives.ts";
import { type PlannedStep, reads, transitionsOf, type Variation, withField } from "./variation.ts";

/** Each plain field with each other value that it might hold, and each number off by one. */
export function otherFields({ run, move }: PlannedStep): Variation[] {
  return Object.entries(run.model.steps[move.step]?.fields ?? {}).flatMap(([field, { sort }]) => {
    const was = move.submitted[field];
    const isNumber = (sort === "time" || sort === "integer") && typeof was === "number";
    return Object.entries(isNumber ? { "plus-one": was + 1, "minus-one": was - 1 } : (alternatives[field] ?? {}))
      .filter(([, value]) => !equal(value, was))
      .map(([name, value]) => ({
        run,
        move: withField(move, field, value),
        label: `${field}-${name}`,
        words: `with ${field} ${isNumber || isComposite(value) ? `changed (${name.replaceAll("-", " ")})` : JSON.stringify(value)}`,
      }));
  });
}

/** The step after each deploy, if it reads the registry or policy, or runs a tool. */
export function otherDeployments(attempt: PlannedStep): Variation[] {
  const { run, move } = attempt;
  if (!reads(attempt, "live") && !transitionsOf(attempt).some(({ effect }) => effect)) return [];
  return Object.entries(deploys).map(([name, deployment]) => ({
    run,
    move: { ...move, deployment: run.world.deployments.indexOf(deployment) },
    label: `deploy-${name}`,
    words: `after a deploy (${name.replaceAll("-", " ")})`,
  }));
}
