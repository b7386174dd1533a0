/** Random runs in which any group, with any quorum, answers on several workers at once. */
import fc from "fast-check";
import { team } from "../../../models/fixtures.ts";
import type { Run } from "../../../models/run.ts";
import { at } from "../../../models/world.ts";
import { completed, spareWorker } from "../lifecycle/workers.ts";
import { startUnder } from "./team.ts";

const members = [...team, "erin", "frank"];
const person = fc.constantFrom(...members, "alice");

const group = fc
  .shuffledSubarray(members, { minLength: 1 })
  .chain((approvers) =>
    fc.record({ approvers: fc.constant(approvers), quorum: fc.integer({ min: 1, max: approvers.length }) }),
  );

/** Each of a few desks has one worker at a time, and takes a new one when that is done or has lost a race. */
const desks = 3;

const turn = fc.record({
  desk: fc.nat(desks - 1),
  subject: person,
  action: fc.oneof(
    { weight: 30, arbitrary: fc.constant("agree" as const) },
    { weight: 3, arbitrary: fc.constant("answer for another" as const) },
    { weight: 1, arbitrary: fc.constantFrom("decline" as const, "withdraw" as const, "lapse" as const) },
  ),
});

type ApproverTurn = typeof turn extends fc.Arbitrary<infer Drawn> ? Drawn : never;

/** One move at a desk: its worker shows the question, or passes on an answer, or goes on to run the call. */
function act(run: Run, worker: number, { subject, action }: ApproverTurn): Run {
  const step = run.nextStep(worker);
  if (step !== "present" && step !== "respond") return run.advance(worker, "present");
  if (action === "withdraw") return run.take(worker, "withdraw", { subject });
  if (action === "lapse")
    return run.play({ ...run.honest(worker, "lapse"), now: Number(run.held(worker, "challenge")?.expiresAt) });
  if (step === "present" || action === "answer for another") return run.take(worker, step, { subject });
  return run.take(worker, "respond", { response: action === "decline" ? "negative" : "affirmative" });
}

function play(start: Run, turns: readonly ApproverTurn[]): Run {
  const workers = Array<number | undefined>(desks).fill(undefined);
  let run = start;
  for (const each of turns) {
    const worker = workers[each.desk] ?? spareWorker(run);
    if (worker === -1) continue;
    run = act(run, worker, each);
    const { move } = at(run.played, run.played.length - 1);
    const hasLost = run.refused && move.move === "step" && move.step !== "present";
    workers[each.desk] = hasLost || !run.nextStep(worker) ? undefined : worker;
  }
  return completed(run);
}

/** Each run is made only when it is used. */
export const quorumRuns: fc.Arbitrary<() => Run> = fc.tuple(group, fc.array(turn, { maxLength: 40, size: "max" })).map(
  ([chosen, turns]) =>
    () =>
      play(startUnder(chosen), turns),
);
