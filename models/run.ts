/** A run of the model: the moves made so far, and what came of each. Cases, attacks, docs and the explorer all use it. */
import { seal } from "./attacker.ts";
import { hasEvidenceFor, honestSubmission, nextStep, type TermsByStep, termsFor } from "./honest.ts";
import type { Values } from "./language/evaluate.ts";
import type { Broken } from "./machine.ts";
import { type Model, without } from "./model.ts";
import { liveFor } from "./tools.ts";
import { type Composite, isComposite } from "./values.ts";
import {
  apply,
  at,
  initialState,
  type Move,
  type Outcome,
  type StepMove,
  type World,
  type WorldState,
} from "./world.ts";

/** A step that brings the clock and the deployment that its worker finds. Workers may disagree about both. */
export interface TimedStep extends StepMove {
  readonly now: number;
  readonly deployment: number;
}

/** One move of a run, the state that it met, and what came of it. */
export interface Played extends Outcome {
  readonly move: Move;
  readonly before: WorldState;
}

/** How a worker's honest steps go. */
export interface Plan {
  readonly terms: TermsByStep;
  /** By step, the second that the worker waits for. */
  readonly timetable: Readonly<Record<string, number>>;
  /** The deployment that it starts under, as an index into the world's. */
  readonly deployment: number;
}

/** What may be chosen about a run. */
export interface RunOptions {
  /** The ids of rules that are switched off. */
  readonly without?: readonly string[];
  /** With no plan, honest steps take the world's first choices, and the clock and the deployment as they stand. */
  readonly planFor?: (worker: number) => Plan;
  /** What makes each move, if not {@link apply}. */
  readonly apply?: typeof apply;
}

/** A run never changes: each method that makes a move returns a longer one. */
export class Run {
  /** The model with every rule. */
  readonly base: Model;
  /** That model, less the rules that are switched off. */
  readonly model: Model;
  readonly world: World;
  readonly options: RunOptions;
  readonly played: readonly Played[];
  readonly state: WorldState;

  private constructor(
    { base, model, world, options }: Pick<Run, "base" | "model" | "world" | "options">,
    played: readonly Played[],
  ) {
    this.base = base;
    this.model = model;
    this.world = world;
    this.options = options;
    this.played = played;
    this.state = played.at(-1)?.next ?? initialState(world);
  }

  /**
   * The run in which nothing has happened.
   * @throws If a rule to switch off does not exist.
   */
  static start(base: Model, world: World, options: RunOptions = {}): Run {
    const model = options.without?.length ? without(base, options.without) : base;
    return new Run({ base, model, world, options }, []);
  }

  get without(): readonly string[] {
    return this.options.without ?? [];
  }

  /** The moves so far. Each step has its time, so any of them can be played again in another run. */
  get moves(): (Exclude<Move, StepMove> | TimedStep)[] {
    return this.played.map(({ move, before: { now, deployment } }) =>
      move.move === "step" ? { ...move, now, deployment } : move,
    );
  }

  /** The rules by which the last move was refused, if it was. */
  get broken(): readonly Broken[] {
    return this.played.at(-1)?.broken ?? [];
  }

  get refused(): boolean {
    return this.broken.length > 0;
  }

  /** The run after one more move, whether that is accepted or refused. */
  play(given: Move | TimedStep): Run {
    let [move, before]: [Move, WorldState] = [given, this.state];
    if (given.move === "step" && "now" in given) {
      const { worker, step, submitted, now, deployment } = given;
      [move, before] = [
        { move: "step", worker, step, submitted },
        { ...before, now, deployment },
      ];
    }
    const outcome = (this.options.apply ?? apply)(this.model, this.world, before, move);
    return new Run(this, [...this.played, { move, before, ...outcome }]);
  }

  /** The run after more moves, up to and including the first that is refused. */
  playAll(moves: readonly (Move | TimedStep)[]): Run {
    let run: Run = this;
    for (const move of moves) {
      run = run.play(move);
      if (run.refused) break;
    }
    return run;
  }

  /** The run as it stood after some number of moves. */
  first(count: number): Run {
    return new Run(this, this.played.slice(0, count));
  }

  /** The run up to and including its first refusal, or all of it. */
  untilRefused(): Run {
    const index = this.played.findIndex(({ broken }) => broken.length > 0);
    return index === -1 ? this : this.first(index + 1);
  }

  /** The rules that would have refused a move of this run, were they not switched off. */
  excused({ before, move }: Played): Broken[] {
    if (this.without.length === 0) return [];
    return apply(this.base, this.world, before, move).broken.filter(({ id }) => this.without.includes(id));
  }

  /** A worker's state in the statechart. */
  stateOf(worker: number): string {
    return at(this.state.workers, worker).state;
  }

  /** Whether another worker may take a copy of this one's lifecycle. */
  isOpen(worker: number): boolean {
    return this.model.openStates.includes(this.stateOf(worker));
  }

  retainedBy(worker: number): Values {
    return at(this.state.workers, worker).context;
  }

  /** The controlled value that a worker holds in a place, if it has made it. */
  held(worker: number, place: string): Composite | undefined {
    const value = this.retainedBy(worker)[place];
    return isComposite(value) ? value : undefined;
  }

  /** That value as it is submitted, under its own Host's seal. */
  sealed(worker: number, place: string): Composite | null {
    const value = this.held(worker, place);
    return value ? seal(at(this.world.workers, worker).call.host, value) : null;
  }

  /** Whether a worker holds all the evidence that a step takes. */
  hasEvidenceFor(worker: number, step: string): boolean {
    return hasEvidenceFor(this.model, step, { retained: this.retainedBy(worker) });
  }

  /** The step that an honest worker takes next, if any. One that finds its call under way adopts it. */
  nextStep(worker: number): string | undefined {
    const step = nextStep(this.model, this.stateOf(worker));
    return step === "propose" && at(this.state.store, worker).proposal !== null ? "adopt" : step;
  }

  /** The terms that the Host chooses for a worker's step. */
  termsFor(worker: number, step: string): Values {
    const plan = this.options.planFor?.(worker);
    return plan ? (plan.terms[step] ?? {}) : termsFor(this.model, this.world.choices, step);
  }

  /** A step as an honest party takes it. With a `lender`, it submits the evidence of that worker. */
  honest(worker: number, step: string, lender = worker): TimedStep {
    const retained = this.retainedBy(lender);
    const plan = this.options.planFor?.(worker);
    const { now, deployment } = plan ? this.#lastSeenBy(worker, plan) : this.state;
    const live = liveFor(at(this.world.workers, worker).call, at(this.world.deployments, deployment));
    const submitted = honestSubmission(this.model, step, { retained, live }, this.termsFor(worker, step));
    return { move: "step", worker, step, submitted, now: Math.max(now, plan?.timetable[step] ?? now), deployment };
  }

  /** The clock and the deployment at a worker's last accepted step, or at that of the worker that it copied. */
  #lastSeenBy(worker: number, { deployment }: Plan): Pick<WorldState, "now" | "deployment"> {
    let whose = worker;
    for (let index = this.played.length - 1; index >= 0; index--) {
      const { move, before, broken } = at(this.played, index);
      if (move.move === "fork" && move.to === whose) whose = move.from;
      if (move.move === "step" && move.worker === whose && broken.length === 0) return before;
    }
    return { now: at(this.world.times, 0), deployment };
  }

  /** The run after a step that is honest but for the fields that `changes` gives. */
  take(worker: number, step: string, changes: Values | ((run: Run) => Values) = {}): Run {
    const honest = this.honest(worker, step);
    const changed = typeof changes === "function" ? changes(this) : changes;
    return this.play({ ...honest, submitted: { ...honest.submitted, ...changed } });
  }

  /** The run after one worker takes a copy of another's lifecycle. */
  fork(from: number, to: number): Run {
    return this.play({ move: "fork", from, to });
  }

  /** Each run that follows as a worker goes on honestly: until it would take the step `stop`, or is refused, or ends. */
  *onward(worker: number, stop?: string): Generator<Run> {
    let run: Run = this;
    for (let step = run.nextStep(worker); step && step !== stop; step = run.nextStep(worker)) {
      run = run.take(worker, step);
      yield run;
      if (run.refused) return;
    }
  }

  /** The last of those runs. */
  advance(worker: number, stop?: string): Run {
    return [...this.onward(worker, stop)].at(-1) ?? this;
  }

  /** The first of those runs, or this one, of which something holds. */
  advanceUntil(worker: number, isDone: (run: Run) => boolean): Run | undefined {
    if (isDone(this)) return this;
    for (const run of this.onward(worker)) if (isDone(run)) return run;
    return undefined;
  }
}
