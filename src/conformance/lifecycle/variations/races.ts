/** A step that loses a race: a second worker of the same call has made a claim in the store first. */
import type { Run } from "../../../../models/run.ts";
import { target, twin } from "../variants.ts";
import { type PlannedStep, reads, type Variation } from "./variation.ts";

/**
 * The attempt after each of some claims. The second worker is forked where its run and the attempt's part.
 *
 * @param claims holds, by the state that it ends in, a run whose last step claims a slot of the store.
 */
export function* afterRaces(attempt: PlannedStep, claims: ReadonlyMap<string, Run>): Generator<Variation> {
  if (!reads(attempt, "stored")) return;
  for (const [reached, winner] of claims) {
    const parting = winner.played.findIndex((played, index) => played !== attempt.run.played[index]);
    if (parting === -1) continue;
    const shared = attempt.run.first(parting);
    if (parting > 0 && !shared.isOpen(target)) continue;
    const theirs = winner.moves.slice(parting).map((move) => ({ ...move, worker: twin }));
    const forked = parting > 0 ? shared.fork(target, twin) : shared;
    const run = forked.playAll([...attempt.run.moves.slice(parting), ...theirs]);
    if (run.refused) continue;
    yield {
      run,
      move: attempt.move,
      label: `after-${reached}`,
      words: `after a second worker has reached \`${reached}\``,
    };
  }
}
