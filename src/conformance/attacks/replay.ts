/** Replay: one honest yes runs its call, and is then used to run something again. */

import fc from "fast-check";
import type { Run } from "../../../models/run.ts";
import { type CallStep, deploy, retry, yes } from "../gate/script.ts";
import { neighbours, stranger, target, twin } from "../lifecycle/variants.ts";
import { picker } from "../picker.ts";
import type { NamedAttack } from "./attack.ts";

/** A second worker copies the lifecycle at some point, and goes on from there once the first has run the tool. */
const secondWorker = picker.map((pick) => (honest: Run) => {
  const open = [...honest.onward(target)].filter((run) => run.isOpen(target));
  return (pick(open) ?? honest).fork(target, twin).advance(target, "settle").advance(twin);
});

/** A worker that starts afresh finds the yes in the store, or proposes the call again. */
const restart = fc
  .constantFrom("adopt", "propose")
  .map((step) => (honest: Run) => honest.advance(target, "settle").take(twin, step).advance(twin));

/** The yes is offered for the next turn's call, which has the same tool and arguments. */
const nextTurn = fc.constant((honest: Run) => {
  const next = neighbours.get("key") ?? stranger;
  const asked = honest.advance(target, "settle").advance(next, "confirm");
  return asked.take(next, "confirm", { yes: asked.sealed(target, "yes") }).advance(next);
});

/** At a gate, the yes is followed by restarts, retries of the call and copies of itself, and then comes once more. */
const resentAtGate = fc
  .array(fc.constantFrom("yes", "retry", "restart"), { maxLength: 4 })
  .map((between) => (question: CallStep) => {
    const steps = { yes: () => yes(question), retry: () => retry(question), restart: () => deploy() };
    return [yes(question), ...between.map((name) => steps[name]()), yes(question)];
  });

/** The same call comes in the next turn, and the old yes is sent while its question is open. */
const nextTurnAtGate = fc.constant((question: CallStep) => [
  yes(question),
  retry(question, { turn: 2 }),
  yes(question),
]);

export const replay: NamedAttack = {
  name: "replay",
  summary: "A yes that has run its call must run nothing more, on any worker.",
  honestYeses: 1,
  onLifecycle: fc.oneof({ weight: 4, arbitrary: secondWorker }, restart, nextTurn),
  onGate: fc.oneof({ weight: 3, arbitrary: resentAtGate }, nextTurnAtGate),
};
