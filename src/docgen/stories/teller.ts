/** The few verbs in which a story is told. It names only its dishonest moves; the model supplies the rest. */

import { seal } from "../../../models/attacker.ts";
import { honestMove, nextStep } from "../../../models/honest.ts";
import type { Values } from "../../../models/language/evaluate.ts";
import { type Composite, isComposite, nobody, type Place } from "../../../models/values.ts";
import { at, type Move, type StepMove, type WorldState } from "../../../models/world.ts";
import type { Replay } from "../replay.ts";

/** The step that takes a worker honestly toward the tool's success, if there is one. */
export function honestNext({ model, world }: Replay, state: WorldState, worker: number): StepMove | undefined {
  const step = nextStep(model, at(state.workers, worker).state);
  if (step === undefined) return undefined;
  const decidedElsewhere = step === "propose" && at(state.store, worker).proposal !== null;
  return honestMove(model, world, state, worker, decidedElsewhere ? "adopt" : step);
}

/** A story in the telling. It ends at the first refusal: whatever is asked of it after that is skipped. */
export class Teller {
  readonly replay: Replay;

  constructor(replay: Replay) {
    this.replay = replay;
  }

  get #over(): boolean {
    return this.replay.frames.some(({ broken }) => broken.length > 0);
  }

  /** Makes any move. */
  move(move: Move): this {
    if (!this.#over) this.replay.make(move);
    return this;
  }

  /** Takes honest steps until the next one would be `step`, or there is none. */
  upTo(worker: number, step?: string): this {
    for (;;) {
      const next = honestNext(this.replay, this.replay.state(), worker);
      if (!next || next.step === step || this.#over) return this;
      this.move(next);
    }
  }

  /** Takes honest steps until the tool has started. */
  run(worker: number): this {
    return this.upTo(worker, "settle");
  }

  /** Takes a step that is honest but for some fields. */
  step(worker: number, step: string, fields: Values = {}): this {
    const { model, world } = this.replay;
    const honest = honestMove(model, world, this.replay.state(), worker, step);
    return this.move({ move: "step", worker, step, submitted: { ...honest?.submitted, ...fields } });
  }

  /** A value that a worker holds. */
  held(worker: number, place: Place): Composite {
    const value = at(this.replay.state().workers, worker).context[place];
    return isComposite(value) ? value : { kind: "Nothing" };
  }

  /** That value, as genuine evidence. */
  genuine(worker: number, place: Place): Composite {
    return seal(at(this.replay.world.workers, worker).call.host, this.held(worker, place));
  }

  /** That value with some fields edited, still bearing its binding. */
  edited(worker: number, place: Place, fields: Values): Composite {
    return seal(nobody, this.held(worker, place), { ...this.held(worker, place), ...fields });
  }
}
