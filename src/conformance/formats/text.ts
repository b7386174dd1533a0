/** The report for a person at a terminal. It ends with the summary, which is what stays on the screen. */

import { styleText } from "node:util";
import { escapeTerminal } from "../../protocol/escape.ts";
import { counted, page, section } from "../../verify/explain/layout.ts";
import { clip } from "../clip.ts";
import { groupBy } from "../group-by.ts";
import { type Report, type Result, tally, wentWrong } from "../report.ts";
import { type Problem, sectionsOf } from "./causes.ts";
import { failureLines, type Invocation } from "./failure.ts";
import { conclusionOf, countsOf, notApplicableRows, type Row, tablesOf } from "./summary.ts";

type Paint = (style: "bold" | "dim" | "green" | "red" | "yellow", text: string) => string;

const mostNamed = 3;
const cellsPerLine = 4;

/** Renders a report as text. */
export function textReport(report: Report, options: Invocation & { readonly color?: boolean | undefined }): string {
  const paint: Paint = (style, text) => (options.color ? styleText(style, text, { validateStream: false }) : text);
  const { implementation, recipe } = report.adapter;

  const problem = ({ shown, others }: Problem): string[] => [
    `${paint("red", shown.verdict.toUpperCase())}  ${paint("bold", shown.id)}${rulesOf(shown)}`,
    ...failureLines(shown, report, options).map(indent),
    ...(others.length > 0 ? [indent(`${"also:".padEnd(9)} ${named(others)}`)] : []),
  ];
  const list = (title: string, lines: string[]): string[] => section(paint("bold", title), lines);
  const [verdict, ...notes] = conclusionOf(report);

  return page([
    [
      paint("bold", `Countersign conformance: ${escapeTerminal(clip(implementation))}`),
      ...(recipe ? [`Recipe: ${escapeTerminal(clip(recipe, 1000))}`] : []),
      paint("dim", "Can a tool call run without a person's yes to that very call? Each case changes one thing in an"),
      paint("dim", "honest run, and passes only if the honest run succeeds and the changed one is handled rightly."),
    ],
    ...sectionsOf(report.results).flatMap(({ heading, problems }) => [
      [paint("bold", `== ${heading} ==`)],
      ...problems.map(problem),
    ]),
    list(
      "Not applicable",
      notApplicableRows(report).flatMap(({ name, results }) => [escapeTerminal(name), indent(named(results))]),
    ),
    list(
      "Remove from the baseline",
      report.staleBaseline.map(({ id, reason }) => `${escapeTerminal(id)} ${reason}`),
    ),
    ...tablesOf(report).map(({ title, rows }) =>
      list(`By ${title.toLowerCase()}`, title === "Attack" ? runningLines(rows, paint) : tableLines(rows, paint)),
    ),
    [`${report.ok ? paint("green", "OK") : paint("red", "FAILED")}  ${verdict}`, ...notes],
  ]);
}

function tableLines(rows: readonly Row[], paint: Paint): string[] {
  const width = Math.max(...rows.map(({ name }) => name.length));
  return rows.map(({ name, results }) => {
    const counts = countsOf(results).replace(/^\d+/, (passed) => passed.padStart(4));
    return `${name.padEnd(width)}  ${paint(colorOf(results), counts)}`;
  });
}

/** Many short rows, several to a line, as passed out of those that apply. */
function runningLines(rows: readonly Row[], paint: Paint): string[] {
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
  if (results.some((result) => wentWrong(result) && !result.known)) return "red";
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
