/** Moves that an XState actor judges, where {@link apply} reads the same transitions as a table. */
import { createActor } from "xstate";
import { type Broken, type Emitted, leafOf, stateValueOf } from "./machine.ts";
import type { Model } from "./model.ts";
import { apply, at, eventOf, type Move, type Outcome, type World, type WorldState } from "./world.ts";

/** Makes one move. The worker's next state and any refusal are the actor's; the store and history are the world's. */
export function applyOnActor(model: Model, world: World, state: WorldState, move: Move): Outcome {
  const outcome = apply(model, world, state, move);
  if (move.move !== "step") return outcome;

  const { machine, chart } = model;
  const { state: leaf, context } = at(state.workers, move.worker);
  const snapshot = machine.resolveState({ value: stateValueOf(chart, leaf), context });
  const actor = createActor(machine, { snapshot, input: at(world.workers, move.worker).call });
  let broken: readonly Broken[] = [];
  actor.on("*", (emitted: Emitted) => {
    if (emitted.type === "refused") broken = emitted.broken;
  });
  actor.start().send(eventOf(world, state, move));
  const after = actor.getSnapshot();
  const workers = outcome.next.workers.with(move.worker, { state: leafOf(after.value), context: after.context });
  return { ...outcome, broken, next: { ...outcome.next, workers } };
}
