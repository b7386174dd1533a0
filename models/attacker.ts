/** Everything that the attacker can do in a state. It holds all evidence ever made, and controls time and deploys. */
import { honestValue } from "./honest.ts";
import { type Environment, holds, type Values } from "./language/evaluate.ts";
import { type Condition, pathsIn } from "./language/terms.ts";
import type { Transition } from "./machine.ts";
import type { Model } from "./model.ts";
import { type Composite, equal, isComposite, nobody, places, unsealed, type Value } from "./values.ts";
import {
  apply,
  at,
  environmentFor,
  type Move,
  type Outcome,
  type StepMove,
  transitionsFor,
  type Worker,
  type World,
  type WorldState,
} from "./world.ts";

/** A controlled value, and the Host that sealed it. */
export interface Evidence {
  readonly host: string;
  readonly value: Composite;
}

/** Evidence, and a worker that holds it. */
export interface Held extends Evidence {
  readonly worker: number;
  readonly place: string;
}

/** The evidence in one lifecycle's context. */
export function heldIn(context: Values, host: string): Omit<Held, "worker">[] {
  return Object.keys(places).flatMap((place) => {
    const value = context[place];
    return isComposite(value) ? [{ place, host, value }] : [];
  });
}

/** The pool: every controlled value made so far. Contexts are written once, so nothing ever leaves it. */
export function pool(world: World, state: WorldState): Held[] {
  return state.workers.flatMap(({ context }, worker) =>
    heldIn(context, at(world.workers, worker).call.host).map((held) => ({ worker, ...held })),
  );
}

/** A value as it is submitted. With no `value`, it is genuine. */
export function seal(sealedBy: string, binding: Composite, value: Composite = binding): Composite {
  return { kind: `Sealed${binding.kind}`, sealedBy, binding, value };
}

/** Copies of a value that keep its binding, with one field taken from a donor, or one time put off by a second. */
export function forgeries(model: Model, original: Composite, donors: readonly Composite[]): Composite[] {
  return Object.entries(model.shapes[original.kind]?.fields ?? {}).flatMap(([field, [sort]]) => {
    const was = original[field];
    const later = sort === "time" && typeof was === "number" ? [was + 1] : [];
    return [...donors.map((donor) => donor[field] ?? null), ...later]
      .filter((edit) => edit !== null && !equal(edit, was))
      .map((edit) => seal(nobody, original, { ...original, [field]: edit }));
  });
}

function distinct(values: readonly Value[]): Value[] {
  return values.filter((value, index) => values.findIndex((other) => equal(other, value)) === index);
}

/** By field, every value that the attacker can form from some evidence. An honest value, if any, comes first. */
export function offers(
  model: Model,
  world: World,
  step: string,
  environment: Environment,
  held: readonly Evidence[],
): Record<string, Value[]> {
  const offered: Record<string, Value[]> = {};
  for (const [name, field] of Object.entries(model.steps[step]?.fields ?? {})) {
    const honest = honestValue(field, environment);
    // A choice of a record may give only the fields in which it differs from the honest one.
    const choices = (world.choices[step]?.[name] ?? []).map((choice) =>
      isComposite(choice) && isComposite(honest) ? { ...honest, ...choice } : choice,
    );
    const values = [...(honest === undefined ? [] : [honest]), ...choices];
    const kind = unsealed(field.sort);
    const evidence = held.filter(({ value }) => value.kind === kind);
    const donors = evidence.map(({ value }) => value);
    if (kind === field.sort) values.push(...donors);
    else {
      values.push(...evidence.map(({ host, value }) => seal(host, value)));
      if (world.forgeries) values.push(...donors.flatMap((value) => forgeries(model, value, donors)));
    }
    offered[name] = distinct(values);
  }
  return offered;
}

/** By field, every value that the attacker can submit to a step in a state. */
export function options(
  model: Model,
  world: World,
  state: WorldState,
  worker: number,
  step: string,
): Record<string, Value[]> {
  const environment = environmentFor(world, state, { move: "step", worker, step, submitted: {} });
  return offers(model, world, step, environment, pool(world, state));
}

/** Whether one worker may take a copy of another's lifecycle. */
export function canFork(model: Model, world: World, source: Worker, target: Worker): boolean {
  if (!world.forks || target.state !== "idle") return false;
  return model.openStates.includes(source.state) && equal(source.context.call, target.context.call);
}

/** The moves that are not steps: the clock, deploys and forks. */
export function worldMoves(model: Model, world: World, state: WorldState): Move[] {
  const later = world.times.filter((time) => time > state.now);
  const times = world.clock === "steady" ? later.slice(0, 1) : world.times.filter((time) => time !== state.now);
  const deployments = [...world.deployments.keys()].filter((deployment) => deployment !== state.deployment);
  const forks = state.workers.flatMap((source, from) =>
    state.workers.flatMap((target, to): Move[] =>
      canFork(model, world, source, target) ? [{ move: "fork", from, to }] : [],
    ),
  );
  return [
    ...times.map((now): Move => ({ move: "tick", now })),
    ...deployments.map((deployment): Move => ({ move: "deploy", deployment })),
    ...forks,
  ];
}

/**
 * Prepares to list the submissions that a transition accepts, out of those on offer.
 * Each condition is tried as soon as its fields are bound, so the product of the fields is never formed.
 */
export function acceptor(
  model: Model,
  transition: Transition,
): (offered: Readonly<Record<string, readonly Value[]>>, environment: Environment) => Values[] {
  const fields = Object.keys(model.steps[transition.event]?.fields ?? {});
  const due: Condition[][] = [[], ...fields.map(() => [])];
  for (const condition of conditionsOf(transition)) {
    const read = pathsIn(condition).map(({ root, path }) => root === "submitted" && path[0]);
    at(due, 1 + fields.findLastIndex((field) => read.includes(field))).push(condition);
  }

  return (offered, environment) => {
    const submitted: Record<string, Value> = {};
    const trial = { ...environment, submitted };
    const accepted: Values[] = [];
    const bind = (bound: number): void => {
      for (const condition of at(due, bound)) if (!holds(condition, trial)) return;
      const field = fields[bound];
      if (field === undefined) accepted.push({ ...submitted });
      else {
        for (const value of offered[field] ?? []) {
          submitted[field] = value;
          bind(bound + 1);
        }
      }
    };
    bind(0);
    return accepted;
  };
}

/** All that must hold for a transition to be taken. */
export function conditionsOf({ when, rules }: Transition): Condition[] {
  return [when, ...rules.map((rule) => rule.holds)];
}

/** Every move that is accepted in a state, with what comes of it. A refused move changes nothing, so it is no edge. */
export function successors(model: Model, world: World, state: WorldState): (Outcome & { readonly move: Move })[] {
  const held = pool(world, state);
  const steps = state.workers.flatMap((each, worker) =>
    Object.keys(model.chart[each.state]?.on ?? {}).flatMap((step) => {
      const blank: StepMove = { move: "step", worker, step, submitted: {} };
      const environment = environmentFor(world, state, blank);
      const offered = offers(model, world, step, environment, held);
      return transitionsFor(model, each.state, step)
        .flatMap((transition) => acceptor(model, transition)(offered, environment))
        .map((submitted) => ({ ...blank, submitted }));
    }),
  );
  return [...steps, ...worldMoves(model, world, state)].map((move) => ({ move, ...apply(model, world, state, move) }));
}
