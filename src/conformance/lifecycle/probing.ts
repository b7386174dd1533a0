/**
 * One honest run that tries other steps in every state on its way, whether the model refuses them or accepts them.
 * That takes one or two requests for each, where a run of its own would take twenty.
 */
import type { Run, TimedStep } from "../../../models/run.ts";
import { target } from "./variants.ts";
import type { PlannedStep } from "./variations/variation.ts";
import { spareWorker } from "./workers.ts";

/** Who takes the call on after a step: the same worker, a copy of it, or one that adopts what the step stored. */
export const handovers = ["none", "fork", "adopt"] as const;

/** How a run is probed. */
export interface Probing {
  /** What to try in a state, given the step by which the run is about to leave it. */
  readonly probes: (next: PlannedStep) => readonly TimedStep[];
  /** The step to take in the place of an honest one. */
  readonly instead?: (honest: PlannedStep) => TimedStep;
  readonly handover?: (typeof handovers)[number];
}

/**
 * The call from its proposal to its outcome, with each yes of a quorum on a worker of its own.
 *
 * A probe that is refused changes nothing, and one that is accepted is made on a copy of the worker. If it would claim
 * a slot, it waits until the call has ended. The claim is then the only rule that it breaks, so an implementation that
 * finds another fault in it gives the wrong code.
 */
export function probed(start: Run, { probes, instead = ({ move }) => move, handover = "none" }: Probing): Run {
  const waiting: TimedStep[] = [];
  let [run, worker] = [start, target];
  for (let step = run.nextStep(worker); step; step = run.nextStep(worker)) {
    const move = instead({ run, move: run.honest(worker, step) });
    const before = withProbes(run, probes({ run, move }), waiting);
    run = before.play(move);
    if (run.refused) break;

    const successor = spareWorker(run);
    if (successor === -1) continue;
    if (run.stateOf(worker) === "endorsed") worker = successor;
    else if (handover === "fork" && run.isOpen(worker)) [run, worker] = [run.fork(worker, successor), successor];
    else if (handover === "adopt" && run.isOpen(worker) && hasClaimed(before, run)) {
      const adopting = { ...move, worker: successor, step: "adopt", submitted: {} };
      // It loses the race for the proposal first, which must leave nothing behind.
      const losing = { ...run.honest(successor, "propose"), now: move.now + 1 };
      [run, worker] = [run.play(losing).play(adopting), successor];
    }
  }
  return waiting.reduce((ended, move) => ended.play(move), run);
}

/** Whether the step between two runs claimed a slot. */
export function hasClaimed(before: Run, after: Run): boolean {
  return after.state.store !== before.state.store;
}

/** The run after some probes of one worker. Those that must wait for the call's end are added to `waiting`. */
function withProbes(start: Run, probes: readonly TimedStep[], waiting: TimedStep[]): Run {
  let run = start;
  let waiter: number | undefined;
  for (const move of probes) {
    const after = run.play(move);
    if (after.refused) {
      run = after;
      continue;
    }
    const mustWait = hasClaimed(run, after);
    const copy = (mustWait ? waiter : undefined) ?? spareWorker(run);
    if (copy === -1 || !run.isOpen(move.worker)) continue;
    if (copy !== waiter) run = run.fork(move.worker, copy);
    if (mustWait) {
      waiter = copy;
      waiting.push({ ...move, worker: copy });
    } else run = run.play({ ...move, worker: copy });
  }
  return run;
}

/** Each step that a worker's state takes, as an honest party would take it. The first is the one that it takes next. */
export function stepsOpenTo({ run, move }: PlannedStep): PlannedStep[] {
  const others = Object.keys(run.model.chart[run.stateOf(move.worker)]?.on ?? {}).filter((step) => step !== move.step);
  return [move, ...others.map((step) => run.honest(move.worker, step))].map((each) => ({ run, move: each }));
}

/** The steps that a worker's state does not take, though the worker holds their evidence. */
export function untakenBy(run: Run, worker: number): string[] {
  const taken = run.model.chart[run.stateOf(worker)]?.on ?? {};
  return Object.keys(run.model.steps).filter((step) => !taken[step] && run.hasEvidenceFor(worker, step));
}
