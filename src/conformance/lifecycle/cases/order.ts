/** The cases for the shape of the statechart: steps repeated, skipped, or taken from the other path. */
import { order } from "../../../../models/language/rules.ts";
import type { Run, TimedStep } from "../../../../models/run.ts";
import type { Case } from "../../case.ts";
import { oracle } from "../../oracle.ts";
import { attackCase, conversationOf, whileAccepted } from "../case-from-run.ts";
import type { StepProfile } from "../conditions.ts";
import { invariantNumber } from "../finding.ts";
import { probed, untakenBy } from "../probing.ts";
import { conversationsOf, familyCase } from "../sweep.ts";
import { neighbours, target } from "../variants.ts";
import { branches } from "../variations/alternatives.ts";
import { type PlannedStep, withField } from "../variations/variation.ts";

const effectful = new Set(oracle.transitions.filter(({ effect }) => effect).map(({ event }) => event));

/** For each state: its last step again, the next but one, execution, and then every step that it does not take. */
export function orderCases(states: ReadonlyMap<string, Run>): Case[] {
  return [...states].flatMap(([state, run]) => {
    const untaken = Object.keys(oracle.steps).filter((step) => !oracle.chart[state]?.on[step]);
    const control = conversationOf(() => whileAccepted(run)).run;
    const refusal = (attack: string, name: string, words: string, attacked: () => Run): Case =>
      attackCase(
        { attack, name: `order/${name}`, words, broken: [order], control },
        conversationOf(() => whileAccepted(attacked())),
      );

    const last = run.moves.at(-1);
    const [following] = run.onward(target);
    const afterNext = following?.nextStep(target);
    const again = last?.move === "step" && untaken.includes(last.step) ? [last] : [];
    const skips = untaken.filter((step) => step === afterNext || effectful.has(step));
    return [
      ...again.map((move) =>
        refusal("replay", `${move.step}-again-when-${state}`, `\`${move.step}\` a second time, in \`${state}\`,`, () =>
          run.play(move),
        ),
      ),
      ...skips.map((step) => ({
        ...refusal("reordering", `${step}-when-${state}`, `\`${step}\` in \`${state}\``, () => tryAll(run, [step])),
        ...(effectful.has(step) && { invariant: invariantNumber("consume-then-execute") }),
      })),
      refusal("reordering", `any-step-when-${state}`, `Each step that \`${state}\` does not take`, () =>
        tryAll(run, untaken),
      ),
    ];
  });
}

/** A step as it is, on each of its other branches, and once every time is up if it waits for that. */
export function inEachForm(run: Run, move: TimedStep): TimedStep[] {
  const branching = Object.entries(branches).filter(([field]) => field in move.submitted);
  const windowEnd = run.held(move.worker, "prospective")?.windowEnd;
  const waits = windowEnd !== undefined && (move.step === "lapse" || move.step === "expire");
  return [
    move,
    ...branching.flatMap(([field, values]) => values.map((value) => withField(move, field, value))),
    ...(waits ? [{ ...move, now: Number(windowEnd) }] : []),
  ];
}

/** The case in which some honest calls try, in each state on their way, each step that it does not take. */
export function outOfOrderCase(starts: () => readonly Run[], profile: StepProfile): Case {
  const probes = ({ run, move: { worker } }: PlannedStep): TimedStep[] =>
    untakenBy(run, worker).map((step) => run.honest(worker, step));
  return familyCase(
    "reordering",
    "order/any-step-on-the-way",
    "Each state must refuse each step that it does not take, whatever the call's path and approvers.",
    conversationsOf(() => starts().map((start) => probed(start, { probes })), profile),
  );
}

/** Tries each step on the target. For a step whose evidence it lacks, another call's is borrowed. */
function tryAll(run: Run, steps: readonly string[]): Run {
  const borrowing = steps.filter((step) => !run.hasEvidenceFor(target, step));
  for (const lender of neighbours.values()) {
    const lent = run.advanceUntil(lender, (each) => borrowing.every((step) => each.hasEvidenceFor(lender, step)));
    if (!lent) continue;
    const moves = steps.map((step) => lent.honest(target, step, borrowing.includes(step) ? lender : target));
    return moves.flatMap((move) => inEachForm(lent, move)).reduce((attacked, move) => attacked.play(move), lent);
  }
  throw new Error(`no honest run makes what ${borrowing.join(", ")} take`);
}
