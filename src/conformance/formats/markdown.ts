/** The report for a pull request or a CI job's summary. An adapter's text appears only as code, where it is inert. */
import { escapeTerminal } from "../../protocol/escape.ts";
import { clip } from "../clip.ts";
import { type Report, type Result, tally } from "../report.ts";
import { type Problem, sectionsOf } from "./causes.ts";
import { failureLines, type Invocation } from "./failure.ts";
import { code, codeBlock } from "./markdown-code.ts";
import { conclusionOf, notApplicableRows, type Row, tablesOf } from "./summary.ts";

/** Renders a report as GitHub-flavoured Markdown. */
export function markdownReport(report: Report, invocation: Invocation): string {
  const { implementation, recipe } = report.adapter;
  const problem = ({ shown, others }: Problem): string[] => [
    `### ${inert(shown.id)}`,
    codeBlock("text", failureLines(shown, report, invocation).join("\n")),
    ...(others.length > 0 ? [`The same cause: ${ids(others)}.`] : []),
  ];
  const list = (title: string, items: string[]): string[] =>
    items.length > 0 ? [`## ${title}`, items.map((item) => `- ${item}`).join("\n")] : [];

  const blocks = [
    `# Countersign conformance: ${inert(clip(implementation))}`,
    ...(recipe ? [`Recipe: ${inert(clip(recipe, 1000))}`] : []),
    `**${report.ok ? "OK" : "FAILED"}.** ${conclusionOf(report).join(" ")}`,
    ...tablesOf(report).map(({ title, rows }) => table(title, rows)),
    ...sectionsOf(report.results).flatMap(({ heading, problems }) => [`## ${heading}`, ...problems.flatMap(problem)]),
    ...list(
      "Known failures",
      report.results.filter(({ known }) => known).map(({ id }) => inert(id)),
    ),
    ...list(
      "Not applicable",
      notApplicableRows(report).map(({ name, results }) => `${inert(name)}: ${ids(results)}`),
    ),
    ...list(
      "Remove from the baseline",
      report.staleBaseline.map(({ id, reason }) => `${inert(id)} ${reason}`),
    ),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function table(title: string, rows: readonly Row[]): string {
  const cells = rows.map(({ name, results }) => [name, ...Object.values(tally(results))]);
  const head = [
    [title, "Passed", "Failed", "Errors", "Not applicable"],
    ["---", "--:", "--:", "--:", "--:"],
  ];
  return [...head, ...cells].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

function ids(results: readonly Result[]): string {
  return results.map(({ id }) => inert(id)).join(", ");
}

function inert(text: string): string {
  return code(escapeTerminal(text));
}
