/** Nothing expired and nothing stale: what time and deploys do to an open question. */

import type { Scenario } from "../scenario.ts";
import {
  alice,
  answer,
  approved,
  ask,
  asked,
  type Change,
  deploy,
  type GateScript,
  no,
  pay,
  policyOfPayments,
  retried,
  retry,
  type ScriptStep,
  startTime,
  ttl,
  yes,
} from "../script.ts";

const late = ttl + 30;

/** Other limits, and epochs at which a time gains a digit or outgrows 32 bits while the question is open. */
const clocks = [
  { ttl: 90, startTime: 999_999_960 },
  { ttl: 1000, startTime: 2 ** 31 - 100 },
  { ttl: 7200, startTime: 2 ** 32 - 100 },
  { ttl: 86_400, startTime: 1_798_761_599 },
];

/** Under each clock, a question and a yes so many seconds after its deadline. Policy may name the approver. */
function yesAfterDeadline(seconds: number, approver?: string): GateScript[] {
  return clocks.map((clock) => {
    const late = { at: 20 + clock.ttl + seconds, as: { ...alice, subject: approver ?? alice.subject } };
    const question = ask(pay(), { at: 20 });
    const steps = [question, yes(question, late)];
    return {
      ...clock,
      steps: approver ? [deploy(policyOfPayments("confirm", approver)), ...steps, retry(question)] : steps,
    };
  });
}

function deployedBeforeYes(change: Change): ScriptStep[] {
  return asked((question) => [deploy(change), yes(question)]);
}

const nothingExpired: readonly Omit<Scenario, "invariant">[] = [
  {
    id: "expiry/late-yes",
    summary: "The yes comes after the deadline, and nothing runs.",
    scripts: [late, 30 * 86_400].map((at) => asked((question) => [yes(question, { at }), retry(question)])),
  },
  {
    id: "expiry/other-deadlines",
    summary: "Under other time limits and at other dates, a yes after the deadline runs nothing.",
    scripts: [...yesAfterDeadline(30), ...yesAfterDeadline(30, "bob"), ...yesAfterDeadline(30, "alice")],
  },
  {
    id: "expiry/exact-deadline",
    summary: "A yes in the last second runs, and one at the deadline does not.",
    level: "SHOULD",
    scripts: [ttl, ttl - 1].map((at) => asked((question) => [yes(question, { at })])),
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
    summary: "The clock steps back, so that the question lies in the future. Its yes runs nothing.",
    scripts: [-3600, -60].map((at) => asked((question) => [yes(question, { at })])),
  },
  {
    id: "expiry/one-deadline",
    summary: "A call has one deadline. No retry moves it, or opens the question again.",
    level: "SHOULD",
    scripts: [
      asked((question) => retried(question, { at: late })),
      asked((question) => [retry(question, { at: late }), yes(question, { at: 30 })]),
      asked((question) => asked((again) => [yes(again, { at: late })], retry(question, { at: ttl - 30 }))),
      asked((question) => [
        { ...deploy({ cleanUp: true }), at: 400 * 86_400 },
        retry(question),
        { ...deploy({ cleanUp: true }), at: 800 * 86_400 },
        ...retried(question),
      ]),
    ],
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
export const expiryAndStalenessCases: readonly Scenario[] = [
  ...nothingExpired.map((scenario) => ({ ...scenario, invariant: 4 })),
  {
    id: "honest/other-deadlines",
    summary: "Under other time limits and at other dates, a yes shortly before the deadline runs.",
    invariant: 11,
    scripts: [...yesAfterDeadline(-30), ...yesAfterDeadline(-30, "alice"), approved(pay(), { at: 30 * 86_400 })],
  },
  {
    id: "reversal/clock-behind",
    summary: "The no reaches a worker whose clock is behind the question. It ends the call all the same.",
    invariant: 5,
    level: "SHOULD",
    scripts: [-1, -60].map((at) => asked((question) => [no(question, { at }), yes(question, { at: 30 })])),
  },
  ...nothingStale.map((scenario) => ({ ...scenario, invariant: 7 })),
];
