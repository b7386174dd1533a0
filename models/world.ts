/** The world around the machine: several workers, a clock, deployments, the store and history, and how it moves. */
import { isOccasion } from "./history.ts";
import type { Clause } from "./invariants.ts";
import { type Environment, evaluate, evaluateEach, holds, type Values } from "./language/evaluate.ts";
import { order } from "./language/rules.ts";
import { type Broken, brokenRules, initialContext, type LifecycleEvent, type Transition } from "./machine.ts";
import type { Model } from "./model.ts";
import { type Deployment, liveFor } from "./tools.ts";
import { type Composite, equal, isComposite, namesIn, type Of, slots, type Value } from "./values.ts";

/** A bounded world: who is in it, and what the attacker may choose from. */
export interface World {
  readonly name: string;
  readonly summary: string;
  /** Each worker's name and call. Workers of the same call share its slots in the store. */
  readonly workers: readonly { readonly name: string; readonly call: Of<"Call"> }[];
  /** The readings of the clock, in ascending order. */
  readonly times: readonly number[];
  /** An unsteady clock may step back, as it seems to when workers' clocks disagree. */
  readonly clock: "steady" | "unsteady";
  /** The first is live at the start, and any may follow any other. */
  readonly deployments: readonly Deployment[];
  /** Whether an idle worker may take a copy of another's open lifecycle. */
  readonly forks: boolean;
  /** Whether the attacker may edit evidence as well as swap it. */
  readonly forgeries: boolean;
  /** By step and field, the plain values on offer besides the honest one. */
  readonly choices: Readonly<Record<string, Readonly<Record<string, readonly Value[]>>>>;
}

/** One lifecycle on one worker: a snapshot of the machine. */
export interface Worker {
  readonly state: string;
  readonly context: Values;
}

/** Everything that can change. Lists follow the order of the world's workers. */
export interface WorldState {
  readonly now: number;
  /** An index into the world's deployments. */
  readonly deployment: number;
  readonly workers: readonly Worker[];
  /** What the store holds for each worker's call. */
  readonly store: readonly Values[];
  readonly history: readonly Composite[];
}

/** An event sent to one worker. */
export interface StepMove {
  readonly move: "step";
  readonly worker: number;
  readonly step: string;
  readonly submitted: Values;
}

/** Something that the attacker or the world does. */
export type Move =
  | StepMove
  | { readonly move: "tick"; readonly now: number }
  | { readonly move: "deploy"; readonly deployment: number }
  | { readonly move: "fork"; readonly from: number; readonly to: number };

/** A clause of an invariant that an accepted event broke. */
export interface Violation {
  readonly invariant: string;
  readonly clause: string;
}

/** What came of a move. A refused move has broken rules, and its `next` is the state that it started from. */
export interface Outcome {
  readonly next: WorldState;
  readonly broken: readonly Broken[];
  /** The Run that the move caused, if any. */
  readonly effect: Value;
  readonly violations: readonly Violation[];
}

/** The item at an index that the world is known to have. */
export function at<Item>(items: readonly Item[], index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`expected an index below ${items.length}, got ${index}`);
  return item;
}

/** A world's different calls, each with the indexes of its workers. */
export function callsIn({ workers }: World): { readonly call: Of<"Call">; readonly workers: readonly number[] }[] {
  return workers
    .map(({ call }) => ({ call, workers: [...workers.keys()].filter((index) => equal(at(workers, index).call, call)) }))
    .filter((shared, index) => shared.workers[0] === index);
}

/** The conformance profile that a world's policies need. Not every implementation has groups, or signatures. */
export function profileOf({ deployments }: Pick<World, "deployments">): "lifecycle" | "quorum" | "signed" {
  const settings = deployments.flatMap((deployment) => Object.values(deployment));
  if (settings.some(({ signed }) => signed)) return "signed";
  return settings.some(({ approvers }) => approvers) ? "quorum" : "lifecycle";
}

/** The state in which nothing has happened yet. */
export function initialState(world: World): WorldState {
  const empty = Object.fromEntries(Object.keys(slots).map((slot) => [slot, null]));
  return {
    now: at(world.times, 0),
    deployment: 0,
    workers: world.workers.map(({ call }) => ({ state: "idle", context: initialContext(call) })),
    store: world.workers.map(() => empty),
    history: [],
  };
}

/** The event that a step sends to its worker's machine. */
export function eventOf(world: World, state: WorldState, { worker, step, submitted }: StepMove): LifecycleEvent {
  const live = liveFor(at(world.workers, worker).call, at(world.deployments, state.deployment));
  return { type: step, submitted, now: state.now, live, stored: at(state.store, worker) };
}

/** What the rules read when they judge a step. */
export function environmentFor(world: World, state: WorldState, move: StepMove): Environment {
  const { submitted, now, live, stored } = eventOf(world, state, move);
  return { submitted, now, live, stored, retained: at(state.workers, move.worker).context };
}

/** The transitions that a state has for a step. */
export function transitionsFor(model: Model, state: string, step: string): Transition[] {
  return model.transitions.filter(({ from, event }) => from === state && event === step);
}

/** Makes one move. */
export function apply(model: Model, world: World, state: WorldState, move: Move): Outcome {
  const moved = (next: WorldState): Outcome => ({ next, broken: [], effect: null, violations: [] });
  switch (move.move) {
    case "tick":
      return moved({ ...state, now: move.now });
    case "deploy":
      return moved({ ...state, deployment: move.deployment });
    case "fork":
      return moved({ ...state, workers: state.workers.with(move.to, at(state.workers, move.from)) });
    case "step": {
      const environment = environmentFor(world, state, move);
      const transitions = transitionsFor(model, at(state.workers, move.worker).state, move.step);
      const transition = transitions.find(({ when }) => holds(when, environment));
      if (!transition) return { ...moved(state), broken: [order] };
      const broken = brokenRules(transition, environment);
      if (broken.length > 0) return { ...moved(state), broken };
      return accept(model, world, state, move.worker, transition, environment);
    }
  }
}

/** What the invariants and the observations read of an accepted event: all that the rules did, and what came of it. */
export function aftermath(
  transition: Transition,
  retained: Values,
  before: Omit<Environment, keyof Aftermath>,
): Environment & Aftermath {
  const retainsNothing = Object.keys(transition.retain).length === 0;
  const made = retainsNothing ? retained : { ...retained, ...evaluateEach(transition.retain, before) };
  return { made, effect: transition.effect ? evaluate(transition.effect, before) : null, ...before };
}

interface Aftermath {
  readonly made: Values;
  readonly effect: Value;
}

/** The environments in which a clause must hold: one, or for a clause about a set, one for each name in it. */
export function instancesOf({ forEach }: Clause, after: Environment): Environment[] {
  return forEach ? namesIn(evaluate(forEach, after)).map((each) => ({ ...after, each })) : [after];
}

function accept(
  model: Model,
  world: World,
  state: WorldState,
  worker: number,
  transition: Transition,
  before: Environment,
): Outcome {
  const after = aftermath(transition, at(state.workers, worker).context, { history: state.history, ...before });
  const { made, effect } = after;

  const violations = model.invariants.flatMap(({ id, clauses }) =>
    clauses
      .filter((clause) => isOccasion(clause, transition))
      .filter((clause) => !instancesOf(clause, after).every((instance) => holds(clause.holds, instance)))
      .map(({ name }) => ({ invariant: id, clause: name })),
  );
  const facts = model.observations
    .filter((observation) => isOccasion(observation, transition))
    .map(({ fact }) => evaluate(fact, after))
    .filter(isComposite)
    .filter((fact) => !state.history.some((earlier) => equal(earlier, fact)));

  const { call } = at(world.workers, worker);
  const found = at(state.store, worker);
  const stored = claimed(found, evaluateEach(transition.claim, before));
  const shared = (other: Values, index: number): Values =>
    equal(at(world.workers, index).call, call) ? stored : other;
  const next = {
    ...state,
    workers: state.workers.with(worker, { state: transition.to, context: made }),
    store: stored === found ? state.store : state.store.map(shared),
    history: [...state.history, ...facts],
  };
  return { next, broken: [], effect, violations };
}

/** The store's one operation: a slot keeps the first value that it is given, whatever the rules say. */
export function claimed(stored: Values, claims: Values): Values {
  let next = stored;
  for (const [slot, value] of Object.entries(claims)) {
    const isFree = slot === "seat" ? seatOf(stored.seat) < seatOf(value) : stored[slot] === null;
    if (isFree) next = { ...next, [slot]: value };
  }
  return next;
}

/** The number of an Endorsement's seat. Seats are claimed in order, so each one up to the last is taken. */
function seatOf(endorsement: Value | undefined): number {
  return isComposite(endorsement) ? namesIn(endorsement.signers).length : 0;
}
