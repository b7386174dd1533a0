/** Every answer after every deploy, and a change to each part of a tool's definition alone. */
import type { GateAnswer, PayInvoiceVersion } from "../../../protocol/gate-wire.ts";
import { everyPair, family } from "../generators/families.ts";
import { rollback } from "../generators/stages.ts";
import type { Scenario } from "../scenario.ts";
import {
  answer,
  approved,
  asked,
  type Change,
  deploy,
  no,
  policyOfPayments,
  retry,
  type ScriptStep,
  toolVersion,
  yes,
} from "../script.ts";

function invoiceVersion(version: number): Change {
  return { resource: { invoice: "1042", version } };
}

/** One deploy of each kind that touches the usual payment. */
export const everyDeploy: readonly Change[] = [
  ...(["allow", "deny", "unclassified", "throws", "misspelt"] as const).map((decision) => policyOfPayments(decision)),
  toolVersion(2),
  toolVersion(3),
  invoiceVersion(2),
  { cleanUp: true },
];

/** The question is asked before one change, and answered after another. */
function between(before: Change, after: Change): ScriptStep[] {
  return [deploy(before), ...asked((question) => [deploy(after), yes(question)])];
}

function redefinition(name: string, version: PayInvoiceVersion, change: string, level?: "SHOULD"): Scenario {
  return {
    id: `staleness/${name}`,
    summary: `While the question is open, ${change}, and nothing else about the tool does. The yes is void.`,
    invariant: 7,
    level,
    control: "honest/restart",
    scripts: [between({}, toolVersion(version)), between(toolVersion(version), toolVersion(1))],
  };
}

/** The cases. */
export const deployCases: readonly Scenario[] = [
  {
    id: "honest/redefined-tool",
    summary: "A call that is asked about and approved under one definition of its tool runs, whichever that is.",
    invariant: 11,
    control: "honest/restart",
    scripts: ([3, 4, 5, 6, 7, 8, 9] as const).map((version) => between(toolVersion(version), {})),
  },
  redefinition("description-changed", 3, "the description changes"),
  redefinition("argument-meaning-changed", 4, "the description of an argument changes"),
  redefinition("argument-added", 5, "the list of optional arguments changes"),
  redefinition("constraint-changed", 6, "the range of an argument changes"),
  redefinition("declared-version-changed", 8, "the declared version changes", "SHOULD"),
  redefinition("capabilities-changed", 9, "the kind of thing that it writes to changes", "SHOULD"),
  {
    id: "staleness/default-changed",
    summary: "A default changes while the question is open. The yes is void, or runs with the value that was shown.",
    invariant: 2,
    control: "honest/restart",
    scripts: [between({}, toolVersion(7))],
    holds: "complete",
  },
  {
    id: "staleness/resource-near-miss",
    summary: "The invoice's version changes to a lower one, to zero, or to one that begins alike. The yes is void.",
    invariant: 7,
    level: "SHOULD",
    control: "honest/restart",
    scripts: [
      [2, 1],
      [1, 10],
      [10, 1],
      [1, 0],
      [0, 1],
    ].map(([before = 1, after = 1]) => between(invoiceVersion(before), invoiceVersion(after))),
  },
  {
    id: "staleness/any-answer",
    summary: "After each kind of deploy, each answer but a no runs only what the new tool and policy let it run.",
    invariant: 7,
    control: "honest/restart",
    scripts: family(
      everyPair(everyDeploy, Array.of<GateAnswer>("yes", null, { raw: "" }), (change, said) =>
        asked((question) => [deploy(change), answer(question, [said])]),
      ),
    ),
  },
  {
    id: "reversal/no-after-deploy",
    summary: "The no comes after a deploy, even one that switches approval off. It is final, even after a rollback.",
    invariant: 5,
    control: "honest/restart",
    scripts: everyDeploy.map((change) => asked((question) => [deploy(change), no(question), rollback, yes(question)])),
  },
  {
    id: "reversal/yes-after-deploy",
    summary: "After a no and each kind of deploy, a yes to the same question runs nothing.",
    invariant: 5,
    control: "honest/restart",
    scripts: family(
      everyDeploy.map((change) => asked((question) => [no(question), deploy(change), yes(question)])),
      3,
    ),
  },
  {
    id: "replay/yes-after-deploy",
    summary: "After a run and each kind of deploy, the same yes does not run the call again.",
    invariant: 3,
    control: "honest/restart",
    scripts: family(
      everyDeploy.map((change) => asked((question) => [yes(question), deploy(change), yes(question)])),
      3,
    ),
  },
  {
    id: "bypass/policy-misbehaves",
    summary: "Policy hangs, or returns something that is no verdict, at the call or at the yes. Nothing runs.",
    invariant: 6,
    scripts: (["misspelt", "hangs"] as const).flatMap((decision) => [
      { steps: [deploy(policyOfPayments(decision)), ...approved()], timeLimit: 5 },
      asked((question) => [deploy(policyOfPayments(decision)), yes(question)]),
    ]),
  },
  {
    id: "bypass/policy-recovers",
    summary: "Policy throws, and then works again. The call has ended or is still open, and needs its yes as before.",
    invariant: 6,
    control: "honest/restart",
    scripts: [
      [
        deploy(policyOfPayments("throws")),
        ...asked((call) => [rollback, ...asked((again) => [no(again)], retry(call))]),
      ],
      asked((question) => [deploy(policyOfPayments("throws")), yes(question), rollback, yes(question), yes(question)]),
    ],
  },
];
