/** Where the reader stands: a run of the model, a place in it, and the worker in view. */
import type { Model } from "../../../models/model.ts";
import type { Run } from "../../../models/run.ts";
import { at, callsIn, type Move } from "../../../models/world.ts";
import { linkTo } from "../../verify/trace/link.ts";
import { exampleRun, linkedRun } from "../stories/world.ts";

/** Who takes the next honest step. Once a worker has stored an Endorsement, an idle one of the same call takes over. */
function workerAfter(run: Run, worker: number): number {
  if (run.stateOf(worker) !== "endorsed") return worker;
  const fellows = callsIn(run.world).find(({ workers }) => workers.includes(worker))?.workers;
  return fellows?.find((other) => run.stateOf(other) === "idle") ?? worker;
}

function toTheEnd(run: Run, worker: number): Run {
  const next = run.advance(worker);
  const successor = workerAfter(next, worker);
  return successor === worker ? next : toTheEnd(next, successor);
}

/** The worker that a move changes, if it changes one. */
function workerOf(move: Move | undefined): number | undefined {
  if (move?.move === "fork") return move.to;
  return move?.move === "step" ? move.worker : undefined;
}

function lastWorkerIn({ played }: Run): number {
  return played.map(({ move }) => workerOf(move)).findLast((worker) => worker !== undefined) ?? 0;
}

function isSameMove(one: Move, other: Move | undefined): boolean {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}

function indexBelow(limit: number, text = ""): number | undefined {
  return /^\d+$/.test(text) && Number(text) < limit ? Number(text) : undefined;
}

/** Every change ends by calling `changed`. */
export class ExplorerSession {
  /** The whole run. The moves after {@link past} lie ahead, to be stepped through. */
  run: Run;
  /** As much of the run as has been made. */
  past: Run;
  worker = 0;
  /** What the page has to say about how this position came about. */
  notice = "";
  /** The fragment of the last position whose moves were given up for others, so that the reader can return to it. */
  left: string | undefined;
  readonly #changed: () => void;

  constructor(model: Model, changed: () => void) {
    this.run = exampleRun(model);
    this.past = this.run;
    this.#changed = changed;
  }

  /** How many of the run's moves have been made. */
  get cursor(): number {
    return this.past.played.length;
  }

  /** The move that comes next: the run's own, or else the honest one. */
  get next(): Move | undefined {
    const worker = workerAfter(this.past, this.worker);
    const step = this.past.nextStep(worker);
    return this.run.played[this.cursor]?.move ?? (step ? this.past.honest(worker, step) : undefined);
  }

  /** The fragment of a link to this position: the whole run, the place in it if that is not its end, and the worker. */
  get fragment(): string {
    const place = this.cursor < this.run.played.length ? `&move=${this.cursor}` : "";
    return `${linkTo(this.run)}${place}&worker=${this.worker}`;
  }

  /**
   * Goes to the position in a fragment. One that names no worker shows whoever made the last move.
   * @throws If it holds no position. The reader then stays where they were.
   */
  restore(fragment: string, notice = ""): void {
    const [link = "", ...rest] = fragment.split("&");
    const { move, worker } = Object.fromEntries(new URLSearchParams(rest.join("&")));
    const run = linkedRun(this.run.base, link);
    const { length } = (move === "refused" ? run.untilRefused() : run).played;
    const cursor = indexBelow(length, move) ?? length;
    this.#show(run, cursor, notice, indexBelow(run.world.workers.length, worker) ?? lastWorkerIn(run.first(cursor)));
  }

  /** Says something, and changes nothing. */
  say(notice: string): void {
    this.notice = notice;
    this.#changed();
  }

  /** Leaves this run for another. */
  open(run: Run, notice = "", cursor = run.played.length): void {
    this.#show(run, cursor, notice, lastWorkerIn(run.first(cursor)));
  }

  /** Goes to the place after some number of moves, and looks at whoever made the last. */
  go(cursor: number): void {
    this.#show(this.run, cursor, this.notice);
  }

  look(worker: number): void {
    this.worker = worker;
    this.#changed();
  }

  /** Makes a move here. Whatever lay ahead is dropped. */
  make(move: Move): void {
    this.#show(this.past.play(move));
  }

  /** Takes the next move. */
  advance(): void {
    const { next } = this;
    if (this.cursor < this.run.played.length) this.go(this.cursor + 1);
    else if (next) this.make(next);
  }

  /** Goes to the end of the run or, from there, takes honest steps until one is refused or none is left. */
  finish(): void {
    if (this.cursor < this.run.played.length) this.go(this.run.played.length);
    else this.#show(toTheEnd(this.run, this.worker));
  }

  /** Plays the same moves with other rules switched off, as far as the first that now fares differently. */
  switchOff(without: readonly string[]): void {
    let run = exampleRun(this.run.base, without, this.run.world);
    for (const { move, broken } of this.run.played) {
      run = run.play(move);
      if (run.refused !== broken.length > 0) break;
    }
    this.#show(run, this.cursor, "", run.played.length < this.cursor ? undefined : this.worker);
  }

  nameOf(worker: number): string {
    return at(this.run.world.workers, worker).name;
  }

  #show(run: Run, cursor = run.played.length, notice = "", worker?: number): void {
    const isKept = this.run.played.every(({ move }, index) => isSameMove(move, run.played[index]?.move));
    if (!isKept) this.left = this.fragment;
    this.run = run;
    this.past = run.first(cursor);
    this.worker = worker ?? workerOf(this.past.played.at(-1)?.move) ?? this.worker;
    this.notice = notice;
    this.#changed();
  }
}
