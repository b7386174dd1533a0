/** The counts and the conclusion, in the words that the text and Markdown reports share. */
import type { ProfileName } from "../../protocol/wire.ts";
import { counted } from "../../verify/explain/layout.ts";
import { groupBy } from "../group-by.ts";
import { type Report, type Result, tally } from "../report.ts";
import { byInvariant, invariantName } from "./causes.ts";

/** A named set of results. */
export interface Row {
  readonly name: string;
  readonly results: readonly Result[];
}

const purposes: Readonly<Record<ProfileName, string>> = {
  lifecycle: "the twelve steps from a call to its one run",
  encoding: "canonical bytes, identities and bindings",
  gate: "an approval gate, seen from outside",
  durable: "the gate across races, restarts and kills",
  extensions: "the gate under misbehaving extensions",
};

/** The same results, counted three ways. */
export function tablesOf({ results }: Report): { title: string; rows: Row[] }[] {
  const rows = (groups: Map<string, Result[]>): Row[] => [...groups].map(([name, results]) => ({ name, results }));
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

/** What was not applicable, by reason. */
export function notApplicableRows({ results }: Report): Row[] {
  const skipped = results.filter(({ verdict }) => verdict === "notApplicable");
  return [...groupBy(skipped, ({ reason = "" }) => reason)].map(([name, results]) => ({ name, results }));
}

/** The last lines of a report. The first says how it went. */
export function conclusionOf({ worked, results, summary, notRun, staleBaseline, seed, seconds }: Report): string[] {
  const known = results.filter((result) => result.known).length;
  const drawn = results.reduce((sum, { sequences }) => sum + (sequences?.runs ?? 0), 0);
  const skipped = results.reduce((sum, { sequences }) => sum + (sequences?.notApplicable ?? 0), 0);
  const sequences = `${counted(drawn, "random sequence")} from seed ${seed}${skipped ? ` (${skipped} not applicable)` : ""}`;
  const allPassed = summary.pass === results.length && results.length > 0 && notRun === 0;
  const cutShort = results.filter((result) => result.known && result.sequences);
  return [
    `${countsOf(results)}, in ${seconds.toFixed(1)} s.${drawn ? ` That includes ${sequences}.` : ""}`,
    allPassed &&
      (results.every(({ attack }) => attack === "honest")
        ? "Every honest run completed. No attack was tried."
        : "Every attack was stopped, and every honest run completed."),
    known && `The baseline lists ${known} of these as known.`,
    ...cutShort.map(
      ({ id }) => `${id} stops at its first failure, so it finds nothing new while it is in the baseline.`,
    ),
    staleBaseline.length && `The baseline is out of date for ${counted(staleBaseline.length, "case")}.`,
    notRun && `The run was interrupted, with ${counted(notRun, "case")} left.`,
    !worked && (summary.fail === 0 ? "Nothing was judged." : "Not one honest run completed."),
  ].filter((line) => typeof line === "string");
}
