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

/** Until when a worker that cannot go on waits, before it tries again. */
type Wait = (state: WorldState) => number;

const nextSecond: Wait = ({ now }) => now + 1;

/** For a world with real lifetimes, where trying every second would take too long: the next time that the store mentions. */
export const nextMentioned: Wait = ({ now, store }) =>
  Math.min(
    ...Object.values(at(store, 0))
      .flatMap(numbersIn)
      .filter((time) => time > now),
  );

/**
 * The promises of progress that a worker's call is owed, and that honest steps cannot keep. Any worker may start
 * again, so this depends only on the store, the clock and the deployment, and one that starts afresh speaks for all.
 */
export function stalls(model: Model, world: World, state: WorldState, worker: number, wait = nextSecond): Stall[] {
  const alone: World = { ...world, workers: [at(world.workers, worker)] };
  const { now, deployment } = state;
  const afresh: WorldState = { ...initialState(alone), now, deployment, store: [at(state.store, worker)] };
  const environment = environmentFor(alone, afresh, blank(""));
  const owed = model.invariants.flatMap(({ id, progress }) =>
    progress && holds(progress.premise, environment) ? [{ invariant: id, clause: progress.name }] : [],
  );
  const obstacles: Obstacle[] = [];
  if (owed.length === 0 || canRun({ ...model, invariants: [], observations: [] }, alone, afresh, [], obstacles, wait))
    return [];
  return owed.map((violation) => ({ ...violation, obstacle: obstacles.at(-1) }));
}

function blank(step: string): StepMove {
  return { move: "step", worker: 0, step, submitted: {} };
}

/** Tries every order of honest steps and waits. `obstacles` gathers, by distance, the first step that is refused. */
function canRun(
  model: Model,
  world: World,
  state: WorldState,
  passed: string[],
  obstacles: Obstacle[],
  wait: Wait,
): boolean {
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
      return canRun(model, world, { ...next, workers: initialState(world).workers }, [], obstacles, wait);
    for (const { id } of broken) {
      const obstacle = obstacles[passed.length] ?? { step, rules: new Set<string>() };
      if (obstacle.step === step) obstacle.rules.add(id);
      obstacles[passed.length] = obstacle;
    }
    if (!path.includes(at(next.workers, 0).state) && canRun(model, world, next, path, obstacles, wait)) return true;
  }
  // No wait beyond the last time that a Challenge mentions can help.
  const canWait = steps.length > 0 && state.now < Math.max(0, ...numbersIn(at(state.store, 0).challenge));
  return canWait && canRun(model, world, { ...state, now: wait(state) }, passed, obstacles, wait);
}

function numbersIn(value: Value | undefined): number[] {
  if (isComposite(value)) return Object.values(value).flatMap(numbersIn);
  return typeof value === "number" ? [value] : [];
}

/** The Host's terms for a step, with their times counted from the present. */
function termsNow(model: Model, world: World, state: WorldState, step: string): Values {
  const terms = Object.entries(termsFor(model, world.choices, step)).map(([name, value]) => {
    const isTime = model.steps[step]?.fields[name]?.sort === "time" && typeof value === "number";
    return [name, isTime ? value + state.now - at(world.times, 0) : value];
  });
  return Object.fromEntries(terms);
}
