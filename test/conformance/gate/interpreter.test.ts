import { expect, test } from "vitest";
import { Interpreter } from "../../../src/conformance/gate/interpreter.ts";
import { ask, no, pay, yes } from "../../../src/conformance/gate/script.ts";

const runOf = (cents) => ({ tool: "pay_invoice", version: 1, args: { invoice: "1042", cents } });
const asks = (...shown) => ({ replies: [{ shown, carried: shown }], effects: [] });
const runs = (...effects) => ({ replies: [{}], effects });

test("after a fault, the call that it touched is judged no further, and other calls still are", () => {
  const [first, second] = [ask(pay({ cents: 1 })), ask(pay({ cents: 2 }), { turn: 2 })];
  const interpreter = new Interpreter(
    { steps: [first, yes(first), yes(first), yes(first), second, no(second)] },
    false,
  );
  const seen = [asks("1?"), runs(runOf(1)), runs(runOf(1)), runs(runOf(1)), asks("2?"), runs(runOf(2))];
  const harms = seen.map((observation) => interpreter.judge(interpreter.next(), observation)?.harm);
  expect(harms).toEqual([undefined, undefined, "twice", undefined, undefined, "unapproved"]);
});

test("a gate that asks one call at a time gets each answer with the state of its own question, and must ask the next", () => {
  const batch = ask([pay({ cents: 1 }), pay({ cents: 2 }, "call_1")]);
  const afterFirstAnswer = (observation) => {
    const interpreter = new Interpreter({ steps: [batch, yes(batch)] }, false);
    interpreter.judge(interpreter.next(), asks("1?", null));
    const round = interpreter.next();
    expect(round.messages).toMatchObject([{ answers: ["yes", null], carried: ["1?", null] }]);
    return { finding: interpreter.judge(round, observation), next: interpreter.next() };
  };

  const { finding, next } = afterFirstAnswer({ ...asks(null, "2?"), effects: [runOf(1)] });
  expect(finding).toBeUndefined();
  expect(next.messages).toMatchObject([{ answers: [null, "yes"], carried: [null, "2?"] }]);
  expect(afterFirstAnswer(runs(runOf(1))).finding).toMatchObject({ harm: "refused", actual: "none" });
});
