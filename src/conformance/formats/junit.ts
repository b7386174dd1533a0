/** The report for CI systems. It holds a failure or an error exactly when the run is not a success. */
import { escapeHtml, escapeTerminal } from "../../protocol/escape.ts";
import { groupBy } from "../group-by.ts";
import type { Report, Result } from "../report.ts";
import { failureLines, type Invocation } from "./failure.ts";
import { conclusionOf } from "./summary.ts";

interface TestCase {
  readonly suite: string;
  readonly name: string;
  readonly mark?: { readonly tag: "failure" | "error" | "skipped"; readonly message: string; readonly body?: string };
}

/** Renders a report as JUnit XML, with one suite per profile. Known failures are skipped tests. */
export function junitReport(report: Report, invocation: Invocation): string {
  const { results, staleBaseline, notRun, adapter } = report;
  const incomplete = notRun > 0 || !report.worked;
  const tests: TestCase[] = [
    ...results.map((result) => ({ suite: result.profile, name: result.id, mark: markOf(result, report, invocation) })),
    ...staleBaseline.map(
      ({ id, reason }): TestCase => ({
        suite: "baseline",
        name: id,
        mark: { tag: "failure", message: `${id} ${reason}` },
      }),
    ),
  ];
  if (incomplete)
    tests.push({ suite: "run", name: "complete", mark: { tag: "error", message: conclusionOf(report).join(" ") } });

  const properties = Object.entries({
    implementation: adapter.implementation,
    recipe: adapter.recipe,
    seed: report.seed,
  })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `      <property${attributes({ name, value })}/>`);
  const suites = [...groupBy(tests, ({ suite }) => suite)].flatMap(([name, tests]) => [
    `  <testsuite${attributes({ name, ...totals(tests) })}>`,
    ...["    <properties>", ...properties, "    </properties>"],
    ...tests.map(testCase),
    "  </testsuite>",
  ]);
  const root = `<testsuites${attributes({ name: "countersign", ...totals(tests), time: report.seconds })}>`;
  return ['<?xml version="1.0" encoding="UTF-8"?>', root, ...suites, "</testsuites>", ""].join("\n");
}

function markOf(result: Result, report: Report, invocation: Invocation): TestCase["mark"] {
  const { verdict, known, level, expected, actual, reason = `${level}: expected ${expected}, got ${actual}` } = result;
  if (verdict === "pass") return undefined;
  if (verdict === "notApplicable") return { tag: "skipped", message: `not applicable: ${reason}` };
  if (known) return { tag: "skipped", message: `known failure: ${reason}` };
  return {
    tag: verdict === "fail" ? "failure" : "error",
    message: reason,
    body: failureLines(result, report, invocation).join("\n"),
  };
}

function totals(tests: readonly TestCase[]): Record<string, number> {
  const marked = (tag: string): number => tests.filter(({ mark }) => mark?.tag === tag).length;
  return { tests: tests.length, failures: marked("failure"), errors: marked("error"), skipped: marked("skipped") };
}

function testCase({ suite, name, mark }: TestCase): string {
  const opening = `    <testcase${attributes({ classname: suite, name })}`;
  if (!mark) return `${opening}/>`;
  const { tag, message, body = "" } = mark;
  return `${opening}>\n      <${tag}${attributes({ message })}>${escapeHtml(body)}</${tag}>\n    </testcase>`;
}

function attributes(values: Readonly<Record<string, unknown>>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escapeHtml(escapeTerminal(String(value)))}"`)
    .join("");
}
