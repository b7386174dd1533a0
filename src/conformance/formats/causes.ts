/** The order in which people read what went wrong: the worst first, and each cause once. */
import { invariants } from "../../../models/invariants.ts";
import { groupBy } from "../group-by.ts";
import { type Result, wentWrong } from "../report.ts";

/** Cases that are likely to have one fix. */
export interface Problem {
  /** The one that is shown in full. */
  readonly shown: Result;
  readonly others: readonly Result[];
}

/** The problems under one heading. */
export interface Section {
  readonly heading: string;
  readonly problems: readonly Problem[];
}

/** An invariant's number and title. */
export function invariantName(invariant: number | undefined): string {
  const found = invariants.find(({ number }) => number === invariant);
  return found ? `${found.number}. ${found.title}` : "Other requirements";
}

/** Sorts by invariant, with results that have none last. */
export function byInvariant(a: Result, b: Result): number {
  return (a.invariant ?? invariants.length + 1) - (b.invariant ?? invariants.length + 1);
}

/** Failures of a MUST, then errors, then failures of a SHOULD. The baseline's are left out. */
export function sectionsOf(results: readonly Result[]): Section[] {
  const news = results.filter((result) => wentWrong(result) && !result.known).sort(worstFirst);
  const causes = groupBy(news, ({ verdict, cause }) => `${verdict} ${cause}`);
  const problems = [...causes.values()].map(([shown, ...others]) => ({ shown, others }));
  return [...groupBy(problems, ({ shown }) => headingOf(shown))].map(([heading, problems]) => ({ heading, problems }));
}

function severity({ verdict, level }: Result): number {
  if (verdict === "error") return 1;
  return level === "MUST" ? 0 : 2;
}

/** Of equally bad results, a fixed case that breaks one rule points most surely at the cause. */
function worstFirst(a: Result, b: Result): number {
  const worse = severity(a) - severity(b) || (a.verdict === "fail" ? byInvariant(a, b) : 0);
  return (
    worse ||
    Number(!!a.sequences) - Number(!!b.sequences) ||
    Number(a.rules.length > 1) - Number(b.rules.length > 1) ||
    (a.trace?.length ?? 0) - (b.trace?.length ?? 0)
  );
}

function headingOf({ verdict, level, invariant }: Result): string {
  if (verdict === "error") return "Errors: the adapter gave no answer that could be judged";
  return `${level}: ${invariant === undefined ? "other requirements" : `invariant ${invariantName(invariant)}`}`;
}
