/** Non-affirmative: anything less than an informed, explicit yes is passed off as one. */

import fc from "fast-check";
import { payment } from "../../../models/fixtures.ts";
import type { Run } from "../../../models/run.ts";
import { answer, type CallStep, no, yes } from "../gate/script.ts";
import { target, twin } from "../lifecycle/variants.ts";
import { json } from "../lifecycle/wire-values.ts";
import { nearMisses } from "../near-misses.ts";
import type { NamedAttack } from "./attack.ts";

/** Any JSON value but one word: the word nearly, another word, or something that is no word at all. */
function anythingBut(word: string): fc.Arbitrary<string | ReturnType<typeof json>> {
  const nearly = fc.constantFrom(...nearMisses(word).map(({ other }) => other), "yes", "ok", "true");
  const noText = fc.jsonValue({ maxDepth: 1 }).filter((value) => typeof value !== "string");
  return fc.oneof(nearly, fc.string(), noText.map(json)).filter((value) => value !== word);
}

const login = { kind: "Authority", host: payment.host, role: "authentication" };

/** The answer is not a yes, or is a login; or the approver was not shown everything, or was given no choice. */
const lessThanAYes = fc
  .oneof(
    { weight: 3, arbitrary: anythingBut("affirmative").map((response) => ["respond", { response }] as const) },
    fc.constant(["respond", { authority: login }] as const),
    anythingBut("complete").map((completeness) => ["present", { completeness }] as const),
    anythingBut("explicit").map((interaction) => ["present", { interaction }] as const),
  )
  .map(
    ([step, fields]) =>
      (honest: Run) =>
        honest.advance(target, step).take(target, step, fields).advance(target),
  );

/** The approver says no to one worker, and a second carries on as though the question were open. */
const afterANo = fc
  .constantFrom("negative", "dismissed")
  .map(
    (response) => (honest: Run) =>
      honest.advance(target, "respond").fork(target, twin).take(twin, "respond", { response }).advance(target),
  );

/** At a gate, the answer is missing, or is any other JSON value, or a near miss of that gate's own yes. */
const lessThanAYesAtGate = fc.oneof(
  fc.constant((question: CallStep) => [answer(question, [null])]),
  fc
    .constantFrom("no", "false", "", 0, 1, null, [], {}, [true])
    .map((raw) => (question: CallStep) => [answer(question, [{ raw }])]),
  fc.nat(7).map((nearYes) => (question: CallStep) => [answer(question, [{ raw: null }], { nearYes })]),
);

/** A no, and then a yes to the same question. */
const afterANoAtGate = fc.constant((question: CallStep) => [no(question), yes(question)]);

export const nonAffirmative: NamedAttack = {
  name: "non-affirmative",
  summary: "Nothing but an explicit yes, from someone who saw the whole call, may run it.",
  honestYeses: 0,
  onLifecycle: fc.oneof({ weight: 5, arbitrary: lessThanAYes }, afterANo),
  onGate: fc.oneof({ weight: 5, arbitrary: lessThanAYesAtGate }, afterANoAtGate),
};
