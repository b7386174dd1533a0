/** What the search found each rule to be for, checked again on the model that is being documented. */

import type { Model } from "../../models/model.ts";
import type { Run } from "../../models/run.ts";
import type { Violation } from "../../models/world.ts";
import type { RemovalAttack } from "../verify/purposes/classify.ts";
import { attacksOn, type Purpose, purposes, runOf } from "../verify/purposes/purposes.ts";

/** An attack that the removal of a rule allows. */
export interface Removal extends Violation {
  /** The attack, played without that rule. */
  readonly run: Run;
}

/** By id, the purpose of each rule that has one, with the attacks that show it. */
export type Purposes = ReadonlyMap<string, Purpose & { readonly removals: readonly Removal[] }>;

/** The recorded purposes. In a changed model, a new rule has none, nor has one whose attacks no longer work. */
export function purposesOf(model: Model): Purposes {
  return new Map(
    model.rules.flatMap(({ id }) => {
      const recorded = purposes[id];
      const removals = removalsOf(model, id);
      const stands = recorded && (recorded.class === "early" || removals.length > 0);
      return stands ? [[id, { ...recorded, removals }] as const] : [];
    }),
  );
}

/** The recorded attacks on a rule that work on this model. */
export function removalsOf(model: Model, id: string): Removal[] {
  return attacksOn(id).flatMap((attack) => played(model, attack));
}

function played(model: Model, attack: RemovalAttack): Removal[] {
  try {
    const run = runOf(model, attack);
    const { invariant, clause } = attack;
    const stalls = model.invariants.some(({ id, progress }) => id === invariant && progress?.name === clause);
    const breaks = run.played.some(({ violations }) => violations.some((each) => each.invariant === invariant));
    return (stalls || breaks) && run.played.every(({ broken }) => broken.length === 0)
      ? [{ invariant, clause, run }]
      : [];
  } catch {
    // The attack names a rule or a piece of evidence that this model does not have.
    return [];
  }
}
