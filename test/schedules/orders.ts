/**
 * Which step is taken next. Two steps commute if neither writes what the other touches, and schedules that differ only
 * in the order of such steps tell every request the same. Sleep sets (Godefroid) run one schedule of each such class.
 */
import type { Choices } from "./choices.ts";

/** What a step turned out to touch: a stored call or grant by its id, a worker's cache, or `everything`. */
export interface Footprint {
  readonly touches: string;
  readonly writes: boolean;
}

export const everything = "*";

function commute(one: Footprint, other: Footprint): boolean {
  const areApart = one.touches !== other.touches && one.touches !== everything && other.touches !== everything;
  return areApart || !(one.writes || other.writes);
}

export class Order<Step extends { readonly attempt: unknown }> {
  readonly #choices: Choices;
  readonly #isReduced: boolean;
  /** Steps that an earlier schedule took sooner, with nothing since that they fail to commute with. */
  readonly #asleep = new Map<Step, Footprint>();
  #last: { readonly step: Step; readonly taken: number; readonly footprints: Footprint[] };

  constructor(choices: Choices, isReduced: boolean) {
    this.#choices = choices;
    this.#isReduced = isReduced;
  }

  /** There is none if every way on is like a schedule that has been run. */
  next(steps: readonly Step[]): Step | undefined {
    const awake = steps.filter((step) => !this.#asleep.has(step));
    if (awake.length === 0) return undefined;
    const { taken, notes } = this.#choices.branch<Footprint>(awake.length);
    if (this.#isReduced) for (let place = 0; place < taken; place++) this.#asleep.set(awake[place], notes[place]);
    this.#last = { step: awake[taken], taken, footprints: notes };
    return awake[taken];
  }

  /** Says what the last step did. It is noted as the most that it does under any fault. */
  took(footprint: Footprint): void {
    const { step, taken, footprints } = this.#last;
    const { touches, writes } = footprints[taken] ?? footprint;
    footprints[taken] = {
      touches: touches === footprint.touches ? touches : everything,
      writes: writes || footprint.writes,
    };
    for (const [other, its] of this.#asleep) {
      if (other.attempt === step.attempt || !commute(its, footprint)) this.#asleep.delete(other);
    }
  }
}
