/** Plays moves on the model. Each step is judged by an XState actor; the store and history come from the world. */
import { createActor } from "xstate";
import { holds } from "../../models/language/evaluate.ts";
import { type Broken, brokenRules, type Emitted, leafOf, stateValueOf } from "../../models/machine.ts";
import { type Model, without } from "../../models/model.ts";
import {
  apply,
  at,
  environmentFor,
  eventOf,
  initialState,
  type Move,
  type Outcome,
  type StepMove,
  transitionsFor,
  type World,
  type WorldState,
} from "../../models/world.ts";
import type { Position } from "../verify/position.ts";

/** One move, and what came of it. */
export interface Frame extends Outcome {
  readonly move: Move;
  readonly before: WorldState;
  /** The rules that would have refused the move, were they not switched off. */
  readonly excused: readonly Broken[];
  /** The rules that it kept. */
  readonly kept: readonly Broken[];
}

/** A run of the model that grows by a move at a time. */
export class Replay {
  readonly frames: Frame[] = [];
  readonly base: Model;
  readonly model: Model;
  readonly world: World;
  readonly without: readonly string[];

  /** `base` has every rule, and `off` names those that are switched off. */
  constructor(base: Model, world: World, off: readonly string[] = [], moves: readonly Move[] = []) {
    this.base = base;
    this.model = off.length === 0 ? base : without(base, off);
    this.world = world;
    this.without = off;
    for (const move of moves) this.make(move);
  }

  get moves(): Move[] {
    return this.frames.map(({ move }) => move);
  }

  get position(): Position {
    return { setting: this.world, without: this.without, moves: this.moves };
  }

  /** The world after the first `count` moves, or after all. */
  state(count = this.frames.length): WorldState {
    return this.frames[count - 1]?.next ?? initialState(this.world);
  }

  /** Makes one more move. */
  make(move: Move): Frame {
    const before = this.state();
    const outcome = apply(this.model, this.world, before, move);
    const judged = move.move === "step" ? this.#send(before, move, outcome.next) : { excused: [], kept: [] };
    const frame = { ...outcome, ...judged, move, before };
    this.frames.push(frame);
    return frame;
  }

  #send(before: WorldState, move: StepMove, next: WorldState): Pick<Frame, "next" | "broken" | "excused" | "kept"> {
    const { machine } = this.model;
    const { state, context } = at(before.workers, move.worker);
    const snapshot = machine.resolveState({ value: stateValueOf(this.model.chart, state), context });
    const actor = createActor(machine, { snapshot, input: at(this.world.workers, move.worker).call });
    let broken: readonly Broken[] = [];
    actor.on("*", (emitted: Emitted) => {
      if (emitted.type === "refused") broken = emitted.broken;
    });
    actor.start().send(eventOf(this.world, before, move));
    const after = actor.getSnapshot();
    const workers = next.workers.with(move.worker, { state: leafOf(after.value), context: after.context });

    const environment = environmentFor(this.world, before, move);
    const guard = transitionsFor(this.base, state, move.step).find(({ when }) => holds(when, environment));
    const failing = guard ? brokenRules(guard, environment) : [];
    const excused = failing.filter(({ id }) => this.without.includes(id));
    const kept = guard?.rules.filter((rule) => !failing.includes(rule)) ?? [];
    return { next: { ...next, workers }, broken, excused, kept };
  }
}
