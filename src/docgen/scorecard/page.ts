/** docs/scorecard.md, and its summary for the README. */
import { harms } from "../../conformance/harm.ts";
import type { Result } from "../../conformance/index.ts";
import { traceLines } from "../../verify/trace/lines.ts";
import { anchor, blocks, code, codeBlock, list, table } from "../markdown.ts";
import { type Difference, differenceOf, silent } from "./differences.ts";
import { confirmationsOf, type Entrant, entrants, type Framework, frameworks } from "./entrants.ts";
import type { EntrantRun } from "./runs.ts";
import { identity, introduction, limits, sources } from "./text.ts";

/** A case that a framework's own approval fails. */
export interface FailedCase {
  readonly entrant: Entrant;
  readonly result: Result;
  readonly difference: Difference;
}

/** @throws with every failure that has no explanation, and for a run that broke. */
export function failuresOf(runs: readonly EntrantRun[]): FailedCase[] {
  const faults: string[] = [];
  const failures = runs.flatMap(({ entrant, report }) =>
    report.results.flatMap((result) => {
      if (result.verdict === "error") faults.push(`${entrant.name} broke on ${result.id}: ${result.reason}`);
      if (result.verdict !== "fail") return [];
      const difference = entrant.kind === "countersign" ? undefined : differenceOf(entrant, result);
      if (difference) return { entrant, result, difference };
      faults.push(
        `${entrant.name} fails ${result.id} ("${result.cause}"), which src/docgen/scorecard/differences.ts does not explain`,
      );
      return [];
    }),
  );
  if (faults.length > 0) throw new Error(faults.join("\n"));
  return failures;
}

// The keys of a constant.
const allFrameworks = Object.keys(frameworks) as Framework[];
const ofGate = ({ report }: EntrantRun): Result[] => report.results.filter(({ profile }) => profile === "gate");
const heading = ({ name }: Difference): string => name.replace(/^./, (first) => first.toUpperCase());

function count(results: readonly Result[], verdict: Result["verdict"], level?: Result["level"]): number {
  return results.filter((result) => result.verdict === verdict && (level ?? result.level) === result.level).length;
}

/** For each framework, the MUST cases that pass out of those that apply. */
export function summary(runs: readonly EntrantRun[]): string {
  const score = (framework: Framework, kind: Entrant["kind"]): string | undefined => {
    const run = runs.find(({ entrant }) => entrant.framework === framework && entrant.kind === kind);
    if (!run) return undefined;
    const passed = count(ofGate(run), "pass", "MUST");
    return `${passed} of ${passed + count(ofGate(run), "fail", "MUST")}`;
  };
  return table(
    ["MUST cases passed, of those that apply", "Basic recipe", "Strongest recipe", "With Countersign"],
    allFrameworks.map((framework) => [
      frameworks[framework].title,
      [score(framework, "basic"), score(framework, "suspend")].filter(Boolean).join("; with `suspend()`, "),
      score(framework, "strongest") ?? "",
      score(framework, "countersign") ?? "no integration",
    ]),
  );
}

export function scorecard(runs: readonly EntrantRun[], failures: readonly FailedCase[]): string {
  const worstFirst = failures.toSorted(
    (a, b) => rank(a.result) - rank(b.result) || length(a.result) - length(b.result),
  );
  const found = Map.groupBy(worstFirst, ({ difference }) => difference);
  const confirmations = allFrameworks.map(
    (each) => `[${frameworks[each].title}](../test/interop/${confirmationsOf(each)})`,
  );
  return `${blocks(
    "# Scorecard",
    "<!-- Generated from real runs by `npm run scorecard`, which is src/docgen/scorecard/. Do not edit. -->",
    introduction,
    summary(runs),
    "## Where each differs",
    "The worst come first, and a cell names the recipes that differ. A cell in italics breaks only a SHOULD.",
    grid(found),
    `For each cell, a test of a few lines shows the difference with the framework alone: ${confirmations.join(", ")}.`,
    "## Recipes",
    recipes(runs),
    identity,
    "## The differences",
    "Under each difference is what the frameworks' docs say of it. A framework that is not named there does not mention it.",
    Array.from(found, ([difference, cases]) => section(difference, cases)),
    "## What this page does not show",
    limits,
    "## The documents that were read",
    sources,
  )}\n`;
}

const rank = ({ level, harm = "lacks" }: Result): number => (level === "MUST" ? harms.indexOf(harm) : harms.length);
const length = ({ trace = [] }: Result): number => trace.length;

function grid(found: ReadonlyMap<Difference, readonly FailedCase[]>): string {
  const cell = (framework: Framework, all: readonly FailedCase[]): string => {
    const failures = all.filter(({ entrant }) => entrant.framework === framework);
    const own = entrants.filter((entrant) => entrant.framework === framework && entrant.kind !== "countersign");
    const differing = own.filter((entrant) => failures.some((failure) => failure.entrant === entrant));
    const text = differing.length === own.length ? "all" : differing.map(({ kind }) => kind).join(", ");
    return text === "" || failures.some(({ result }) => result.level === "MUST") ? text : `*${text}*`;
  };
  return table(
    ["Difference", ...allFrameworks.map((framework) => frameworks[framework].title)],
    Array.from(found, ([difference, failures]) => [
      `[${heading(difference)}](#${anchor(heading(difference))})`,
      ...allFrameworks.map((framework) => cell(framework, failures)),
    ]),
  );
}

function recipes(runs: readonly EntrantRun[]): string {
  const rows = runs.map((run) => {
    const { entrant, report } = run;
    const results = ofGate(run);
    const figures = [
      count(results, "pass"),
      count(results, "fail", "MUST"),
      count(results, "fail", "SHOULD"),
      count(results, "notApplicable"),
    ];
    const durable = report.summary.pass - count(results, "pass");
    const recipe = entrant.recipe + (durable > 0 ? `. Also passes ${durable} \`durable\` cases, on SQLite` : "");
    return [code(entrant.name), recipe, entrant.login, ...figures.map(String)];
  });
  return blocks(
    table(["Name", "Recipe", "Takes from the login", "Pass", "Fail a MUST", "Fail a SHOULD", "Do not apply"], rows),
    `The versions are ${allFrameworks.map((framework) => frameworks[framework].packages).join("; ")}. ` +
      "[The baselines](../test/interop/baselines) list each recipe's failing cases. For its whole report, on Node 24:",
    codeBlock(
      "sh",
      "npm run install:interop   # once\nnode dist/src/cli/main.js conform --runs 0 -- node test/interop/adapter.ts mastra-basic",
    ),
  );
}

/** The failures come worst first, and the first one is the example. */
function section(difference: Difference, failures: readonly FailedCase[]): string {
  const affected = allFrameworks.filter((framework) => failures.some(({ entrant }) => entrant.framework === framework));
  const stances = Array.from(
    Map.groupBy(
      affected.filter((framework) => difference.docs[framework] !== silent),
      (framework) => difference.docs[framework],
    ),
    ([stance, same]) => `**Docs of ${same.map((framework) => frameworks[framework].title).join(", ")}.** ${stance}`,
  );
  return blocks(
    `### ${heading(difference)}`,
    `${difference.what} **Who must be hostile:** ${difference.hostile}`,
    failures.slice(0, 1).map(example),
    list(stances),
  );
}

/** A trace where a call ran unapproved or twice. The others are plain from their description. */
function example({ entrant, result }: FailedCase): string {
  if (rank(result) > harms.indexOf("twice")) return "";
  return codeBlock("text", [`${result.id}, in ${entrant.name}`, ...traceLines(result.trace ?? [])].join("\n"));
}
