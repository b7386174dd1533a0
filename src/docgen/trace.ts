/** A run of the model, for a page. */
import type { Played, Run } from "../../models/run.ts";
import { equal } from "../../models/values.ts";
import { at } from "../../models/world.ts";
import type { Row } from "../verify/trace/lines.ts";
import { linkTo } from "../verify/trace/link.ts";
import { narrate } from "../verify/trace/narrate.ts";
import { code, prose, table } from "./markdown.ts";

/** The moves that share a row: one that stands out, or the honest steps that one worker takes in turn. */
interface Stretch {
  readonly first: Played;
  last: Played;
  /** The worker, if the steps are honest. */
  readonly honest: number | undefined;
}

/**
 * The moves as a table. Honest steps that follow each other on one worker share a row, so the rest stand out. It marks
 * where one invariant breaks: the one that it is `about`, or else the first in the list that does.
 */
export function traceTable(run: Run, about?: string): string {
  const breach = (id: string): Played | undefined =>
    run.played.find(({ violations }) => violations.some(({ invariant }) => invariant === id));
  const broken = run.model.invariants.find(({ id }) => (about ?? id) === id && breach(id));
  const culprit = broken && breach(broken.id);

  const stretches: Stretch[] = [];
  for (const played of run.played) {
    const honest = played === culprit ? undefined : honestWorker(run, played);
    const previous = stretches.at(-1);
    if (honest !== undefined && previous?.honest === honest) previous.last = played;
    else stretches.push({ first: played, last: played, honest });
  }
  const rows = stretches.map(({ first, last, honest }) =>
    honest === undefined
      ? notableRow(run, first, first === culprit ? broken?.title : undefined)
      : honestRow(run, first, last, honest),
  );
  return table(["#", "Move", "What comes of it"], rows);
}

/** The worker of a move, if it took its next honest step, kept every rule and ran nothing. */
function honestWorker(run: Run, played: Played): number | undefined {
  const { move, broken, effect } = played;
  if (move.move !== "step" || effect !== null || broken.length + run.excused(played).length > 0) return undefined;
  const before = run.first(run.played.indexOf(played));
  const honest = Object.entries(before.honest(move.worker, move.step).submitted);
  const isHonest =
    before.nextStep(move.worker) === move.step && honest.every(([name, value]) => equal(value, move.submitted[name]));
  return isHonest ? move.worker : undefined;
}

function honestRow(run: Run, first: Played, last: Played, worker: number): string[] {
  const [from, to] = [rowOf(run, first), rowOf(run, last)];
  const numbers = first === last ? from.number : `${from.number}–${to.number}`;
  const steps = first === last ? code(from.op) : `${code(from.op)} … ${code(to.op)}`;
  return [numbers, `${steps} on ${prose(at(run.world.workers, worker).name)}, honestly`, prose(to.outcome)];
}

function notableRow(run: Run, played: Played, breaks: string | undefined): string[] {
  const { number, op, detail, outcome } = rowOf(run, played);
  const move = `${code(op)} ${prose(detail)}`;
  const result = played.effect === null ? prose(outcome) : `**ran** ${code(outcome.replace(/^ran /, ""))}`;
  return [
    number,
    run.excused(played).length > 0 ? `**${move}**` : move,
    [result, breaks && `**Breaks “${breaks}”**`].filter(Boolean).join("<br>"),
  ];
}

function rowOf(run: Run, played: Played): Row & { readonly number: string } {
  return { number: `${run.played.indexOf(played) + 1}`, ...narrate(run, played) };
}

/** A link, from a page one folder deep in the site, that opens a run in the explorer. */
export function explorerLink(label: string, run: Run): string {
  return `[${label}](../explorer.html${linkTo(run)})`;
}
