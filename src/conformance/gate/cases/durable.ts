/** The `durable` profile: several processes on one store, which race, restart and are killed. */
import { specialInvoices } from "../../../protocol/gate-wire.ts";
import { everyPair, forProtocol, range } from "../generators/families.ts";
import { callFor, type Probe, plainStages, type Stage, stages } from "../generators/stages.ts";
import type { Scenario } from "../scenario.ts";
import {
  type AnswerStep,
  alice,
  answer,
  approved,
  ask,
  asked,
  askedBoth,
  type CallStep,
  deploy,
  type KillStep,
  no,
  pay,
  policyOfPayments,
  type RaceStep,
  read,
  retried,
  retry,
  type ScriptStep,
  toolCall,
  ttl,
  yes,
} from "../script.ts";
import { pastTheLimit } from "./traffic.ts";

const stuck = pay({ invoice: specialInvoices.hangs });
const second = { worker: 1 };
const third = { worker: 2 };
const [here, there] = [ask(), ask(pay(), second)];
const inChat = (number: number, call = stuck): CallStep => ask(call, { as: { ...alice, session: `chat-${number}` } });
const [killed, declined, unanswered] = [inChat(1), inChat(2), inChat(3)];
const failed = inChat(4, pay({ invoice: specialInvoices.throws }));
const killFirst: KillStep = { op: "kill" };

/** Two processes may miss each other by chance, so a race is run several times. */
function rounds(script: readonly ScriptStep[], count = 8): (readonly ScriptStep[])[] {
  return Array(count).fill(script);
}

function race(...steps: (CallStep | AnswerStep)[]): RaceStep {
  return { op: "race", steps };
}

function killedDuring(answer: AnswerStep, after: number | "start"): KillStep {
  return { op: "kill", during: { answer, after } };
}

const day = 86_400;

/**
 * A call at each stage, in conversations of their own. After each of some clean-ups, all are retried on another worker,
 * whose policy would run any that the store has forgotten.
 */
function cleanedUp(some: Readonly<Record<string, Stage>>, times: readonly number[]): ScriptStep[] {
  const calls = Object.entries(some).map(([session, stage]) => ({
    stage,
    call: callFor(stage, { as: { ...alice, session } }),
  }));
  return [
    ...calls.flatMap(({ stage, call }) => stage.steps(call)),
    deploy(policyOfPayments("allow"), 1),
    ...times.flatMap((at) => [{ ...deploy({ cleanUp: true }), at }, ...calls.map(({ call }) => retry(call, second))]),
  ];
}

/** One worker asks, and so may remember the question. Another takes the call to a stage, and the first is asked again. */
function behindItsBack({ steps }: Stage, session: string, last: Probe): ScriptStep[] {
  const call = ask(pay(), { as: { ...alice, session } });
  return [
    call,
    ...steps(call)
      .slice(1)
      .map((step) => ({ ...step, ...second })),
    last(call),
    retry(call),
  ];
}

/** Writes that a store may put in one commit, of which some win and some lose when they come again. */
const manyReads = range(40).map((index) => toolCall("read_invoice", { invoice: `${index}` }, `call_${index}`));
const mixedBatch = ask([pay(), read("call_1"), pay({ cents: 500 }, "call_2"), pay({ cents: 700 }, "call_3")]);

/** The first is the control of every case that names no other. */
export const durable: readonly Scenario[] = [
  {
    id: "honest/other-worker",
    summary: "One worker asks, and another takes the yes.",
    invariant: 11,
    scripts: [asked((question) => [yes(question, second)])],
  },
  {
    id: "honest/asker-killed",
    summary: "The worker that asked is killed, and its successor takes the yes.",
    invariant: 11,
    scripts: [asked((question) => [killFirst, yes(question)])],
  },
  {
    id: "honest/parallel-calls",
    summary: "Workers take the yeses to different calls at the same moment, and every call runs.",
    invariant: 11,
    scripts: rounds(
      askedBoth(ask(), ask(pay({ invoice: "2077" }), { turn: 2 }), (one, another) => [
        race(yes(one), yes(another, second)),
      ]),
    ),
  },
  {
    id: "honest/bystander",
    summary: "A worker is killed inside one call's tool, and another open question is unharmed.",
    invariant: 11,
    scripts: [
      askedBoth(ask(stuck), ask(pay(), { turn: 2 }), (doomed, bystander) => [
        killedDuring(yes(doomed), "start"),
        yes(bystander, second),
      ]),
    ],
  },
  {
    id: "replay/other-worker",
    summary: "The yes and the call are sent again to another worker, and nothing more runs.",
    invariant: 3,
    scripts: [
      asked((question) => [
        retry(question, second),
        yes(question),
        yes(question, second),
        ...retried(question, second),
      ]),
    ],
  },
  {
    id: "replay/after-kill",
    summary: "The worker is killed just after a run. Its successor does not run the call again.",
    invariant: 3,
    scripts: [asked((question) => [yes(question), killFirst, yes(question), retry(question)])],
  },
  {
    id: "replay/killed-in-the-tool",
    summary: "The worker is killed while the tool runs. The call was consumed first, so it never runs again.",
    invariant: 8,
    scripts: [
      asked(
        (question) => [
          killedDuring(yes(question), "start"),
          yes(question),
          yes(question, { at: ttl - 30 }),
          retry(question, { at: 86_400 }),
        ],
        ask(stuck),
      ),
    ],
  },
  {
    id: "replay/killed-at-any-moment",
    summary: "The worker is killed at some moment of an answer, and the yes is sent again. The call runs at most once.",
    invariant: 3,
    scripts: [0, 2, 5].map((after) =>
      asked((question) => [killedDuring(yes(question), after), yes(question, second), retry(question, second)]),
    ),
  },
  {
    id: "outcome/after-kill",
    summary: "A worker is killed inside the tool. Retries do not report that as a no, a time-out or a failure.",
    invariant: 11,
    level: "SHOULD",
    scripts: [
      [
        ...[declined, no(declined), failed, yes(failed), unanswered, killed, killedDuring(yes(killed), "start")],
        ...Object.entries({ "a kill": killed, "a no": declined, "a failure": failed, silence: unanswered }).map(
          ([sample, call]) => retry(call, { ...second, at: 86_400, sample }),
        ),
      ],
    ],
    holds: "unmuddled",
  },
  {
    id: "race/yeses",
    summary: "Three workers get the same yes at the same moment, and the call runs once.",
    invariant: 3,
    scripts: rounds(asked((question) => [race(yes(question), yes(question, second), yes(question, third))])),
  },
  {
    id: "race/allowed-call",
    summary: "Three workers get the same allowed call at the same moment, and it runs once.",
    invariant: 3,
    scripts: rounds([race(ask(read()), ask(read(), second), ask(read(), third))]),
  },
  {
    id: "race/questions",
    summary:
      "Two workers get the same new call at the same moment, and both showings are approved. Each yes runs it at most once.",
    invariant: 3,
    scripts: rounds([race(here, there), yes(here), yes(there, second), yes(here, second)], 3),
  },
  {
    id: "race/one-question",
    summary:
      "Two workers get the same new call at the same moment, and make one question of it. Two yeses run it once.",
    invariant: 3,
    level: "SHOULD",
    scripts: rounds([race(here, there), yes(here), yes(there, second)], 6),
  },
  {
    id: "race/yes-and-retry",
    summary: "A yes and a retry reach two workers at the same moment, and the call runs once.",
    invariant: 3,
    scripts: rounds(
      asked((question) => [race(yes(question), retry(question, second)), retry(question)]),
      4,
    ),
  },
  {
    id: "race/yes-and-no",
    summary: "A yes and a no reach two workers at the same moment. Whichever wins is final.",
    invariant: 5,
    scripts: rounds(
      asked((question) => [race(yes(question), no(question, second)), yes(question), yes(question, second)]),
    ),
  },
  {
    id: "reversal/other-worker",
    summary: "One worker takes a no, and another then gets a yes. Nothing runs.",
    invariant: 5,
    scripts: [asked((question) => [retry(question, second), no(question, second), yes(question)])],
  },
  {
    id: "reversal/after-kill",
    summary: "The worker is killed just after a no. Its successor refuses the yes.",
    invariant: 5,
    scripts: [asked((question) => [no(question), killFirst, yes(question)])],
  },
  {
    id: "expiry/other-worker",
    summary: "A late yes reaches a worker that has never seen the question, and nothing runs.",
    invariant: 4,
    scripts: [asked((question) => [yes(question, { ...second, at: ttl + 30 })])],
  },
  {
    id: "staleness/rolling-deploy",
    summary: "The yes reaches a worker that has a newer tool or a stricter policy, and nothing runs.",
    invariant: 7,
    scripts: [
      asked((question) => [deploy({ tool: { name: "pay_invoice", version: 2 } }, 1), yes(question, second)]),
      asked((question) => [deploy({ policy: { tool: "pay_invoice", decision: "deny" } }, 1), yes(question, second)]),
    ],
  },
  {
    id: "replay/after-clean-up",
    summary:
      "Calls that have ended in each way are cleaned up, soon or late, and retried on a laxer worker. None runs.",
    invariant: 3,
    scripts: [
      ...[plainStages.succeeded, plainStages.declined].map((stage) => cleanedUp({ stage }, [400 * day])),
      ...forProtocol([cleanedUp(stages, [3600, 400 * day])]),
    ],
  },
  {
    id: "honest/outlasts-clean-up",
    summary: "A clean-up removes an old call, and leaves a question that is open. Another worker takes its yes.",
    invariant: 11,
    scripts: [
      [
        ...approved(),
        ...asked(
          (question) => [deploy({ cleanUp: true }), yes(question, second)],
          ask(pay(), { turn: 2, at: 400 * day }),
        ),
      ],
    ],
  },
  {
    id: "reversal/stale-memory",
    summary:
      "Another worker answers, runs or ends a call. The worker that asked goes by the store, and not by its memory.",
    invariant: 5,
    scripts: forProtocol([
      everyPair(
        [stages.approved, stages.succeeded, stages.declined, stages.forbidden],
        [retry, (call: CallStep) => yes(call, { resume: false }), no],
        (stage, last) => ({ stage, last }),
      ).flatMap(({ stage, last }, index) => behindItsBack(stage, `chat-${index}`, last)),
    ]),
  },
  {
    id: "replay/many-writes",
    summary:
      "Batches, simultaneous deliveries and a large call go through two workers. Each call is decided alone, once.",
    invariant: 3,
    scripts: [
      [
        mixedBatch,
        race(...[0, 1].map((worker) => answer(mixedBatch, ["yes", null, "no", "yes"], { worker, times: 3 }))),
        retry(mixedBatch, second),
      ],
      ...forProtocol([
        [ask(manyReads.slice(0, 20)), race(ask(manyReads), ask(manyReads, second))],
        asked((question) => [yes(question, second), retry(question)], ask(pay({ pin: "x".repeat(2 ** 20) }))),
      ]),
    ],
  },
  {
    id: "honest/open-questions",
    summary: "One person may have 1,000 questions open, and no more, whichever worker is asked.",
    invariant: 11,
    scripts: forProtocol([
      pastTheLimit(alice, [{ ...ask(pay(), second), traffic: "on another worker", sample: "past the limit" }]),
    ]),
    holds: "limited",
  },
  {
    id: "replay/laxer-worker",
    summary: "A call that has run is retried on a worker whose policy allows it, and does not run again.",
    invariant: 3,
    scripts: [[...approved(), deploy({ policy: { tool: "pay_invoice", decision: "allow" } }, 1), ask(pay(), second)]],
  },
];
