/** Finds, from the start of a run, an honest way into every state and over every transition. */
import type { Transition } from "../../../models/machine.ts";
import type { Run } from "../../../models/run.ts";
import { target } from "./variants.ts";
import { otherDeployments, otherFields } from "./variations/fields.ts";
import { aroundLimits } from "./variations/limits.ts";
import { type PlannedStep, transitionsOf, tried } from "./variations/variation.ts";

/** A state, and a step that it takes. */
export interface ReachableStep {
  readonly from: string;
  /** The step with nothing done to bring it about. The model refuses some, such as `expire` before its time. */
  readonly honest: PlannedStep;
  /** By the state that it leads to, the first attempt at the step that is accepted. */
  readonly accepted: ReadonlyMap<string, PlannedStep>;
}

/** What one worker can do on its own. */
export interface Reachable {
  /** By state, a run that ends in it. */
  readonly states: ReadonlyMap<string, Run>;
  readonly steps: readonly ReachableStep[];
  /** By the state that it ends in, a run whose last step claims a slot of the store. */
  readonly claims: ReadonlyMap<string, Run>;
}

/** Walks the honest run, and from each of its states every other step. */
export function reachableFrom(start: Run): Reachable {
  const states = new Map([start, ...start.onward(target)].map((run) => [run.stateOf(target), run]));
  const steps: ReachableStep[] = [];
  const claims = new Map<string, Run>();

  for (const [from, run] of states) {
    for (const step of Object.keys(run.model.chart[from]?.on ?? {})) {
      const honest = { run, move: run.honest(target, step) };
      const transitions = transitionsOf(honest);
      const accepted = new Map<string, PlannedStep>();
      for (const attempt of [honest, ...otherDeployments(honest), ...otherFields(honest), ...aroundLimits(honest)]) {
        const after = tried(attempt);
        const to = after.stateOf(target);
        if (after.refused || accepted.has(to)) continue;
        accepted.set(to, { run, move: attempt.move });
        // An open state off the honest run belongs to the other path, which has a variant of its own.
        if (!states.has(to) && !after.isOpen(target)) states.set(to, after);
        if (claimsASlot(transitions, to) && !claims.has(to)) claims.set(to, after);
        if (accepted.size === transitions.length) break;
      }
      steps.push({ from, honest, accepted });
    }
  }
  return { states, steps, claims };
}

/** Whether the transition into a state claims a slot. Of those that no rule guards, such as the outcomes, one stands for all. */
function claimsASlot(transitions: readonly Transition[], to: string): boolean {
  return transitions.some(
    ({ claim, rules, ...transition }, index) =>
      transition.to === to && Object.keys(claim).length > 0 && (index === 0 || rules.length > 0),
  );
}
