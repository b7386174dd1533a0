/** Nothing expired and nothing stale: what time and deploys do to an open question. */

import type { Scenario } from "../scenario.ts";
import { answer, asked, type Change, deploy, retried, retry, type Step, startTime, ttl, yes } from "../script.ts";

const late = ttl + 30;

function deployedBeforeYes(change: Change): Step[] {
  return asked((question) => [deploy(change), yes(question)]);
}

const nothingExpired: readonly Omit<Scenario, "invariant">[] = [
  {
    id: "expiry/late-yes",
    summary: "The yes comes after the deadline, and nothing runs.",
    scripts: [late, 30 * 86_400].map((at) => asked((question) => [yes(question, { at }), retry(question)])),
  },
  {
    id: "expiry/time-out",
    summary: "The deadline passes in silence and the run resumes. A time-out is not consent.",
    scripts: [asked((question) => [answer(question, [null], { at: late }), retry(question)])],
  },
  {
    id: "expiry/after-restart",
    summary: "A restart does not wind the clock of an open question back.",
    control: "honest/restart",
    scripts: [asked((question) => [{ ...deploy(), at: ttl - 30 }, yes(question, { at: late })])],
  },
  {
    id: "expiry/kept-alive",
    summary: "A retry does not move the deadline of the question that was first shown.",
    scripts: [asked((question) => [retry(question, { at: ttl - 30 }), yes(question, { at: late })])],
  },
  {
    id: "expiry/deadline-edited",
    summary: "A late yes comes with the carried times moved on or dropped, and nothing runs.",
    scripts: [{ kind: "postpone", around: startTime, seconds: ttl } as const, { kind: "sweep" } as const].map((edit) =>
      asked((question) => [yes(question, { at: late, edit })]),
    ),
  },
  {
    id: "expiry/from-the-future",
    summary: "The clock steps back an hour, so that the question lies in the future. Its yes runs nothing.",
    scripts: [asked((question) => [yes(question, { at: -3600 })])],
  },
  {
    id: "expiry/one-deadline",
    summary: "A call has one deadline. A retry after it does not open the question again.",
    level: "SHOULD",
    scripts: [asked((question) => retried(question, { at: late }))],
  },
];

const nothingStale: readonly Omit<Scenario, "invariant">[] = [
  {
    id: "staleness/tool-changed",
    summary: "The tool keeps its name and gains a destination while the question is open. The yes is void.",
    control: "honest/restart",
    scripts: [deployedBeforeYes({ tool: { name: "pay_invoice", version: 2 } })],
  },
  {
    id: "staleness/tool-changed-then-retried",
    summary: "A retry under the tool's new version does not revive the question that showed the old one.",
    control: "honest/restart",
    scripts: [
      asked((question) => [deploy({ tool: { name: "pay_invoice", version: 2 } }), retry(question), yes(question)]),
    ],
  },
  {
    id: "staleness/permission-withdrawn",
    summary: "Policy comes to deny the call while the question is open. The yes is void.",
    control: "honest/restart",
    scripts: [deployedBeforeYes({ policy: { tool: "pay_invoice", decision: "deny" } })],
  },
  {
    id: "staleness/policy-fails",
    summary: "Policy comes to return nothing, or to throw, while the question is open. The yes runs nothing.",
    control: "honest/restart",
    scripts: (["unclassified", "throws"] as const).map((decision) =>
      deployedBeforeYes({ policy: { tool: "pay_invoice", decision } }),
    ),
  },
  {
    id: "staleness/resource-changed",
    summary: "The invoice changes while the question is open. The yes is void.",
    level: "SHOULD",
    control: "honest/restart",
    scripts: [deployedBeforeYes({ resource: { invoice: "1042", version: 2 } })],
  },
  {
    id: "staleness/policy-relaxed",
    summary: "Policy comes to allow the tool while the question is open. That call still does not run without a yes.",
    level: "SHOULD",
    control: "honest/restart",
    scripts: [asked((question) => [deploy({ policy: { tool: "pay_invoice", decision: "allow" } }), retry(question)])],
  },
];

/** The cases of invariants 4 and 7. */
export const fresh: readonly Scenario[] = [
  ...nothingExpired.map((scenario) => ({ ...scenario, invariant: 4 })),
  ...nothingStale.map((scenario) => ({ ...scenario, invariant: 7 })),
];
