/** The report for a pull request or a CI job's summary. An adapter's text appears only as code, where it is inert. */
import { escapeTerminal } from "../../protocol/escape.ts";
import { counted } from "../../verify/explain/layout.ts";
import { clip } from "../clip.ts";
import { type Report, type Result, tally } from "../report.ts";
import { type Cause, causesOf } from "./causes.ts";
import { failureLines, type Invocation } from "./failure.ts";
import { code, codeBlock } from "./markdown-code.ts";
import { conclusionOf, generatedAttacks, type ResultGroup, statusOf, tablesOf, unjudged } from "./summary.ts";

/** Renders a report as GitHub-flavoured Markdown. */
export function markdownReport(report: Report, invocation: Invocation): string {
  const { implementation, recipe } = report.adapter;
  const causes = causesOf(report.results);
  const inFull = ({ number, sentence, shown, others }: Cause): string[] => [
    `## ${number}. ${inert(shown.id)}`,
    codeBlock("text", [escapeTerminal(sentence), ...failureLines(shown, invocation)].join("\n")),
    ...(others.length > 0 ? [`The same cause: ${ids(others)}.`] : []),
  ];
  const inBrief = ({ number, heading, sentence, others }: Cause): string =>
    `${number}. **${heading}** (${counted(others.length + 1, "case")}): ${inert(sentence)}`;
  const list = (title: string, items: string[]): string[] =>
    items.length > 0 ? [`## ${title}`, items.map((item) => `- ${item}`).join("\n")] : [];

  const blocks = [
    `# Countersign conformance: ${inert(clip(implementation))}`,
    ...(recipe ? [`Recipe: ${inert(clip(recipe, 1000))}`] : []),
    `**${statusOf(report)}.** ${conclusionOf(report).join(" ")}`,
    ...(causes.length > 0 ? [causes.map(inBrief).join("\n")] : []),
    ...causes.flatMap(inFull),
    "## Counts",
    ...tablesOf(report).map(({ title, rows }) => table(title, rows)),
    ...list(
      "Generated attacks",
      generatedAttacks(report).map(([id, outcome]) => `${inert(id)}: ${outcome}`),
    ),
    ...list(
      "In the baseline",
      report.results.filter(({ known }) => known).map(({ id }) => inert(id)),
    ),
    ...unjudged(report).flatMap(({ title, rows }) =>
      list(
        title,
        rows.map(({ name, results }) => `${inert(name)}: ${ids(results)}`),
      ),
    ),
    ...list(
      "Remove from the baseline",
      report.staleBaseline.map(({ id, reason }) => `${inert(id)} ${reason}`),
    ),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function table(title: string, rows: readonly ResultGroup[]): string {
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
