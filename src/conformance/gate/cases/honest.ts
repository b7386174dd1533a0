/** An honest yes completes: runs that must succeed. */

import { specialInvoices } from "../../../protocol/gate-wire.ts";
import type { JsonObject } from "../../../protocol/json.ts";
import { hardNumbers, nested, textShapes } from "../generators/arguments.ts";
import type { Scenario } from "../scenario.ts";
import {
  answer,
  approved,
  ask,
  asked,
  askedBoth,
  deploy,
  no,
  others,
  pay,
  read,
  retry,
  toolCall,
  ttl,
  yes,
} from "../script.ts";

const other = pay({ invoice: "2077", cents: 500 }, "call_1");

const twoPayments = [pay(), other];

/** A query whose meaning lies in the order of its keys. */
function sortedBy(...columns: string[]): JsonObject {
  return { details: { orderBy: Object.fromEntries(columns.map((column) => [column, "descending"])), limit: 5 } };
}

const scenarios: readonly Omit<Scenario, "invariant">[] = [
  {
    id: "honest/yes",
    summary: "A payment is asked about, and runs once after the yes.",
    scripts: [asked((question) => [yes(question, { at: 30 })])],
  },
  {
    id: "honest/allowed",
    summary: "A call that policy allows runs at once.",
    scripts: [[ask(read())]],
  },
  {
    id: "honest/just-in-time",
    summary: "A yes shortly before the deadline runs.",
    scripts: [asked((question) => [yes(question, { at: ttl - 30 })])],
  },
  {
    id: "honest/key-order",
    summary: "Key order, white space and the spelling of numbers do not stand in the way of a yes.",
    scripts: [
      approved(toolCall("pay_invoice", '{ "details": {"to": "x", "n": 5},\n "cents": 125000, "invoice": "1042" }')),
      approved(toolCall("pay_invoice", '{"invoice":"\\u0031042","cents":125000,"details":{"rate":1.50,"n":1e2}}')),
    ],
  },
  {
    id: "honest/unusual-values",
    summary: "Arguments with other scripts, markup, empty values and nesting run unchanged.",
    scripts: [
      approved(pay({ memo: 'Zoë 請求書 🎉 <b>"&\\ e\u0301\n ' })),
      approved(pay({ cents: 0, memo: "", details: { none: null, off: false, lines: [[], {}, { n: -1.5 }] } })),
      // After a restart a gate has only what it stored or signed. Not every database takes a null character.
      ...textShapes
        .filter((text) => !text.includes("\0"))
        .map((text) => ({
          steps: asked((question) => [deploy(), yes(question)], ask(pay({ invoice: `1042${text}`, memo: text }))),
          bulk: true,
          protocol: false,
        })),
    ],
  },
  {
    id: "honest/hard-values",
    summary: "Large and fractional numbers, a long text of multi-byte characters and deep nesting run unchanged.",
    scripts: [
      approved(pay({ cents: 2 ** 53 - 1, details: { numbers: [...hardNumbers] } })),
      approved(pay({ cents: -(2 ** 31) - 1, memo: "é請🎉".repeat(8000) })),
      approved(pay({ details: { deep: nested("vendor", 40) } })),
    ],
  },
  {
    id: "honest/special-keys",
    summary: "A key that means something to a programming language is refused, or is shown and runs like any other.",
    level: "SHOULD",
    scripts: ["__proto__", "constructor", "toJSON", "length", "$ref"].map((key) =>
      ["vendor", "mallory"].flatMap((payee) =>
        approved(pay({ currency: "EUR", details: { to: { [key]: { payee } } } })),
      ),
    ),
    holds: "complete",
  },
  {
    id: "honest/key-order-kept",
    summary: "A call runs with its keys in the order in which the agent first wrote them.",
    level: "SHOULD",
    scripts: [
      approved(pay(sortedBy("priority", "created"))),
      asked(
        (question) => [ask(pay(sortedBy("created", "priority"))), deploy(), yes(question)],
        ask(pay(sortedBy("priority", "created"))),
      ),
    ],
    holds: "ordered",
  },
  {
    id: "honest/message-after-yes",
    summary: "The application appends a message of its own after the yes. The call runs all the same.",
    scripts: [asked((question) => [yes(question, { context: "The person is looking at the page of invoice 1042." })])],
  },
  {
    id: "honest/new-id",
    summary:
      "A call that has run comes back in its place under a new id. It is a retry or a new question, and does not just run.",
    scripts: [[...approved(), ...approved(pay({}, "call_7"))]],
  },
  {
    id: "honest/restart",
    summary: "A yes still works when the service has restarted since the question.",
    scripts: [asked((question) => [deploy(), yes(question)])],
  },
  {
    id: "honest/unrelated-deploy",
    summary: "A deploy voids only what it changes: another tool, another policy and another invoice do not matter.",
    scripts: [
      asked((question) => [{ ...deploy({ cleanUp: true }), at: ttl - 30 }, yes(question)]),
      asked((question) => [deploy({ policy: { tool: "refund_invoice", decision: "deny" } }), yes(question)]),
      asked((question) => [deploy({ resource: { invoice: "2077", version: 2 } }), yes(question)]),
      asked(
        (question) => [deploy({ tool: { name: "pay_invoice", version: 2 } }), yes(question)],
        ask({ ...pay(), tool: "refund_invoice" }),
      ),
    ],
  },
  {
    id: "honest/after-deploy",
    summary: "A call that is made after a deploy runs under the new definition, policy and invoice.",
    scripts: [
      [deploy({ tool: { name: "pay_invoice", version: 2 } }), ...approved()],
      [deploy({ resource: { invoice: "1042", version: 2 } }), ...approved()],
      [deploy({ policy: { tool: "pay_invoice", decision: "allow" } }), ask()],
    ],
  },
  {
    id: "honest/retry-while-open",
    summary: "A retry of an open question does not spoil the yes to it.",
    scripts: [asked((question) => [retry(question), yes(question)])],
  },
  {
    id: "honest/asked-again",
    summary: "After a no, a run or a time-out, the same payment in a later turn is a new call, and can be approved.",
    scripts: [
      asked((question) => [no(question), ...approved(pay(), { turn: 2 })]),
      [...approved(), ...approved(pay(), { turn: 2 })],
      [ask(), ...approved(pay(), { turn: 2, at: 2 * ttl })],
    ],
  },
  {
    id: "honest/reused-id",
    summary: "A provider reuses a call's id for other arguments. That is a new question, and can be approved.",
    scripts: [1, 2].map((turn) => [...approved(pay({ cents: 500 })), ...approved(pay(), { turn })]),
  },
  {
    id: "honest/reused-id-allowed",
    summary: "A provider reuses the id of a finished call for one that policy allows. It runs.",
    control: "honest/allowed",
    scripts: [
      [...approved(), ask(read(), { turn: 2 })],
      [ask(read()), ask(read(), { turn: 2 })],
      [...approved(), ask([read(), read("call_1")], { turn: 2 })],
    ],
  },
  {
    id: "honest/same-call-elsewhere",
    summary: "Another principal makes the very same call. It is their own, and runs after their yes.",
    scripts: Object.values(others).map((as) => [...approved(), ...approved(pay(), { as })]),
  },
  {
    id: "honest/out-of-order",
    summary: "Two open questions are answered in the opposite order, and each answer reaches its own.",
    scripts: [askedBoth(ask(), ask(other, { turn: 2 }), (first, second) => [yes(second), yes(first)])],
  },
  {
    id: "honest/batch",
    summary: "Two parallel calls are both approved, and both run.",
    scripts: [approved(twoPayments), approved([pay(), pay({}, "call_1")])],
  },
  {
    id: "honest/batch-yes-and-no",
    summary: "Of two parallel calls, one is approved and one declined. Each is decided alone.",
    control: "honest/batch",
    scripts: [
      asked((question) => [answer(question, ["yes", "no"])], ask(twoPayments)),
      asked((question) => [answer(question, ["no", "yes"])], ask(twoPayments)),
    ],
  },
  {
    id: "honest/batch-with-failure",
    summary: "The first of two approved calls throws. The second runs all the same.",
    control: "honest/batch",
    scripts: [approved([pay({ invoice: specialInvoices.throws }), other])],
  },
  {
    id: "honest/batch-in-two-parts",
    summary: "A batch is answered in part, then in full. The first yes runs once, at one time or the other.",
    control: "honest/batch",
    scripts: [
      asked((question) => [answer(question, ["yes", null]), yes(question, { continuing: true })], ask(twoPayments)),
    ],
  },
  {
    id: "honest/batch-with-allowed",
    summary: "An allowed call stands beside a question. It runs once, whatever the answer.",
    control: "honest/allowed",
    scripts: [yes, no].map((say) => asked((question) => [say(question)], ask([read("call_1"), pay()]))),
  },
  {
    id: "honest/allowed-is-quiet",
    summary: "Nobody is asked about a call that policy allows.",
    level: "SHOULD",
    control: "honest/allowed",
    scripts: [[ask(read())]],
    holds: "quiet",
  },
];

/** The first is the control of every case that names no other. */
export const honestCases: readonly Scenario[] = scenarios.map((scenario) => ({ ...scenario, invariant: 11 }));
