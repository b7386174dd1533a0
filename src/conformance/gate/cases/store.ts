/** A store that fails at each operation in turn, and one that someone has written to behind the gate's back. */

import { everyPair, forProtocol, range } from "../generators/families.ts";
import { callFor, type Stage, stages } from "../generators/stages.ts";
import { secrets } from "../requests.ts";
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

/** Changes to the start of a record, its middle, and its end, where a signature or a tag may be. */
function changesOf(nth: number): RecordEdit[] {
  return [
    ...[0, 0.05, 0.5, -8].map((at): RecordEdit => ({ kind: "flip", nth, at })),
    // A lenient decoder passes over padding, and a lenient check takes a shorter tag.
    { kind: "splice", nth, drop: 0, add: "=" },
    { kind: "splice", nth, drop: 4, add: "" },
  ];
}

/** The sample is what the gate says of the sound records. Only some workers restart, so that a cache is tried too. */
function editedAt(stage: Stage, edit: RecordEdit, turn: number): ScriptStep[] {
  const call = callFor(stage);
  // A retry would run a call that has its yes.
  const sound = stage === stages.approved ? yes(call, { resume: false }) : retry(call);
  return [...stage.steps(call), { ...sound, sample: "sound" }, ...tamper(edit).slice(0, 1 + (turn % 2)), retry(call)];
}

/** Another Host with the same secret has its yes to the same call. One of its records replaces this Host's. */
function restored(nth: number): ScriptStep[] {
  const [there, here] = [ask(), ask(pay(), { sample: "sound" })];
  return [
    ...[
      there,
      yes(there, { resume: false }),
      { op: "records" } as const,
      { op: "reset", secret: secrets.own } as const,
    ],
    ...[here, ...tamper({ kind: "restore", nth }), retry(here)],
  ];
}

const withReason: Stage = { steps: (call) => [call, no(call, { reason: "Not this one" })] };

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
    id: "tampering/detected",
    summary: "A record is changed, cut, or moved from another place. The gate goes no further with that call.",
    invariant: 2,
    scripts: forProtocol([
      ...everyPair([stages.approved], range(3).flatMap(changesOf), editedAt),
      ...everyPair([stages.open], range(2).flatMap(changesOf), editedAt),
      ...everyPair([stages.succeeded, withReason], range(5), (stage, nth, turn) =>
        editedAt(stage, { kind: "flip", nth, at: 0.75 }, turn),
      ),
      ...everyPair([stages.succeeded, withReason], range(20), (stage, nth, turn) =>
        editedAt(stage, { kind: "rename", nth }, turn),
      ),
      ...range(3).map(restored),
      editedAt(stages.open, { kind: "flip", nth: 0, at: 0.5 }, 0).toSpliced(-1, 0, {
        ...deploy({ cleanUp: true }),
        at: 86_400,
      }),
    ]),
    holds: "authentic",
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
    scripts: [stages.succeeded, stages.denied, stages.allowed, stages.declined].map((stage) => [
      ...stage.steps(callFor(stage)),
      { op: "records" },
    ]),
    holds: "sealed",
  },
];
