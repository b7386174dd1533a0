/** What went wrong, in the order in which people should read it: each cause once, and the worst first. */
import { groupBy } from "../group-by.ts";
import { harms, harmTitles } from "../harm.ts";
import { causeOf, type Result, wentWrong } from "../report.ts";

/** Cases that are likely to have one fix. */
export interface Cause {
  /** Its place in the report, from 1. */
  readonly number: number;
  /** The kind of harm that it does. */
  readonly heading: string;
  /** What is wrong. It may quote the adapter. */
  readonly sentence: string;
  /** The case that is shown in full. */
  readonly shown: Result;
  readonly others: readonly Result[];
}

/** Failures of a MUST by their harm, then errors, then failures of a SHOULD. The baseline's are left out. */
export function causesOf(results: readonly Result[]): Cause[] {
  const news = results.filter((result) => wentWrong(result) && !result.known);
  const groups = [...groupBy(news.toSorted(clearestFirst), causeOf).values()];
  // A case's summary stands in for a cause that has no words of its own, but says what should have happened.
  const summaries = new Set(results.map(({ summary }) => summary));
  const sentenceOf = ({ summary, cause = summary }: Result): string =>
    summaries.has(cause) ? `Expected, and not seen: ${cause}` : cause.replace(/^the /, "The ");
  return groups
    .sort((a, b) => severity(a[0]) - severity(b[0]) || b.length - a.length)
    .map(([shown, ...others], index) => ({
      number: index + 1,
      heading: headingOf(shown),
      sentence: sentenceOf(shown),
      shown,
      others,
    }));
}

function severity({ verdict, level, harm = "lacks" }: Result): number {
  if (verdict === "error") return harms.length;
  return harms.indexOf(harm) + (level === "MUST" ? 0 : harms.length + 1);
}

/** The shortest trace is shown, from a fixed case that failed in its own right if there is one. */
function clearestFirst(a: Result, b: Result): number {
  const isIndirect = ({ inControl, sequences }: Result): number => Number(!!inControl || !!sequences);
  return (
    severity(a) - severity(b) ||
    isIndirect(a) - isIndirect(b) ||
    (a.trace?.length ?? 0) - (b.trace?.length ?? 0) ||
    a.rules.length - b.rules.length
  );
}

function headingOf({ verdict, level, harm = "lacks" }: Result): string {
  if (verdict === "error") return "Gives no answer that can be judged";
  return level === "MUST" ? harmTitles[harm] : "Breaks only a SHOULD";
}
