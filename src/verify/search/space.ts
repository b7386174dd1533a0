/**
 * A world's states as integers.
 *
 * A state is a setting (the clock and the deployment) and one cell for each call. A cell is the call's slots in the
 * store, the history that its workers wrote, and those workers' snapshots. Each part is numbered as it is met.
 */
import { canFork, worldMoves } from "../../../models/attacker.ts";
import type { Values } from "../../../models/language/evaluate.ts";
import type { Model } from "../../../models/model.ts";
import { liveFor } from "../../../models/tools.ts";
import type { Composite } from "../../../models/values.ts";
import { apply, at, callsIn, initialState, type World, type WorldState } from "../../../models/world.ts";
import type { Hazard } from "./hazards.ts";
import { Interner } from "./interner.ts";
import { Packing } from "./packing.ts";
import { type Stall, stalls } from "./progress.ts";
import { Sets } from "./sets.ts";
import { type Snapshot, SnapshotTable } from "./snapshots.ts";
import { type Edge, edgeFinder, type StepInputs } from "./steps.ts";
import { Memo, Tuples, word } from "./tuples.ts";

/** What is told of a state as it is expanded. */
export interface Visitor {
  /** Some accepted moves lead to a state. */
  reach(next: number, moves: number): void;
  /** One of the state's moves breaks an invariant, or the state itself lacks the progress that one promises. */
  violate(invariant: string, by: "move" | "state"): void;
}

interface ClockAndDeployment {
  readonly now: number;
  readonly deployment: number;
  readonly following: readonly number[];
}

/** One call, and its share of the state in hand. */
interface CallCells {
  /** Where its cell stands among a state's parts. */
  readonly part: number;
  /** Its workers, as indexes into the world's. */
  readonly workers: readonly number[];
  readonly cells: Tuples;
  cell: number;
  readonly snapshots: Snapshot[];
}

const settingPart = 0;
// The parts of a cell.
const storedPart = 0;
const historyPart = 1;
const firstWorkerPart = 2;

/** The states of one world under one model, and the edges between them. */
export class Space {
  /** The state in which nothing has happened. */
  readonly initial: number;
  readonly #model: Model;
  readonly #world: World;
  readonly #values = new Interner();
  readonly #histories = new Sets();
  readonly #snapshots: SnapshotTable;
  readonly #settings: readonly ClockAndDeployment[];
  readonly #calls: readonly CallCells[];
  readonly #packing: Packing;
  readonly #findEdges: (inputs: StepInputs) => Edge[];
  readonly #edges = new Memo<Edge[]>(4);
  readonly #stalls = new Memo<Stall[]>(3);

  constructor(model: Model, world: World) {
    this.#model = model;
    this.#world = world;
    this.#snapshots = new SnapshotTable(model, world, this.#values);
    this.#findEdges = edgeFinder(model, world, this.#values, this.#snapshots);
    this.#settings = settingsOf(model, world);

    const start = initialState(world);
    this.#calls = callsIn(world).map(({ call, workers }, index) => {
      const idle = workers.map((worker) => at(start.workers, worker));
      const snapshots = idle.map(({ state, context }) => this.#snapshots.number(state, context, call.host));
      const cells = new Tuples(firstWorkerPart + workers.length);
      cells.key.set([this.#values.number(at(start.store, at(workers, 0))), Sets.empty, ...snapshots]);
      return { part: 1 + index, workers, cells, cell: cells.number(), snapshots: [] };
    });
    this.#packing = new Packing([0, ...this.#calls.map(({ cell }) => cell)]);
    this.initial = this.#packing.packWith(settingPart, 0);
  }

  /** Tells a visitor of everything that can happen in a state. */
  expand(state: number, visitor: Visitor): void {
    const setting = this.#takeInHand(state);
    for (const call of this.#calls) {
      for (const { invariant } of this.#stallsOf(state, call, setting)) visitor.violate(invariant, "state");
      let position = firstWorkerPart;
      for (const snapshot of call.snapshots) {
        for (const edge of this.#edgesOf(call, snapshot, setting)) this.#follow(edge, call, position, visitor);
        for (const source of call.snapshots) {
          if (!canFork(this.#model, this.#world, source, snapshot)) continue;
          call.cells.load(call.cell)[position] = source.number;
          visitor.reach(this.#packing.packWith(call.part, call.cells.number()), 1);
        }
        position++;
      }
    }
    for (const next of at(this.#settings, setting).following)
      visitor.reach(this.#packing.packWith(settingPart, next), 1);
  }

  /** A state, as the model writes it. */
  unpack(state: number): WorldState {
    const { now, deployment } = at(this.#settings, this.#takeInHand(state));
    const placed = this.#calls
      .flatMap((call) =>
        call.snapshots.map((snapshot, position) => ({ call, snapshot, worker: at(call.workers, position) })),
      )
      .sort((left, right) => left.worker - right.worker);
    const facts = new Set(this.#calls.flatMap((call) => [...this.#historyOf(call)]));
    return {
      now,
      deployment,
      workers: placed.map(({ snapshot: { state, context } }) => ({ state, context })),
      store: placed.map(({ call }) => this.#values.copy<Values>(call.cells.part(call.cell, storedPart))),
      history: [...facts].map((fact) => this.#values.copy<Composite>(fact)),
    };
  }

  /** Sets each call's cell and snapshots to those of a state, and returns its setting. */
  #takeInHand(state: number): number {
    this.#packing.unpack(state);
    for (const call of this.#calls) {
      call.cell = word(this.#packing.parts, call.part);
      for (let position = 0; position < call.workers.length; position++) {
        call.snapshots[position] = this.#snapshots.at(call.cells.part(call.cell, firstWorkerPart + position));
      }
    }
    return word(this.#packing.parts, settingPart);
  }

  #follow(edge: Edge, call: CallCells, position: number, visitor: Visitor): void {
    for (const hazard of edge.hazards) if (this.#isReal(hazard)) visitor.violate(hazard.invariant, "move");
    const next = call.cells.load(call.cell);
    next[storedPart] = edge.stored;
    next[position] = edge.snapshot;
    for (const fact of edge.facts) next[historyPart] = this.#histories.with(word(next, historyPart), fact);
    visitor.reach(this.#packing.packWith(call.part, call.cells.number()), edge.moves);
  }

  #edgesOf(call: CallCells, snapshot: Snapshot, setting: number): readonly Edge[] {
    const borrowed = this.#snapshots.borrowable(snapshot, this.#calls);
    const stored = call.cells.part(call.cell, storedPart);
    const { key } = this.#edges;
    key[0] = snapshot.number;
    key[1] = borrowed;
    key[2] = stored;
    key[3] = setting;
    const known = this.#edges.recall();
    if (known) return known;

    const { now, deployment } = at(this.#settings, setting);
    const live = liveFor(at(this.#world.workers, at(call.workers, 0)).call, at(this.#world.deployments, deployment));
    const inputs = { snapshot, borrowed, stored, live: this.#values.number(live), now: this.#values.number(now) };
    return this.#edges.keep(this.#findEdges(inputs));
  }

  #stallsOf(state: number, call: CallCells, setting: number): readonly Stall[] {
    const { key } = this.#stalls;
    key[0] = call.part;
    key[1] = call.cells.part(call.cell, storedPart);
    key[2] = setting;
    const known = this.#stalls.recall();
    return known ?? this.#stalls.keep(stalls(this.#model, this.#world, this.unpack(state), at(call.workers, 0)));
  }

  #isReal({ has, lacks }: Hazard): boolean {
    for (const fact of has) if (!this.#happened(fact)) return false;
    for (const fact of lacks) if (this.#happened(fact)) return false;
    return true;
  }

  #happened(fact: number): boolean {
    for (const call of this.#calls) if (this.#historyOf(call).has(fact)) return true;
    return false;
  }

  #historyOf(call: CallCells): ReadonlySet<number> {
    return this.#histories.members(call.cells.part(call.cell, historyPart));
  }
}

function settingsOf(model: Model, world: World): ClockAndDeployment[] {
  const empty = { workers: [], store: [], history: [] };
  const states = world.times.flatMap((now) =>
    world.deployments.map((_, deployment) => ({ ...empty, now, deployment })),
  );
  return states.map((state) => ({
    ...state,
    following: worldMoves(model, world, state)
      .map((move) => apply(model, world, state, move).next)
      .map((next) => states.findIndex(({ now, deployment }) => now === next.now && deployment === next.deployment)),
  }));
}
