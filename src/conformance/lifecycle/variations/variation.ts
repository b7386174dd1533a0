/** A variation is an honest step with one thing changed. The other files of this folder each change one kind of thing. */
import { conditionsOf } from "../../../../models/attacker.ts";
import { pathsIn, type Root } from "../../../../models/language/terms.ts";
import type { Transition } from "../../../../models/machine.ts";
import type { Run, TimedStep } from "../../../../models/run.ts";
import type { Value } from "../../../../models/values.ts";
import { transitionsFor } from "../../../../models/world.ts";

/** A step that is yet to be tried, and the run at whose end it will be. */
export interface PlannedStep {
  readonly run: Run;
  readonly move: TimedStep;
}

/** An attempt that differs from another in one way. */
export interface Variation extends PlannedStep {
  /** Names the difference in a case's id. */
  readonly label: string;
  /** Names it in a sentence, after the step: "`respond` ...". */
  readonly words: string;
  /** The rule whose limit it tries. It is of interest only if it breaks no other. */
  readonly limitOf?: string;
  /** The kind of attack, where that is not simply the broken rule's. */
  readonly attack?: string;
}

/** The run once the attempt is made. */
export function tried({ run, move }: PlannedStep): Run {
  return run.play(move);
}

/** The step with one field changed. */
export function withField(move: TimedStep, field: string, value: Value): TimedStep {
  return { ...move, submitted: { ...move.submitted, [field]: value } };
}

/** The transitions among which the model chooses for an attempt. */
export function transitionsOf({ run, move }: PlannedStep): Transition[] {
  return transitionsFor(run.model, run.stateOf(move.worker), move.step);
}

const rootsRead = new WeakMap<Transition, Set<Root>>();

/** Whether anything about an attempt's fate is read from this root. */
export function reads(attempt: PlannedStep, root: Root): boolean {
  return transitionsOf(attempt).some((transition) => {
    const roots =
      rootsRead.get(transition) ??
      new Set(
        conditionsOf(transition)
          .flatMap(pathsIn)
          .map((path) => path.root),
      );
    rootsRead.set(transition, roots);
    return roots.has(root);
  });
}
