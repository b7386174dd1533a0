/** What every format says about a failure: the trace, expected against actual, and what to do next. */
import { escapeTerminal, shellWord } from "../../protocol/escape.ts";
import { traceLines } from "../../verify/trace/lines.ts";
import { clip } from "../clip.ts";
import { defaults } from "../conform.ts";
import { firstDifference, fromNearDifference } from "../difference.ts";
import type { Result } from "../report.ts";

/** How the run was started, so that a report can say how to repeat a case. */
export interface Invocation {
  /** The adapter's command. It is empty for the reference adapter, and left out for one in the runner's process. */
  readonly command?: readonly string[] | undefined;
  /** How the user starts this package's command: `countersign` by default. */
  readonly program?: string | undefined;
  readonly timeout?: number | undefined;
}

const labelWidth = 10;
/** A shared start that is shorter than this needs no mark to be seen. */
const obviousLength = 16;

/** The body of a failure or an error. Every line is safe for a terminal. */
export function failureLines(result: Result, invocation: Invocation): string[] {
  const { program = "countersign" } = invocation;
  const { verdict, inControl, rules, summary, cause, explorer } = result;
  // An error in the honest run has nothing to do with the case's rule.
  const isOfItsRule = verdict === "fail" || (!inControl && rules.length > 0);
  return [
    ...(verdict === "fail" && !inControl && summary !== cause ? [summary] : []),
    ...(inControl ? ["The honest run went wrong, so the attack was not tried."] : []),
    ...traceLines(result.trace ?? []),
    ...comparisonLines(result),
    ...field("toAgent", result.toAgent),
    ...field("error", result.reason),
    ...field("why", isOfItsRule ? `${program} explain ${rules[0] ?? result.id}` : undefined),
    ...field("repeat", repeatCommand(result, { ...invocation, program })),
    ...field("explore", explorer && `explorer.html${explorer}`),
  ];
}

/** A labelled line, or none if there is no text. */
export function field(label: string, text: string | undefined): string[] {
  return text ? [`${label}:`.padEnd(labelWidth) + escapeTerminal(text)] : [];
}

/** Expected against got. Where they could be taken for the same, a third line points at their first difference. */
function comparisonLines(result: Result): string[] {
  if (result.expected === undefined || result.actual === undefined) return [];
  const [expected, actual] = fromNearDifference(result.expected, result.actual, 60);
  const lines = [
    ...field("expected", clip(expected, 300) || "nothing"),
    ...field("got", clip(actual, 300) || "nothing"),
  ];
  const at = firstDifference(expected, actual);
  const [wanted, got] = [expected, actual].map((text) => text.codePointAt(at));
  const arePlain = [wanted, got].every((code) => code !== undefined && code > 0x20 && code < 0x7f && code !== 0x5c);
  if (arePlain && at < obviousLength) return lines;
  const indent = " ".repeat(labelWidth + escapeTerminal(actual.slice(0, at)).length);
  return [...lines, `${indent}^${arePlain ? "" : ` expected ${nameOf(wanted)}, got ${nameOf(got)}`}`];
}

function nameOf(code: number | undefined): string {
  return code === undefined ? "the end" : `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
}

function repeatCommand(
  { id, sequences }: Result,
  { command, program, timeout = defaults.timeout }: Invocation,
): string {
  const options = {
    ...(sequences && { seed: sequences.seed, runs: 1 }),
    ...(timeout !== defaults.timeout && { timeout }),
  };
  // A sequence goes on past a cause only in a run where a fixed case has failed for it.
  const filter = sequences?.past ? [...sequences.past, id] : id;
  if (!command) return `conform(adapter, ${JSON.stringify({ filter, ...options })})`;
  const flags = Object.entries({ filter, ...options }).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => [`--${name}`, String(value)]),
  );
  const words = [...flags, ...(command.length > 0 ? ["--", ...command] : [])];
  return `${program} conform ${words.map(shellWord).join(" ")}`;
}
