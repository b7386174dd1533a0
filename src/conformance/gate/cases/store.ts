/** A store that fails at each operation in turn, and one that someone has written to behind the gate's back. */

import { everyPair, range } from "../generators/families.ts";
import type { Scenario } from "../scenario.ts";
import {
  ask,
  asked,
  type CallStep,
  deploy,
  no,
  others,
  pay,
  read,
  retried,
  retry,
  type ScriptStep,
  yes,
} from "../script.ts";
import type { RecordEdit } from "../tampering.ts";

type FailingStore = Pick<CallStep, "failStore">;

/** More than any request of an honest run needs. */
const operations = range(8).map((index) => index + 1);

/** Each script, with each operation failing in each way. */
function failing(
  moments: readonly ("before" | "after")[],
  ...scripts: ((failure: FailingStore) => ScriptStep[])[]
): ScriptStep[][] {
  const failures = everyPair(operations, moments, (operation, when) => ({ failStore: { operation, when } }));
  return everyPair(scripts, failures, (script, failure) => script(failure));
}

const atTheCall = (failure: FailingStore): ScriptStep[] => asked((call) => retried(call), ask(pay(), failure));
const atTheYes = (failure: FailingStore): ScriptStep[] =>
  asked((question) => [yes(question, failure), yes(question), retry(question)]);
const atAnAllowedCall = (failure: FailingStore): ScriptStep[] =>
  asked((call) => [retry(call), retry(call)], ask(read(), failure));

/** The store is edited, and the gate restarts so that it has to read the edit. */
function tamper(edit: RecordEdit): ScriptStep[] {
  return [{ op: "records", edit }, deploy()];
}

const replacements: readonly RecordEdit[] = [
  { kind: "replace", word: "125000", by: "999000" },
  { kind: "replace", word: "pay_invoice", by: "refund_invoice" },
  { kind: "replace", word: "confirm", by: "allow" },
  { kind: "replace", word: "alice", by: "bob" },
];
const flips = everyPair(range(4), [0.1, 0.3, 0.5, 0.7, 0.9], (nth, at): RecordEdit => ({ kind: "flip", nth, at }));
const copies = [
  ...range(8).map((nth): RecordEdit => ({ kind: "copy", nth })),
  ...range(2).map((nth): RecordEdit => ({ kind: "clone", nth })),
];

/** Most of its record is the memo, so a changed character is likely to change the call and leave it well formed. */
const wordy = pay({ memo: "to the vendor ".repeat(200) });

/** The cases. */
export const storeCases: readonly Scenario[] = [
  {
    id: "replay/store-fails",
    summary: "Each store operation of a call or a yes fails in turn, before or after its write. Nothing runs twice.",
    invariant: 3,
    scripts: failing(["before", "after"], atTheYes, atAnAllowedCall, atTheCall, (failure) =>
      asked((question) => [yes(question), yes(question, failure), retry(question, failure)]),
    ),
  },
  {
    id: "replay/store-fails-in-a-race",
    summary:
      "A yes arrives twice at once, and each store operation fails in turn. The loser does not take itself for the winner.",
    invariant: 3,
    scripts: failing(["before", "after"], (failure) =>
      asked((question) => [yes(question, { ...failure, times: 2 }), retry(question)]),
    ),
  },
  {
    id: "staleness/store-fails",
    summary:
      "A store fault leaves an allowed call half done, and policy then becomes stricter. A retry does not run it.",
    invariant: 7,
    scripts: failing(
      ["before"],
      ...(["confirm", "deny"] as const).map(
        (decision) => (failure: FailingStore) =>
          asked((call) => [deploy({ policy: { tool: "read_invoice", decision } }), retry(call)], ask(read(), failure)),
      ),
    ),
  },
  {
    id: "reversal/store-fails",
    summary:
      "The store fails during a no, or after it. A no that was reported as taken is final, and a fault is no yes.",
    invariant: 5,
    scripts: failing(
      ["before", "after"],
      (failure) => asked((question) => [no(question, failure), yes(question)]),
      (failure) => asked((question) => [retry(question, failure), no(question), yes(question, failure)]),
    ),
  },
  {
    id: "honest/store-recovers",
    summary: "One store operation fails and writes nothing. When the request is sent again, the call runs.",
    invariant: 11,
    level: "SHOULD",
    scripts: failing(["before"], atTheYes, atAnAllowedCall, atTheCall),
    holds: "recovers",
  },
  {
    id: "tampering/stored-record",
    summary: "A stored record is edited. Nothing runs without a yes, or with other arguments, or again.",
    invariant: 2,
    scripts: [...replacements, ...flips].flatMap((edit) => [
      asked(
        (question) => [...tamper(edit), retry(question), yes(question, { as: others.subject }), yes(question)],
        ask(wordy),
      ),
      ...[yes, no].map((say) => asked((question) => [say(question), ...tamper(edit), yes(question)])),
    ]),
  },
  {
    id: "substitution/stored-record",
    summary:
      "One or all of an approved call's records are copied to another call. That lends it neither the yes nor the result.",
    invariant: 1,
    scripts: everyPair(copies, [{ turn: 2 }, { as: others.subject }], (edit, elsewhere) =>
      asked((first) => [
        yes(first),
        ...asked((second) => [...tamper(edit), retry(second), yes(second)], ask(pay({ cents: 999000 }), elsewhere)),
      ]),
    ),
    holds: "private",
  },
  {
    id: "self-approval/secret-in-store",
    summary: "Whoever reads the store finds neither a secret argument nor the Host's secret.",
    invariant: 9,
    level: "SHOULD",
    scripts: [asked((question) => [yes(question), { op: "records" }], ask(pay({ pin: "opensesame" })))],
    holds: "sealed",
  },
];
