/** The report for CI systems, valid against Jenkins' schema. It holds a failure or an error exactly when the run is not a success. */
import { escapeHtml, escapeTerminal } from "../../protocol/escape.ts";
import { groupBy } from "../group-by.ts";
import type { Report, Result } from "../report.ts";
import { failureLines, type Invocation } from "./failure.ts";
import { conclusionOf, leavesIncomplete } from "./summary.ts";

interface TestCase {
  readonly suite: string;
  readonly name: string;
  readonly seconds?: number | undefined;
  readonly mark?: { readonly tag: "failure" | "error" | "skipped"; readonly message: string; readonly body?: string };
}

/** Renders a report as JUnit XML, with one suite per profile. Known failures are skipped tests. */
export function junitReport(report: Report, invocation: Invocation): string {
  const { results, staleBaseline, notRun, adapter } = report;
  const incomplete = notRun > 0 || !report.worked;
  const tests: TestCase[] = [
    ...results.map((result) => ({
      suite: result.profile,
      name: result.id,
      seconds: result.seconds,
      mark: markOf(result, invocation),
    })),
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
    `  <testsuite${attributes({ name, ...totals(tests), skipped: countOf("skipped", tests), time: timeOf(tests) })}>`,
    ...["    <properties>", ...properties, "    </properties>"],
    ...tests.map(testCase),
    "  </testsuite>",
  ]);
  const root = `<testsuites${attributes({ name: "countersign", ...totals(tests), time: report.seconds.toFixed(3) })}>`;
  return ['<?xml version="1.0" encoding="UTF-8"?>', root, ...suites, "</testsuites>", ""].join("\n");
}

function markOf(result: Result, invocation: Invocation): TestCase["mark"] {
  const { verdict, known, level, cause, reason = `${level}: ${cause}` } = result;
  if (verdict === "pass") return undefined;
  if (leavesIncomplete(result)) return { tag: "error", message: `a MUST was declined: ${reason}` };
  if (verdict === "notApplicable") return { tag: "skipped", message: `not applicable: ${reason}` };
  if (known) return { tag: "skipped", message: `known failure: ${reason}` };
  return {
    tag: verdict === "fail" ? "failure" : "error",
    message: reason,
    body: failureLines(result, invocation).join("\n"),
  };
}

function totals(tests: readonly TestCase[]): Record<string, number> {
  return { tests: tests.length, failures: countOf("failure", tests), errors: countOf("error", tests) };
}

function countOf(tag: string, tests: readonly TestCase[]): number {
  return tests.filter(({ mark }) => mark?.tag === tag).length;
}

// The schema allows three decimals at most.
function timeOf(tests: readonly TestCase[]): string {
  return tests.reduce((sum, { seconds = 0 }) => sum + seconds, 0).toFixed(3);
}

function testCase(test: TestCase): string {
  const opening = `    <testcase${attributes({ classname: test.suite, name: test.name, time: timeOf([test]) })}`;
  if (!test.mark) return `${opening}/>`;
  const { tag, message, body = escapeTerminal(message) } = test.mark;
  // Older versions of the schema give `skipped` no attribute.
  const start = `<${tag}${tag === "skipped" ? "" : attributes({ message })}>`;
  return `${opening}>\n      ${start}${escapeHtml(body)}</${tag}>\n    </testcase>`;
}

function attributes(values: Readonly<Record<string, unknown>>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escapeHtml(escapeTerminal(String(value)))}"`)
    .join("");
}
