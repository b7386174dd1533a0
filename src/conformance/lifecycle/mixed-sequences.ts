/**
 * Long random runs that mix every kind of attack, over one call on two workers and two calls that are nearly it.
 * Each action makes sense in any state, so any part of a sequence is a sequence too, and a failing one shrinks freely.
 */

import fc from "fast-check";
import type { Run, TimedStep } from "../../../models/run.ts";
import { at } from "../../../models/world.ts";
import { type Picker, picker } from "../picker.ts";
import { anyVariantOf } from "./unusual-variants.ts";
import { neighbours, startOf, target, twin, variants } from "./variants.ts";
import { evidenceFields, wrongEvidence } from "./variations/evidence.ts";
import { otherDeployments, otherFields } from "./variations/fields.ts";
import { aroundLimits } from "./variations/limits.ts";
import { type PlannedStep, reads, withField } from "./variations/variation.ts";

/** Takes a run a little further, on some of the four workers. */
type Continuation = (run: Run, workers: readonly number[]) => Run;

/** One way to make a step wrong. Where it picks evidence, `forge` edits that instead of swapping it. */
interface StepChange {
  readonly pickPart: Picker;
  readonly pickValue: Picker;
  readonly forge: boolean;
}

/** One of the four workers. */
const who = fc.nat(3);

function advancing(who: number, steps: number): Continuation {
  return (run, workers) => [...run.onward(at(workers, who))].slice(0, steps).at(-1) ?? run;
}

const forking: Continuation = (run) =>
  run.isOpen(target) && run.stateOf(twin) === "idle" ? run.fork(target, twin) : run;

/** Changes a field, the clock or the deployment. Each is as likely to be picked, however many values it has. */
function changed(attempt: PlannedStep, { pickPart, pickValue, forge }: StepChange): TimedStep {
  const { move } = attempt;
  // Only the `signed` profile has signatures.
  const fields = Object.keys(move.submitted).filter((field) => field !== "signature");
  const parts = [...fields, "clock", ...(reads(attempt, "live") ? ["deployment"] : [])];
  const part = pickPart(parts) ?? "clock";
  const field = evidenceFields(move.step).find((each) => each.field === part);
  if (field) {
    const wrong = pickValue(wrongEvidence(attempt, field, forge));
    return wrong ? withField(move, part, wrong) : move;
  }
  const changesThatPart = ({ submitted }: TimedStep): boolean =>
    part in submitted ? submitted[part] !== move.submitted[part] : submitted === move.submitted;
  const variations =
    part === "deployment" ? otherDeployments(attempt) : [...aroundLimits(attempt), ...otherFields(attempt)];
  return pickValue(variations.map((variation) => variation.move).filter(changesThatPart)) ?? move;
}

const change: fc.Arbitrary<StepChange> = fc.record({ pickPart: picker, pickValue: picker, forge: fc.boolean() });

/** The honest step, with the evidence of the first worker that has any. */
function honestly(
  run: Run,
  worker: number,
  step: string | undefined,
  lenders: readonly number[],
): TimedStep | undefined {
  const lender = [worker, ...lenders].find((each) => step && run.hasEvidenceFor(each, step));
  return step && lender !== undefined ? run.honest(worker, step, lender) : undefined;
}

/** Chooses a step for a worker to try. */
type Choice = (run: Run, worker: number, lenders: readonly number[]) => TimedStep | undefined;

const itsNextStep: Choice = (run, worker, lenders) => honestly(run, worker, run.nextStep(worker), lenders);

function aStepThatItsStateTakes([pickStep, pickLimit]: [Picker, Picker]): Choice {
  return (run, worker, lenders) => {
    const { chart, openStates } = run.model;
    // Every open state takes the same ways to end a call, which would otherwise crowd out the state's own steps.
    const steps = Object.keys(chart[run.stateOf(worker)]?.on ?? {}).flatMap((step) =>
      openStates.every((state) => chart[state]?.on[step]) ? [step] : [step, step, step],
    );
    const move = honestly(run, worker, pickStep(steps), lenders);
    // A step off the honest run, such as `lapse`, is seldom due by the timetable, so it is tried near its own limit.
    return move && (pickLimit(aroundLimits({ run, move }))?.move ?? move);
  };
}

function anyStep(pick: Picker): Choice {
  return (run, worker, lenders) => honestly(run, worker, pick(Object.keys(run.model.steps)), lenders);
}

const choice = fc.oneof(
  { weight: 15, arbitrary: fc.constant(itsNextStep) },
  { weight: 4, arbitrary: fc.tuple(picker, picker).map(aStepThatItsStateTakes) },
  { weight: 1, arbitrary: picker.map(anyStep) },
);

const changes = fc.oneof(
  { weight: 1, arbitrary: fc.array(change, { maxLength: 3 }) },
  { weight: 4, arbitrary: fc.tuple(change) },
);

function attacking(who: number, choose: Choice, changes: readonly StepChange[]): Continuation {
  return (run, workers) => {
    const chosen = choose(run, at(workers, who), workers);
    return chosen ? run.play(changes.reduce((move, each) => changed({ run, move }, each), chosen)) : run;
  };
}

const action = fc.oneof(
  { weight: 2, arbitrary: fc.tuple(who, fc.integer({ min: 1, max: 9 })).map((drawn) => advancing(...drawn)) },
  { weight: 1, arbitrary: fc.constant(forking) },
  { weight: 17, arbitrary: fc.tuple(who, choice, changes).map((drawn) => attacking(...drawn)) },
);

// Two workers seldom come to a close race by chance, so half of the runs begin with one.
const race = fc
  .option(fc.tuple(fc.integer({ min: 1, max: 11 }), fc.nat(3)), { freq: 2 })
  .map((steps) => (steps ? [advancing(0, steps[0]), forking, advancing(1, steps[1])] : []));

const neighbour = fc.constantFrom(...neighbours.values());

const sequence = fc.record({
  variant: anyVariantOf(variants),
  others: fc.tuple(neighbour, neighbour),
  opening: race,
  rest: fc.array(action, { maxLength: 160, size: "max" }),
});

/** The runs, each played when it is asked for. */
export const mixedRuns: fc.Arbitrary<() => Run> = sequence.map(({ variant, others, opening, rest }) => {
  const workers = [target, twin, ...others];
  return () => [...opening, ...rest].reduce((run, act) => act(run, workers), startOf(variant));
});
