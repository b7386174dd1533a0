/**
 * Finds the inductive invariant among the guesses: assume them all, discard each one that some step may break, and
 * repeat until none is (Flanagan and Leino's Houdini). Nothing here is trusted, as prove.ts checks the result afresh.
 */
import type { Model } from "../../../models/model.ts";
import { candidatesFor } from "./candidates.ts";
import { type Instance, type InvariantPart, inductionOver, type Obligation } from "./obligations.ts";
import { progressOver } from "./progress.ts";
import type { Formula } from "./smt.ts";
import type { Derive, Solver } from "./solver.ts";
import { Vocabulary } from "./vocabulary.ts";

/** What is known of a model once its false guesses are gone. */
export interface Inference {
  /** An inductive invariant, with only the parts on which the clauses were found to rest. */
  invariant(): Promise<InvariantPart[]>;
  /** Whether every clause still follows when some rules go. Only what rested on those rules is asked again. */
  holdsWithout(rules: readonly string[]): Promise<boolean>;
}

/** The guesses that still stand. */
class Guesses {
  readonly #derive: Derive;
  /** The guesses that were discarded, and the ids of the rules that may not be used. */
  readonly #gone: Set<InvariantPart | string | undefined>;
  /** For each obligation that was met, the premises that sufficed. It stays met for as long as they all stand. */
  readonly #grounds: Map<Obligation, readonly Instance[]>;

  constructor(
    derive: Derive,
    gone: Iterable<InvariantPart | string | undefined> = [],
    grounds?: Map<Obligation, readonly Instance[]>,
  ) {
    this.#derive = derive;
    this.#gone = new Set(gone);
    this.#grounds = new Map(grounds);
  }

  /** A copy that may not use some rules. */
  without(rules: readonly string[]): Guesses {
    return new Guesses(this.#derive, [...this.#gone, ...rules], this.#grounds);
  }

  readonly #stands = ({ part, rule }: Instance): boolean => !this.#gone.has(part ?? rule);

  /** The premises from which some claims follow, or else the claims that may be false. */
  async attempt(
    { given }: Obligation,
    claims: readonly Instance[],
  ): Promise<{ readonly grounds: Instance[] } | { readonly doubted: Instance[] }> {
    const premises = new Map(given.filter(this.#stands).map((premise) => [premise.formula, premise]));
    const formulas = claims.map(({ formula }) => formula);
    const open = formulas.filter((formula) => !premises.has(formula));
    const result = open.length > 0 ? await this.#derive([...premises.keys()], open) : { used: [] };
    if ("used" in result)
      return { grounds: [...result.used, ...formulas].flatMap((formula) => premises.get(formula) ?? []) };
    const doubted = new Set<Formula>(result.doubted);
    return { doubted: claims.filter(({ formula }) => doubted.has(formula)) };
  }

  /** The claims of an obligation that stand, and that its premises leave in doubt. */
  async doubts(obligation: Obligation): Promise<Instance[]> {
    if (this.#grounds.get(obligation)?.every(this.#stands)) return [];
    const result = await this.attempt(obligation, obligation.claims?.filter(this.#stands) ?? []);
    if ("doubted" in result) return result.doubted;
    this.#grounds.set(obligation, result.grounds);
    return [];
  }

  /** Discards guesses until the rest are inductive, pausing each time that some have gone. */
  async *discard(induction: readonly Obligation[]): AsyncGenerator<void> {
    for (let before = -1; before !== this.#gone.size; ) {
      before = this.#gone.size;
      for (const obligation of induction)
        for (let doubted = await this.doubts(obligation); doubted.length > 0; doubted = await this.doubts(obligation)) {
          for (const { part } of doubted) this.#gone.add(part);
          yield;
        }
    }
  }
}

/** The parts that the clauses rest on, those that they rest on in turn, and so on. */
async function partsNeeded(guesses: Guesses, obligations: readonly Obligation[]): Promise<Set<InvariantPart>> {
  const needed = new Set<InvariantPart>();
  const followed = new Set<Instance>();
  for (let before = -1; before !== needed.size; ) {
    before = needed.size;
    for (const obligation of obligations) {
      const claims = (obligation.claims ?? []).filter(
        (each) => !followed.has(each) && (!each.part || needed.has(each.part)),
      );
      for (const claim of claims) followed.add(claim);
      const result = await guesses.attempt(obligation, claims);
      if ("grounds" in result) for (const { part } of result.grounds) if (part) needed.add(part);
    }
  }
  return needed;
}

/** Guesses the lemmas of a model, and discards those that are not inductive. */
export async function infer(model: Model, solver: Solver): Promise<Inference> {
  const vocabulary = new Vocabulary(model);
  const candidates = candidatesFor(model);
  const obligations = [...inductionOver(vocabulary, candidates), ...progressOver(vocabulary, candidates)].filter(
    ({ claims }) => claims,
  );
  const safety = obligations.filter(({ proves }) => proves);
  const induction = obligations.filter(({ proves }) => !proves);

  const formulas = obligations.flatMap(({ given, claims = [] }) => [...given, ...claims].map(({ formula }) => formula));
  const guesses = new Guesses(solver.over(vocabulary.declarationsFor([...new Set(formulas)].join(" "))));
  for await (const _ of guesses.discard(induction));

  const areSafe = async (standing: Guesses): Promise<boolean> => {
    for (const obligation of safety) if ((await standing.doubts(obligation)).length > 0) return false;
    return true;
  };
  return {
    async invariant() {
      // Backwards, since a step's lemmas rest on those of the steps before it.
      const needed = await partsNeeded(guesses, [...safety, ...induction.toReversed()]);
      return candidates.filter((candidate) => needed.has(candidate));
    },
    async holdsWithout(rules) {
      if (!(await areSafe(guesses))) return false;
      const fewer = guesses.without(rules);
      if (!(await areSafe(fewer))) return false;
      // A clause that does not follow now will not follow from less.
      for await (const _ of fewer.discard(induction)) if (!(await areSafe(fewer))) return false;
      return true;
    },
  };
}
