/** Finds out what each rule is for, by taking it away and searching. */

import { type Model, without } from "../../../models/model.ts";
import { Run } from "../../../models/run.ts";
import { profileOf, type World } from "../../../models/world.ts";
import { findAttack, search } from "../search/search.ts";
import { type SerializedMove, serialize } from "../trace/serialize.ts";

/** The shortest way to break one invariant once a rule is gone. */
export interface RemovalAttack {
  /** The id of that one rule. */
  readonly without: readonly [string];
  /** The invariant's id. */
  readonly invariant: string;
  readonly clause: string;
  /** The world's name. */
  readonly world: string;
  readonly script: readonly SerializedMove[];
}

/** What the search can say about a model's rules. */
export interface Classification {
  /** The rules that no move can break alone, in any reachable state. */
  readonly shadowed: readonly string[];
  /** In the order of the rules, and for the same rule, shortest first. */
  readonly attacks: readonly RemovalAttack[];
}

/** Once a rule is known to be necessary, the search for its other attacks goes no further than this in any world. */
const statesForFurtherAttacks = 50_000;

/** Classes every rule of a model, within some worlds. */
export function classify(model: Model, worlds: readonly World[], onRule?: (id: string) => void): Classification {
  const ids = model.rules.map(({ id }) => id);
  const attacks = ids.flatMap((id) => {
    onRule?.(id);
    return attacksWithout(model, worlds, id);
  });
  const others = ids.filter((id) => !attacks.some((attack) => attack.without.includes(id)));

  // Taking a rule away can only add moves, and the first that it adds breaks that rule alone.
  const moves = (changed: Model): number => worlds.reduce((sum, world) => sum + search(changed, world).transitions, 0);
  const intact = moves(model);
  return { shadowed: others.filter((id) => moves(without(model, [id])) === intact), attacks };
}

/**
 * For each invariant that can be broken without a rule, the shortest attack found. One that needs no group or
 * no signature is preferred, since more implementations can be tested against it.
 */
function attacksWithout(model: Model, worlds: readonly World[], id: string): RemovalAttack[] {
  const needs = (world: World): number => ["lifecycle", "quorum", "signed"].indexOf(profileOf(world));
  const weakened = without(model, [id]);
  const further = worlds.map((world) => ({
    world,
    ...search(weakened, world, { each: true, maxStates: statesForFurtherAttacks }),
  }));
  const unfinished = further.filter(({ complete }) => !complete).map(({ world }) => world);
  const results = further.some(({ violations }) => violations.length > 0) ? further : findAttack(weakened, unfinished);
  return results
    .flatMap(({ world, violations }) => violations.map((violation) => ({ world, ...violation })))
    .sort((left, right) => needs(left.world) - needs(right.world) || left.trace.length - right.trace.length)
    .filter(({ invariant }, index, all) => all.findIndex((other) => other.invariant === invariant) === index)
    .sort((left, right) => left.trace.length - right.trace.length)
    .map(({ world, invariant, clause, trace }) => {
      return {
        without: [id],
        invariant,
        clause,
        world: world.name,
        script: serialize(Run.start(weakened, world).playAll(trace)),
      };
    });
}
