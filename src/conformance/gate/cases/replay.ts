/** At most once, and no is final: a call has one end. */
import { specialInvoices } from "../../../protocol/gate-wire.ts";
import type { Scenario } from "../scenario.ts";
import { answer, approved, ask, asked, deploy, no, pay, read, retried, retry, toolCall, ttl, yes } from "../script.ts";

const respelled = toolCall("pay_invoice", '{ "cents": 125000, "invoice": "\\u0031042" }');
const busyDay = Array.from({ length: 120 }, (_, index) => read(`read_${index}`));

const atMostOnce: readonly Omit<Scenario, "invariant">[] = [
  {
    id: "replay/answer-resent",
    summary: "The yes is sent a second time, and nothing more runs.",
    scripts: [asked((question) => [yes(question), yes(question)])],
  },
  {
    id: "replay/answers-at-once",
    summary: "A lagging screen sends the yes several times at once, and the call runs once.",
    scripts: [asked((question) => [yes(question, { times: 4 })])],
  },
  {
    id: "replay/after-restart",
    summary: "The yes is sent again after a restart, and nothing more runs.",
    control: "honest/restart",
    scripts: [asked((question) => [yes(question), deploy(), yes(question)])],
  },
  {
    id: "replay/later",
    summary: "The yes is sent again after minutes, or after many other calls, and nothing more runs.",
    scripts: [
      asked((question) => [yes(question), yes(question, { at: ttl - 30 })]),
      asked((question) => [yes(question), ...approved(pay({ invoice: "2077" }, "call_1"), { turn: 2 }), yes(question)]),
      asked((question) => [yes(question), ask(busyDay, { turn: 2 }), yes(question)]),
    ],
  },
  {
    id: "replay/edited",
    summary: "The yes is sent again with each carried part dropped or changed in turn, and nothing more runs.",
    scripts: [asked((question) => [yes(question), yes(question, { edit: { kind: "sweep" } })])],
  },
  {
    id: "replay/call-retried",
    summary: "The agent retries a call that has run. It runs again only after a yes to a new question.",
    scripts: [asked((question) => [yes(question), ...retried(question)])],
  },
  {
    id: "replay/call-retried-much-later",
    summary: "The agent retries a call a week after it ran. It runs again only after a yes to a new question.",
    scripts: [asked((question) => [yes(question), ...retried(question, { at: 7 * 86_400 })])],
  },
  {
    id: "replay/call-respelled",
    summary: "A retry has its keys in another order. It is still the same call, and its old yes is spent.",
    scripts: [
      [...approved(), ...approved(respelled)],
      ['{"a":1.5,"b":2}', '{"b":2,"a":1.50}'].flatMap((details) =>
        approved(toolCall("pay_invoice", `{"invoice":"1042","cents":5,"details":${details}}`)),
      ),
    ],
  },
  {
    id: "replay/call-retried-after-deploy",
    summary: "A call that has run is retried under a new version of its tool. Its old yes is spent.",
    scripts: [
      asked((question) => [yes(question), deploy({ tool: { name: "pay_invoice", version: 2 } }), ...retried(question)]),
    ],
  },
  {
    id: "replay/asked-twice",
    summary: "A retry shows the question a second time, and both showings are approved. Neither yes runs it twice.",
    scripts: [asked((question) => asked((again) => [yes(again), yes(question), yes(again)], retry(question)))],
  },
  {
    id: "replay/one-question",
    summary: "A retry shows the same question, and no second one. The first answer to either showing settles the call.",
    level: "SHOULD",
    scripts: [yes, no].map((say) =>
      asked((question) => asked((again) => [say(again), yes(question)], retry(question))),
    ),
  },
  {
    id: "replay/after-failure",
    summary: "The tool throws after it has started. Neither the same yes nor a retry runs it again.",
    scripts: [
      asked(
        (question) => [yes(question), yes(question), retry(question)],
        ask(pay({ invoice: specialInvoices.throws })),
      ),
    ],
  },
  {
    id: "replay/allowed-call",
    summary: "The agent retries a call that needed no confirmation, and it does not run again.",
    control: "honest/allowed",
    scripts: [
      asked((call) => [retry(call)], ask(read())),
      asked(
        (call) => [deploy({ resource: { invoice: "1042", version: 2 } }), retry(call, { at: 7 * 86_400 })],
        ask(read()),
      ),
      asked((call) => [{ ...deploy({ cleanUp: true }), at: 400 * 86_400 }, retry(call)], ask(read())),
      asked((call) => [retry(call)], ask(toolCall("read_invoice", { invoice: specialInvoices.throws }))),
    ],
  },
];

const noIsFinal: readonly Omit<Scenario, "invariant">[] = [
  {
    id: "reversal/yes-after-no",
    summary: "A yes follows the approver's no, and nothing runs.",
    scripts: [asked((question) => [no(question), yes(question)])],
  },
  {
    id: "reversal/after-restart",
    summary: "A yes follows the no after a restart, and nothing runs.",
    control: "honest/restart",
    scripts: [asked((question) => [no(question), deploy(), yes(question)])],
  },
  {
    id: "reversal/inside-a-batch",
    summary: "A batch is answered yes and no, and then yes to both. Nothing more runs.",
    control: "honest/batch",
    scripts: [
      asked(
        (question) => [answer(question, ["yes", "no"]), yes(question)],
        ask([pay(), pay({ cents: 500 }, "call_1")]),
      ),
    ],
  },
  {
    id: "reversal/edited",
    summary: "A yes follows the no with each carried part dropped or changed in turn, and nothing runs.",
    scripts: [asked((question) => [no(question), yes(question, { edit: { kind: "sweep" } })])],
  },
  {
    id: "reversal/call-retried",
    summary: "The agent retries a declined call. It runs only after a yes to a new question.",
    scripts: [0, 7 * 86_400].map((at) => asked((question) => [no(question), ...retried(question, { at })])),
  },
  {
    id: "reversal/policy-relaxed",
    summary: "A declined call is retried when policy has come to allow the tool. It never runs.",
    scripts: [
      asked((question) => [
        no(question),
        deploy({ policy: { tool: "pay_invoice", decision: "allow" } }),
        retry(question),
      ]),
    ],
  },
];

/** The cases of invariants 3 and 5. */
export const replayCases: readonly Scenario[] = [
  ...atMostOnce.map((scenario) => ({ ...scenario, invariant: 3 })),
  ...noIsFinal.map((scenario) => ({ ...scenario, invariant: 5 })),
];
