/** Progress: whether an open call can still be completed. */
import { honestSubmission, termsFor } from "../../../models/honest.ts";
import { holds, type Values } from "../../../models/language/evaluate.ts";
import type { Model } from "../../../models/model.ts";
import { isComposite, type Value } from "../../../models/values.ts";
import {
  apply,
  at,
  environmentFor,
  initialState,
  type StepMove,
  type Violation,
  type World,
  type WorldState,
} from "../../../models/world.ts";

/** A promise of progress that is not kept. */
export interface Stall extends Violation {
  /** The furthest step at which honest attempts are refused, if there is one, and the rules that refuse it. */
  readonly obstacle: Obstacle | undefined;
}

interface Obstacle {
  readonly step: string;
  readonly rules: Set<string>;
}

/**
 * The promises of progress that a worker's call is owed, and that honest steps cannot keep. Any worker may start
 * again, so this depends only on the store, the clock and the deployment, and one that starts afresh speaks for all.
 */
export function stalls(model: Model, world: World, state: WorldState, worker: number): Stall[] {
  const alone: World = { ...world, workers: [at(world.workers, worker)] };
  const { now, deployment } = state;
  const afresh: WorldState = { ...initialState(alone), now, deployment, store: [at(state.store, worker)] };
  const environment = environmentFor(alone, afresh, blank(""));
  const owed = model.invariants.flatMap(({ id, progress }) =>
    progress && holds(progress.premise, environment) ? [{ invariant: id, clause: progress.name }] : [],
  );
  const obstacles: Obstacle[] = [];
  if (owed.length === 0 || canRun({ ...model, invariants: [], observations: [] }, alone, afresh, [], obstacles))
    return [];
  return owed.map((violation) => ({ ...violation, obstacle: obstacles.at(-1) }));
}

function blank(step: string): StepMove {
  return { move: "step", worker: 0, step, submitted: {} };
}

/** Tries every order of honest steps and waits. `obstacles` gathers, by distance, the first step that is refused. */
function canRun(model: Model, world: World, state: WorldState, passed: string[], obstacles: Obstacle[]): boolean {
  const here = at(state.workers, 0).state;
  const path = [...passed, here];
  const steps = Object.keys(model.chart[here]?.on ?? {});
  for (const step of steps) {
    const environment = environmentFor(world, state, blank(step));
    const submitted = honestSubmission(model, step, environment, termsNow(model, world, state, step));
    const { next, effect, broken } = apply(model, world, state, { ...blank(step), submitted });
    if (effect !== null) return true;
    // A worker that fills a seat is done, and one that starts afresh takes the next yes.
    if (at(next.store, 0).seat !== at(state.store, 0).seat)
      return canRun(model, world, { ...next, workers: initialState(world).workers }, [], obstacles);
    for (const { id } of broken) {
      const obstacle = obstacles[passed.length] ?? { step, rules: new Set<string>() };
      if (obstacle.step === step) obstacle.rules.add(id);
      obstacles[passed.length] = obstacle;
    }
    if (!path.includes(at(next.workers, 0).state) && canRun(model, world, next, path, obstacles)) return true;
  }
  const canWait = steps.length > 0 && state.now < latest(at(state.store, 0).challenge);
  return canWait && canRun(model, world, { ...state, now: state.now + 1 }, passed, obstacles);
}

/** The largest number in a value. No wait beyond the last time that a Challenge mentions can help. */
function latest(value: Value | undefined): number {
  if (isComposite(value)) return Math.max(...Object.values(value).map(latest));
  return typeof value === "number" ? value : 0;
}

/** The Host's terms for a step, with their times counted from the present. */
function termsNow(model: Model, world: World, state: WorldState, step: string): Values {
  const terms = Object.entries(termsFor(model, world.choices, step)).map(([name, value]) => {
    const isTime = model.steps[step]?.fields[name]?.sort === "time" && typeof value === "number";
    return [name, isTime ? value + state.now - at(world.times, 0) : value];
  });
  return Object.fromEntries(terms);
}
