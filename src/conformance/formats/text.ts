/** The report for a person at a terminal. It opens with the causes, and ends with the counts. */

import { styleText } from "node:util";
import { escapeTerminal } from "../../protocol/escape.ts";
import { columns, counted, page, section } from "../../verify/explain/layout.ts";
import { clip } from "../clip.ts";
import { groupBy } from "../group-by.ts";
import { needsExcuse, type Report, type Result, tally } from "../report.ts";
import { type Cause, causesOf } from "./causes.ts";
import { failureLines, field, type Invocation } from "./failure.ts";
import { conclusionOf, countsOf, generatedAttacks, type ResultGroup, statusOf, tablesOf, unjudged } from "./summary.ts";

type Paint = (style: "bold" | "dim" | "green" | "red" | "yellow", text: string) => string;

const introduction = [
  "Can a tool call run without a person's yes to that very call? Each case changes one thing in an",
  "honest run, and passes only if the honest run succeeds and the changed one is handled rightly.",
];
const mostNamed = 3;
const cellsPerLine = 4;

/** Renders a report as text. */
export function textReport(report: Report, options: Invocation & { readonly color?: boolean | undefined }): string {
  const paint: Paint = (style, text) => (options.color ? styleText(style, text, { validateStream: false }) : text);
  const { implementation, recipe } = report.adapter;

  const list = (title: string, lines: string[]): string[] => section(paint("bold", title), lines);
  const causes = causesOf(report.results);
  const [counts, ...notes] = conclusionOf(report);
  // Beside the causes, counts by attack and by invariant would only say the same again, less usefully.
  const tables = tablesOf(report).filter(({ title }) => causes.length === 0 || title === "Profile");

  return page([
    [
      paint("bold", `Countersign conformance: ${escapeTerminal(clip(implementation))}`),
      ...(recipe ? [`Recipe: ${escapeTerminal(clip(recipe, 1000))}`] : []),
      ...(causes.length === 0 ? introduction.map((line) => paint("dim", line)) : []),
    ],
    list(`${counted(causes.length, "cause")}, worst first`, overviewLines(causes, paint)),
    ...causes.map((cause) => causeLines(cause, options, paint)),
    causes.some(({ shown }) => shown.explorer) ? [paint("dim", explorerHint(options))] : [],
    ...unjudged(report).map(({ title, rows }) =>
      list(
        title,
        rows.flatMap(({ name, results }) => [escapeTerminal(name), indent(named(results))]),
      ),
    ),
    list(
      "Remove from the baseline",
      report.staleBaseline.map(({ id, reason }) => `${escapeTerminal(id)} ${reason}`),
    ),
    ...tables.map(({ title, rows }) =>
      list(`By ${title.toLowerCase()}`, title === "Attack" ? runningLines(rows, paint) : tableLines(rows, paint)),
    ),
    list("Generated attacks", columns(generatedAttacks(report))),
    [`${paint(report.ok ? "green" : "red", statusOf(report))}  ${counts}`, ...notes],
  ]);
}

function overviewLines(causes: readonly Cause[], paint: Paint): string[] {
  return [...groupBy(causes, ({ heading }) => heading)].flatMap(([heading, some]) => [
    paint("red", heading),
    ...some.map(({ number, sentence, others }) => {
      const cases = paint("dim", `(${counted(others.length + 1, "case")})`);
      return `${String(number).padStart(3)}. ${escapeTerminal(sentence)} ${cases}`;
    }),
  ]);
}

function causeLines({ number, sentence, shown, others }: Cause, invocation: Invocation, paint: Paint): string[] {
  return [
    paint("bold", `== ${number}. ${escapeTerminal(sentence)}`),
    `${paint("red", shown.verdict.toUpperCase())}  ${shown.id}${rulesOf(shown)}`,
    ...[...failureLines(shown, invocation), ...field("also", named(others))].map(indent),
  ];
}

function explorerHint({ program = "countersign" }: Invocation): string {
  return `To step through a failure, run "${program} docs site", and paste its block into site/explorer.html.`;
}

function tableLines(rows: readonly ResultGroup[], paint: Paint): string[] {
  const width = Math.max(...rows.map(({ name }) => name.length));
  return rows.map(({ name, results }) => {
    const counts = countsOf(results).replace(/^\d+/, (passed) => passed.padStart(4));
    return `${name.padEnd(width)}  ${paint(colorOf(results), counts)}`;
  });
}

/** Many short rows, several to a line, as passed out of those that apply. */
function runningLines(rows: readonly ResultGroup[], paint: Paint): string[] {
  const cells = rows.map(({ name, results }) => {
    const { pass, notApplicable } = tally(results);
    const left = notApplicable > 0 ? ` (${notApplicable} n/a)` : "";
    return { results, text: `${name} ${pass}/${results.length - notApplicable}${left}` };
  });
  const width = Math.max(...cells.map(({ text }) => text.length));
  const lines = groupBy([...cells.entries()], ([index]) => Math.floor(index / cellsPerLine));
  return [...lines.values()].map((line) =>
    line
      .map(([, { results, text }]) => paint(colorOf(results), text) + " ".repeat(width - text.length))
      .join("  ")
      .trimEnd(),
  );
}

function colorOf(results: readonly Result[]): "green" | "red" | "yellow" {
  if (results.some((result) => needsExcuse(result) && !result.known)) return "red";
  return results.every(({ verdict }) => verdict === "pass") ? "green" : "yellow";
}

function rulesOf({ rules, inControl }: Result): string {
  if (inControl || rules.length === 0) return "";
  return `  (${rules.length === 1 ? "rule" : "rules"} ${rules.join(", ")})`;
}

function named(results: readonly Result[]): string {
  const ids = results
    .slice(0, mostNamed)
    .map(({ id }) => id)
    .join(", ");
  return results.length > mostNamed ? `${ids} and ${counted(results.length - mostNamed, "other")}` : ids;
}

function indent(line: string): string {
  return `  ${line}`;
}
