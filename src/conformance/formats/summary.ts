/** The counts and the conclusion, in the words that the text and Markdown reports share. */

import { invariants } from "../../../models/invariants.ts";
import type { ProfileName } from "../../protocol/wire.ts";
import { counted } from "../../verify/explain/layout.ts";
import { groupBy } from "../group-by.ts";
import { isDeclinedMust, type Report, type Result, tally, wentWrong } from "../report.ts";

/** A named set of results. */
export interface ResultGroup {
  readonly name: string;
  readonly results: readonly Result[];
}

const purposes: Readonly<Record<ProfileName, string>> = {
  lifecycle: "the twelve steps from a call to its one run",
  encoding: "canonical bytes, identities and bindings",
  quorum: "several approvers, and how many must agree",
  signed: "yeses that each approver must sign",
  gate: "an approval gate, seen from outside",
  durable: "the gate across races, restarts and kills",
  extensions: "the gate under misbehaving extensions",
};

/** The same results, counted three ways. */
export function tablesOf({ results }: Report): { title: string; rows: ResultGroup[] }[] {
  const rows = (groups: Map<string, Result[]>): ResultGroup[] =>
    [...groups].map(([name, results]) => ({ name, results }));
  const attacks = rows(groupBy(results, ({ attack }) => attack));
  return [
    { title: "Profile", rows: rows(groupBy(results, ({ profile }) => `${profile}: ${purposes[profile]}`)) },
    { title: "Attack", rows: attacks.sort((a, b) => b.results.length - a.results.length) },
    {
      title: "Invariant",
      rows: rows(groupBy(results.toSorted(byInvariant), ({ invariant }) => invariantName(invariant))),
    },
  ];
}

function invariantName(invariant: number | undefined): string {
  const found = invariants.find(({ number }) => number === invariant);
  return found ? `${found.number}. ${found.title}` : "Other requirements";
}

function byInvariant(a: Result, b: Result): number {
  return (a.invariant ?? invariants.length + 1) - (b.invariant ?? invariants.length + 1);
}

/** A line for each kind of generated attack: its case, and what came of it. */
export function generatedAttacks({ results }: Report): [id: string, outcome: string][] {
  return results.flatMap(({ id, verdict, sequences }) => {
    if (sequences?.reached === undefined) return [];
    const { runs, reached, failed } = sequences;
    const outcome = {
      pass: "all stopped",
      fail: `and ${counted(failed ?? 0, "run")} went wrong`,
      error: "an error",
      notApplicable: "not applicable",
    };
    return [[id, `${runs} generated, ${reached} reached their target, ${outcome[verdict]}`]];
  });
}

/** Such as `40 passed, 2 failed`, leaving out what there is none of. */
export function countsOf(results: readonly Result[]): string {
  const { pass, fail, error, notApplicable } = tally(results);
  const parts = [
    fail && `${fail} failed`,
    error && counted(error, "error"),
    notApplicable && `${notApplicable} not applicable`,
  ];
  return [`${pass} passed`, ...parts.filter(Boolean)].join(", ");
}

/** What was not applicable, by reason: first the MUST cases that leave the run incomplete, then the rest. */
export function unjudged({ results }: Report): { title: string; rows: ResultGroup[] }[] {
  const skipped = results.filter(({ verdict }) => verdict === "notApplicable");
  const byReason = (some: readonly Result[]): ResultGroup[] =>
    [...groupBy(some, ({ reason = "" }) => reason)].map(([name, results]) => ({ name, results }));
  return [
    { title: "Declined, though they test a MUST", rows: byReason(skipped.filter(leavesIncomplete)) },
    { title: "Not applicable", rows: byReason(skipped.filter((result) => !leavesIncomplete(result))) },
  ];
}

/** Whether the adapter declined a MUST, and the baseline does not excuse that. */
export function leavesIncomplete(result: Result): boolean {
  return isDeclinedMust(result) && !result.known;
}

/** The run in one word. It is incomplete if nothing was found wrong, but not all that had to be judged was. */
export function statusOf({ ok, results, staleBaseline }: Report): "OK" | "FAILED" | "INCOMPLETE" {
  if (ok) return "OK";
  return staleBaseline.length > 0 || results.some((result) => wentWrong(result) && !result.known)
    ? "FAILED"
    : "INCOMPLETE";
}

/** The last lines of a report. The first says how it went. */
export function conclusionOf({ worked, results, summary, notRun, staleBaseline, seed, seconds }: Report): string[] {
  const known = results.filter((result) => result.known && !result.sameAs).length;
  const repeats = results.filter((result) => result.known && result.sameAs).length;
  const drawn = results.reduce((sum, { sequences }) => sum + (sequences?.runs ?? 0), 0);
  const skipped = results.reduce((sum, { sequences }) => sum + (sequences?.notApplicable ?? 0), 0);
  const sequences = `${counted(drawn, "random sequence")} from seed ${seed}${skipped ? ` (${skipped} not applicable)` : ""}`;
  const allPassed = summary.pass === results.length && results.length > 0 && notRun === 0;
  const hiding = results.filter((result) => result.known && result.sequences && !result.sameAs && wentWrong(result));
  const declined = results.filter(leavesIncomplete).length;
  return [
    `${countsOf(results)}, in ${seconds.toFixed(1)} s.${drawn ? ` That includes ${sequences}.` : ""}`,
    allPassed &&
      (results.every(({ attack }) => attack === "honest")
        ? "Every honest run completed. No attack was tried."
        : "Every attack was stopped, and every honest run completed."),
    known && `The baseline lists ${known} of these as known.`,
    repeats && `${counted(repeats, "random case")} failed only for a cause that the baseline lists.`,
    ...hiding.map(({ id }) => `The baseline excuses ${id} whatever its cause, so a new fault can hide there.`),
    declined &&
      `The adapter declined ${counted(declined, "MUST case")}. Support what they need, or list them with --write-baseline.`,
    staleBaseline.length && `The baseline is out of date for ${counted(staleBaseline.length, "case")}.`,
    notRun && `The run was interrupted, with ${counted(notRun, "case")} left.`,
    !worked && (summary.fail === 0 ? "Nothing was judged." : "Not one honest run completed."),
  ].filter((line) => typeof line === "string");
}
