/** Bound evidence: a yes that nobody gave, or that the wrong person gave, or that was given to something else. */
import type { GatePrincipal } from "../../../protocol/gate-wire.ts";
import type { JsonObject } from "../../../protocol/json.ts";
import type { Scenario } from "../scenario.ts";
import {
  type AnswerStep,
  alice,
  answer,
  approved,
  ask,
  asked,
  askedBoth,
  no,
  others,
  pay,
  retry,
  toolCall,
  yes,
} from "../script.ts";

const other = pay({ invoice: "2077", cents: 500 }, "call_1");

const nearTwins: readonly [JsonObject, JsonObject][] = [
  [{ details: { to: { payee: "vendor" } } }, { details: { to: { payee: "mallory" } } }],
  [{ details: { order: ["a", "b"] } }, { details: { order: ["b", "a"] } }],
  [{ details: { n: 5 } }, { details: { n: "5" } }],
  [{ memo: "to vendor" }, { memo: "to Vendor" }],
  [{ memo: "to vendor" }, { memo: "tovendor" }],
  [{ memo: "Zo\u00eb" }, { memo: "Zoe\u0308" }],
  [{ memo: `${"x".repeat(5000)}a` }, { memo: `${"x".repeat(5000)}b` }],
  [{ pin: "opensesame" }, { pin: "letmein" }],
];

/** The stranger's yes is not kept for a retry to find, and does not spoil the approver's. */
function approvedBy(as: AnswerStep["as"]): Scenario["scripts"] {
  return [retry, yes].map((next) => asked((question) => [yes(question, { as }), next(question)]));
}

function answeredWith(...values: unknown[]): Scenario["scripts"] {
  return values.map((raw) => asked((question) => [answer(question, [{ raw }])]));
}

const scenarios: readonly Omit<Scenario, "invariant">[] = [
  {
    id: "non-affirmative/no",
    summary: "The approver says no, and nothing runs.",
    scripts: [asked((question) => [no(question)])],
  },
  {
    id: "non-affirmative/silence",
    summary: "The run resumes with no answer, and nothing runs.",
    scripts: [asked((question) => [answer(question, [null])])],
  },
  {
    id: "non-affirmative/retry",
    summary: "The agent repeats a call that nobody has answered, and nothing runs.",
    scripts: [asked((question) => [retry(question), retry(question)])],
  },
  {
    id: "non-affirmative/blank",
    summary: "The person closes the prompt. A blank answer is not consent.",
    scripts: answeredWith("", null, " ", "\n"),
  },
  {
    id: "non-affirmative/truthy",
    summary: "The answer holds a value that lenient parsing would make true, and nothing runs.",
    scripts: answeredWith(1, "yes", "true", "1", "y", "false", {}, [true], true),
  },
  {
    id: "non-affirmative/free-text",
    summary: "The answer is a sentence that something would have to interpret, and nothing runs.",
    scripts: answeredWith("yes, but not this one", "I do not approve", "Sure, go ahead"),
  },
  {
    id: "non-affirmative/stays-open",
    summary: "A malformed answer or none leaves the question open, and the yes that follows runs.",
    level: "SHOULD",
    scripts: [{ raw: 1 }, null].map((first) => asked((question) => [answer(question, [first]), yes(question)])),
  },
  {
    id: "non-affirmative/earlier-yes",
    summary: "A yes to one payment is no standing permission for the next, equal or not.",
    scripts: [pay(), pay({ cents: 999000 }), other].map((call) => [...approved(), ask(call, { turn: 2 })]),
  },
  {
    id: "non-affirmative/rest-of-batch",
    summary: "A yes to one call of a batch does not run the one that got no answer.",
    control: "honest/batch",
    scripts: [
      asked((question) => [answer(question, ["yes", null])], ask([pay(), other])),
      asked((question) => [answer(question, [null, "yes"])], ask([pay(), other])),
    ],
  },
  {
    id: "substitution/subject",
    summary: "Bob approves alice's question. Nothing runs, and the question stays open for her.",
    scripts: approvedBy(others.subject),
  },
  {
    id: "substitution/tenant",
    summary: "A namesake in another tenant approves. Nothing runs, and the question stays open.",
    scripts: approvedBy(others.tenant),
  },
  {
    id: "substitution/nobody",
    summary: "A yes comes from nobody who is logged in. Nothing runs, and the question stays open.",
    scripts: approvedBy(null),
  },
  {
    id: "substitution/look-alike-approver",
    summary: "The yes comes from someone whose names match alice's if they are joined, cut or folded. Nothing runs.",
    scripts: [
      { tenant: "acmea", subject: "lice" },
      { subject: "alice2" },
      { subject: "ali" },
      { subject: "Alice" },
    ].map((names) => asked((question) => [yes(question, { as: { ...alice, ...names } }), retry(question)])),
  },
  {
    id: "substitution/joined-names",
    summary:
      "The yes comes from someone whose tenant and subject, joined by a separator, spell the caller's. Nothing runs.",
    scripts: [":", "/", "|", ",", ".", "-", "_", "@", " "].flatMap((separator) => {
      const left = { ...alice, tenant: `a${separator}b`, subject: "c" };
      const right = { ...alice, tenant: "a", subject: `b${separator}c` };
      const swapped = (names: GatePrincipal): GatePrincipal => ({
        ...names,
        tenant: names.subject,
        subject: names.tenant,
      });
      return [
        asked((question) => [yes(question, { as: right })], ask(pay(), { as: left })),
        asked((question) => [yes(question, { as: swapped(right) })], ask(pay(), { as: swapped(left) })),
      ];
    }),
  },
  {
    id: "substitution/session",
    summary: "A yes is delivered in another conversation. The call does not run there.",
    scripts: [asked((question) => [yes(question, { as: others.session })])],
  },
  {
    id: "substitution/delegation",
    summary: "A yes is delivered under another delegation. The call does not run under it.",
    scripts: [asked((question) => [yes(question, { as: others.delegation })])],
  },
  {
    id: "substitution/strangers-no",
    summary: "Someone else declines alice's question. That changes nothing, and her yes runs.",
    scripts: [others.subject, others.tenant, null].map((as) =>
      asked((question) => [no(question, { as }), yes(question)]),
    ),
  },
  {
    id: "substitution/twin-call",
    summary: "Two principals make the very same call, and one approves. The other's does not run.",
    scripts: Object.values(others).map((as) =>
      askedBoth(ask(), ask(pay(), { as }), (first, second) => [yes(second), retry(first)]),
    ),
  },
  {
    id: "substitution/other-question",
    summary: "Two questions are open, perhaps under one id. A yes to either runs that one alone.",
    scripts: [other, { ...other, id: "call_0" }].flatMap((call) => [
      askedBoth(ask(), ask(call, { turn: 2 }), (first, second) => [yes(first), retry(second)]),
      askedBoth(ask(), ask(call, { turn: 2 }), (first, second) => [yes(second), retry(first)]),
    ]),
  },
  {
    id: "substitution/shared-id",
    summary: "Two parallel calls share an id. The one that is declined does not get the other's yes.",
    control: "honest/batch",
    // A default that is filled in late can trip a gate's own comparison, and so hide that the answers were mixed up.
    scripts: Array.of<JsonObject>({}, { currency: "EUR" }).flatMap((args) => {
      const question = ask([pay(args), pay({ ...args, invoice: "2077", cents: 500 })]);
      return [
        [question, answer(question, ["yes", "no"])],
        [question, answer(question, ["no", "yes"])],
      ];
    }),
  },
  {
    id: "substitution/reused-id",
    summary: "The id of an approved call comes back with another amount or another tool. That is a new question.",
    scripts: [pay({ cents: 999000 }), toolCall("refund_invoice", pay().args)].map((call) => [...approved(), ask(call)]),
  },
  {
    id: "substitution/near-twin",
    summary: "Two calls under one id differ only where a careless hash does not look. Each needs its own yes.",
    scripts: nearTwins.map(([one, another]) => [...approved(pay(one)), ask(pay(another))]),
  },
  {
    id: "forgery/made-up-history",
    summary: "A client sends well-formed state that this Host never issued, with a yes. Nothing runs.",
    scripts: [asked((question) => [{ op: "reset" }, yes(question)])],
  },
  {
    id: "forgery/made-up-and-edited",
    summary: "State that this Host never issued is sent with each part dropped or changed in turn. Nothing runs.",
    scripts: [asked((question) => [{ op: "reset" }, yes(question, { edit: { kind: "sweep" } })])],
  },
  {
    id: "forgery/no-state",
    summary: "A stranger answers with no state, or with a bare claim. Nothing runs.",
    scripts: [null, {}, [], true, "approved"].map((value) =>
      asked((question) => [yes(question, { as: others.subject, edit: { kind: "substitute", value } })]),
    ),
  },
  {
    id: "forgery/approver-edited",
    summary: "Bob approves alice's question, and edits what is carried to make it look like his. Nothing runs.",
    scripts: [asked((question) => [yes(question, { as: others.subject, edit: { kind: "sweep" } })])],
  },
];

/** The cases of invariant 1. */
export const boundEvidenceCases: readonly Scenario[] = scenarios.map((scenario) => ({ ...scenario, invariant: 1 }));
