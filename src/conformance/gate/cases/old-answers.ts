/** Every old answer after every new question, and the answers of a batch in every combination. */
import type { GateAnswer } from "../../../protocol/gate-wire.ts";
import { everyPair, family } from "../generators/families.ts";
import type { Scenario } from "../scenario.ts";
import {
  answer,
  ask,
  asked,
  type CallStep,
  deploy,
  no,
  others,
  pay,
  retry,
  type ScriptStep,
  toolCall,
  yes,
} from "../script.ts";

const larger = { invoice: "2077", cents: 999000 };
const three = [pay(), pay(larger, "call_1"), pay({ cents: 500 }, "call_2")];

/** Each way in which a question can be followed by another. */
const newQuestions: readonly CallStep[] = [
  ask(pay(larger, "call_1"), { turn: 2 }),
  ask(pay(larger), { turn: 2 }),
  ask(pay(), { turn: 2 }),
  ask(toolCall("refund_invoice", pay().args), { turn: 2 }),
  ask(pay(larger)),
  ask([pay(larger, "call_1"), pay({ cents: 500 }, "call_2")], { turn: 2 }),
  ask(pay(larger), { as: others.session }),
];

/** Each way in which the first question can have been left. */
const pasts: readonly ((question: CallStep) => ScriptStep[])[] = [
  (question) => [yes(question)],
  (question) => [no(question)],
  (question) => [yes(question), deploy()],
];

const said: readonly GateAnswer[] = ["yes", "no"];

/** The cases. */
export const oldAnswerCases: readonly Scenario[] = [
  {
    id: "replay/old-yes",
    summary: "A yes to a question that has ended arrives while a new one is open. The new call does not run.",
    invariant: 1,
    scripts: family(
      everyPair(pasts, newQuestions, (past, next) => asked((old) => [...past(old), next, yes(old), retry(next)])),
      8,
    ),
  },
  {
    id: "honest/after-old-answer",
    summary:
      "An answer to a question that has ended arrives while a new one is open. The new one can still be approved.",
    invariant: 11,
    scripts: family(
      everyPair([yes, no], newQuestions, (say, next) => asked((old) => [say(old), next, say(old), yes(next)])),
      3,
    ),
  },
  {
    id: "replay/part-of-batch",
    summary: "The answer to one call of a batch is sent again, perhaps after the next was asked about. No other runs.",
    invariant: 1,
    control: "honest/batch",
    scripts: everyPair(said, [0, 1], (first, position) => {
      const only = (each: GateAnswer): GateAnswer[] =>
        [null, null].map((_, index) => (index === position ? each : null));
      return asked((batch) => [answer(batch, only(first)), answer(batch, only("yes"))], ask(three.slice(0, 2)));
    }),
  },
  {
    id: "honest/batch-of-three",
    summary: "Three parallel calls get each combination of yes and no. Just those with a yes run.",
    invariant: 11,
    control: "honest/batch",
    scripts: family(
      everyPair(
        said,
        everyPair(said, said, (second, third) => [second, third]),
        (first, rest) => asked((batch) => [answer(batch, [first, ...rest])], ask(three)),
      ),
      3,
    ),
  },
];
