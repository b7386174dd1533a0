/**
 * The proof that a model keeps its invariants, for any number of workers, calls and Hosts, and at any times.
 *
 * To check that it means what it says, read vocabulary.ts and encode.ts (values and conditions), system.ts (a step,
 * and what is assumed), obligations.ts (the induction), progress.ts and script.ts. How the inductive invariant is found, in
 * candidates.ts and inference.ts, need not be trusted: whatever they return is put to the solver here.
 */
import { isOccasion } from "../../../models/history.ts";
import type { Model } from "../../../models/model.ts";
import { infer } from "./inference.ts";
import { inductionOver, type Obligation } from "./obligations.ts";
import { progressOver } from "./progress.ts";
import { reachability } from "./reachability.ts";
import { expectedOf, scriptOf } from "./script.ts";
import type { Satisfiability, Solver } from "./solver.ts";
import { Vocabulary } from "./vocabulary.ts";

/** An obligation, and what the solver said of it. */
export interface DecidedObligation extends Pick<Obligation, "name" | "statement" | "proves"> {
  readonly script: string;
  readonly expected: Satisfiability;
  readonly answer: Satisfiability;
  /** The answer is the one expected, which `unknown` never is. */
  readonly holds: boolean;
}

/** An attempt at the proof. */
export interface Proof {
  /** Every obligation holds. */
  readonly holds: boolean;
  /** How many parts the inductive invariant has. */
  readonly lemmas: number;
  readonly findings: readonly DecidedObligation[];
}

/**
 * Tries to prove every clause of a model's invariants.
 * @throws If the model is ill-sorted, or has a clause that no transition is an occasion for.
 */
export async function prove(model: Model, solver: Solver): Promise<Proof> {
  for (const { id, clauses } of model.invariants) {
    const idle = clauses.find((clause) => !model.transitions.some((transition) => isOccasion(clause, transition)));
    if (idle) throw new Error(`the clause ${id}.${idle.name} is about no transition, so it would hold vacuously`);
  }
  const invariant = await (await infer(model, solver)).invariant();
  const vocabulary = new Vocabulary(model);
  const findings: DecidedObligation[] = [];
  for (const obligation of [
    ...inductionOver(vocabulary, invariant),
    ...progressOver(vocabulary, invariant),
    ...reachability(vocabulary),
  ]) {
    const { name, statement, proves } = obligation;
    const [script, expected] = [scriptOf(vocabulary, obligation), expectedOf(obligation)];
    const answer = await solver.decide(script);
    findings.push({ name, statement, proves, script, expected, answer, holds: answer === expected });
  }
  return { holds: findings.every(({ holds }) => holds), lemmas: invariant.length, findings };
}
