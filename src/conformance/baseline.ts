/** A baseline is a plain list of the cases that are known to fail or to be declined: one case id to a line, and `#` starts a comment. */
import { clip } from "./clip.ts";
import { needsExcuse, type Report, type Result } from "./report.ts";

/**
 * Reads the ids in a baseline.
 *
 * @throws if a line is neither an id nor a comment.
 */
export function parseBaseline(text: string): string[] {
  return linesOf(text).flatMap((line, index) => {
    const id = idOn(line);
    if (id === "") return [];
    if (/^[\w.-]+(\/[\w.+-]+)+$/.test(id)) return [id];
    throw new Error(
      `line ${index + 1}: expected one case id, such as gate/replay/answer-resent, got "${clip(id, 80)}"`,
    );
  });
}

/**
 * The baseline that a run would pass with.
 *
 * @param previous is the file so far. Its comments are kept, and so are its entries for cases that were not run.
 */
export function writeBaseline(report: Report, previous = ""): string {
  // A random case that only repeats a fixed one needs no entry, and one would hide the next cause that it finds.
  const stale = new Set(
    [...report.staleBaseline, ...report.results.filter(({ sameAs }) => sameAs)].map(({ id }) => id),
  );
  const kept =
    previous.trim() === "" ? [heading] : linesOf(previous.trimEnd()).filter((line) => !stale.has(idOn(line)));
  const listed = new Set(kept.map(idOn));
  const added = report.results.filter((result) => needsExcuse(result) && !listed.has(result.id) && !result.sameAs);
  const entries = added.map(({ id, summary, declined }) => `${id}  # ${declined ? "Declined: " : ""}${summary}`);
  return `${[...kept, ...entries].join("\n")}\n`;
}

/** Marks the results that a baseline excuses: those that it lists, and random cases that repeat one of them. */
export function markKnown(results: readonly Result[], baseline: ReadonlySet<string>): Result[] {
  const isListed = ({ id, sameAs = id }: Result): boolean => baseline.has(id) || baseline.has(sameAs);
  return results.map((result) => (needsExcuse(result) && isListed(result) ? { ...result, known: true } : result));
}

/**
 * The entries that no longer name a failure.
 *
 * @param unjudged says why an entry that has no result is stale, if it is.
 */
export function staleEntries(
  baseline: ReadonlySet<string>,
  results: readonly Result[],
  unjudged: (id: string) => string | undefined,
): Report["staleBaseline"] {
  const resultsById = new Map(results.map((result) => [result.id, result]));
  const reasons = { pass: "now passes", notApplicable: "is now not applicable", fail: undefined, error: undefined };
  return [...baseline].flatMap((id) => {
    const result = resultsById.get(id);
    if (result && needsExcuse(result)) return [];
    const reason = result ? reasons[result.verdict] : unjudged(id);
    return reason ? [{ id, reason }] : [];
  });
}

const heading = "# Known failures, for countersign conform --baseline. An entry that stops failing must be removed.";

function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/);
}

function idOn(line: string): string {
  return line.replace(/#.*/s, "").trim();
}
