// A world whose workers are stepped by XState's own `transition`. No guard or assignment is evaluated here.
import { transition } from "xstate";
import { isOccasion } from "../../../models/history.ts";
import { evaluate } from "../../../models/language/evaluate.ts";
import { leafOf, stateValueOf } from "../../../models/machine.ts";
import type { Model } from "../../../models/model.ts";
import { equal } from "../../../models/values.ts";
import { apply, claimed, eventOf, type Move, type World, type WorldState } from "../../../models/world.ts";

/** The state after a move, or nothing if the machine refuses it. */
export function moveByXState(model: Model, world: World, state: WorldState, move: Move): WorldState | undefined {
  if (move.move !== "step") return apply(model, world, state, move).next;
  const { state: leaf, context } = state.workers[move.worker];
  const value = stateValueOf(model.chart, leaf);
  const event = eventOf(world, state, move);
  const [snapshot, actions] = transition(model.machine, model.machine.resolveState({ value, context }), event);
  const emitted = actions.filter(({ type }) => type === "xstate.emit").map(({ params }) => params.event);
  if (emitted.some(({ type }) => type === "refused")) return undefined;

  const stored = claimed(event.stored, emitted.find(({ type }) => type === "claimed")?.claims ?? {});
  const effect = emitted.find(({ type }) => type === "ran")?.run ?? null;
  const facts = model.observations
    .filter((observation) => isOccasion(observation, { event: move.step, to: leafOf(snapshot.value) }))
    .map(({ fact }) => evaluate(fact, { ...event, retained: context, made: snapshot.context, effect }));
  return {
    ...state,
    workers: state.workers.with(move.worker, { state: leafOf(snapshot.value), context: snapshot.context }),
    store: state.store.map((other, index) => (equal(world.workers[index].call, context.call) ? stored : other)),
    history: [...state.history, ...facts.filter((fact) => !state.history.some((earlier) => equal(earlier, fact)))],
  };
}
