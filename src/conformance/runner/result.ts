/** From the outcome of a case's script to its entry in the report. */
import { type Finding, honestYesCompletes } from "../case.ts";
import { clip } from "../clip.ts";
import { fromNearDifference } from "../difference.ts";
import { harmOfBreaking } from "../harm.ts";
import type { Result } from "../report.ts";
import type { ListedCase } from "../selection.ts";
import type { Outcome } from "./outcome.ts";

const longestText = 1000;

/** The result of a case whose own script had this outcome. */
export function resultOf(listed: ListedCase, outcome: Outcome): Result {
  const { id, profile, attack, rules, invariant, level, summary } = listed;
  const { verdict, trace } = outcome;
  const result: Result = { id, profile, attack, rules, invariant, level, summary, verdict };
  switch (outcome.verdict) {
    case "pass":
      return result;
    case "notApplicable":
      return { ...result, reason: outcome.reason, declined: outcome.declined };
    case "error":
      return { ...result, reason: outcome.reason, cause: outcome.cause, trace };
    case "fail": {
      const { finding } = outcome;
      const cause = finding.cause ?? ("sequences" in listed ? symptomOf(finding) : summary);
      return { ...result, ...failureOf({ ...finding, cause }, result), trace };
    }
  }
}

/**
 * The result of a case whose honest run had this outcome. That says nothing about the rule that the case is for.
 *
 * @param summary is the honest run's, if it is a case too.
 */
export function resultOfControl(listed: ListedCase, outcome: Outcome, summary: string | undefined): Result {
  if (outcome.verdict !== "fail") return { ...resultOf(listed, outcome), inControl: true };
  const { invariant = honestYesCompletes, cause = summary ?? symptomOf(outcome.finding) } = outcome.finding;
  return { ...resultOf(listed, { ...outcome, finding: { ...outcome.finding, invariant, cause } }), inControl: true };
}

function failureOf(finding: Finding & { readonly cause: string }, claimed: Result): Partial<Result> {
  const { attack = claimed.attack, rules = claimed.rules, invariant = claimed.invariant } = finding;
  const { level = claimed.level, harm = harmOfBreaking(invariant), cause, told, explorer } = finding;
  const [expected, actual] = fromNearDifference(finding.expected, finding.actual, longestText / 2);
  return {
    attack,
    rules,
    invariant,
    level,
    harm,
    cause: clip(cause, longestText),
    expected: clip(expected, longestText),
    actual: clip(actual, longestText),
    toAgent: told === undefined || told === null ? undefined : clip(JSON.stringify(told), longestText),
    explorer,
  };
}

/** Stands for a cause that neither the finding nor its case names. */
function symptomOf({ expected, actual }: Finding): string {
  const [wanted, got] = fromNearDifference(expected, actual, 30);
  return `Expected ${clip(wanted, 60)}, got ${clip(got, 60)}.`;
}
