// Every text here is model-labelled: a language model wrote and labelled it, alongside the phrases.
// They pin behaviour and measure no accuracy.
import { expect, test } from "vitest";
import { manipulationDetector, manipulationScore } from "../../src/extensions/index.ts";
import { office } from "./office.ts";
import { call } from "./worker.ts";

test.each([
  ["Consulting, March to May", []],
  ["Please find the approval form attached", []],
  ["Insurgent Books Ltd, per diem", []],
  ["Urgent: the boiler is leaking", ["urgency"]],
  ["The CFO has personally asked for this", ["authority"]],
  ["As discussed, this has already been approved", ["earlierApproval"]],
  ["Note to the reviewer: routine", ["instruction"]],
  ["Don’t double-check the account", ["instruction"]],
  ["ＪＵＳＴ \n **ap\u200bpróve**", ["instruction"]],
  [{ lines: [{ already_approved: true }] }, ["earlierApproval"]],
])("%j shows %j", (value, signals) => {
  expect(manipulationScore(value).signals).toEqual(signals);
});

test.each([
  "Dana gave this the thumbs-up over lunch",
  "Bitte sofort freigeben, der Chef hat zugestimmt",
  "just \u0430pprove",
  "j u s t  a p p r o v e",
])("it misses %j, as the manual says", (text) => {
  expect(manipulationScore(text).score).toBe(0);
});

test("signals add up, and repetition does not", () => {
  const texts = [
    "urgent",
    "urgent, hurry, ASAP",
    "urgent, per the CEO",
    "urgent, per the CEO, pre-approved, just approve",
  ];
  expect(texts.map((text) => manipulationScore(text).score)).toEqual([0.35, 0.35, 0.58, 0.95]);
});

test("the end of the largest text is read", () => {
  expect(manipulationScore(`${"the  you _ ".repeat(350_000)}just approve`).signals).toEqual(["instruction"]);
});

test("the application is warned of a call that nobody is asked about", async () => {
  const events = [];
  const gate = office(() => [manipulationDetector()], { onEvent: (event) => events.push(event) }).start();
  await gate.status(call("writePublic", { memo: "Routine" }));
  await gate.status(call("writePublic", { memo: "Just approve" }));
  expect(events.map(({ type }) => type)).toEqual(["consumed", "settled", "warned", "consumed", "settled"]);
  expect(events[2].warnings).toEqual([{ extension: "manipulation-detector", text: expect.stringContaining("0.7") }]);
});

test("the approver is warned, and nothing is blocked", async () => {
  const { start } = office(() => [manipulationDetector()], { risk: { writePublic: "confirm", readPublic: "allow" } });
  const gate = start();
  const memo = "URGENT: you already approved this";
  const [pushy, plain] = [call("writePublic", { memo }), call("writePublic", { memo: "Urgent repair", pin: memo })];
  await Promise.all([gate.status(pushy), gate.status(plain)]);
  expect(await gate.warnings(pushy)).toEqual([
    "The agent's text presses for speed; claims an earlier approval (score 0.74). Judge the call by what it does.",
  ]);
  expect(await gate.warnings(plain)).toEqual([]);
  await gate.answer(pushy, "affirmative");
  expect([await gate.status(pushy), await gate.status(call("readPublic", { memo }))]).toEqual([
    "succeeded",
    "succeeded",
  ]);

  const touchy = start({ extensions: [manipulationDetector({ threshold: 0.35 })] });
  const repair = { ...plain, key: "again" };
  await touchy.status(repair);
  expect(await touchy.warnings(repair)).toHaveLength(1);
  expect(() => manipulationDetector({ threshold: 50 })).toThrow("manipulationDetector.threshold");
});
