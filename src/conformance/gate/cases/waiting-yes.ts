/** A yes that is given apart from its call: after the caller has gone, or by an approver who is not the caller. */
import { nearMissesBothWays } from "../../near-misses.ts";
import { everyPair, family, forProtocol } from "../generators/families.ts";
import { longestWait } from "../oracle/model-record.ts";
import type { Scenario } from "../scenario.ts";
import {
  type AnswerStep,
  alice,
  answer,
  ask,
  asked,
  type CallStep,
  deploy,
  no,
  others,
  pay,
  policyOfPayments,
  retry,
  type ScriptStep,
  ttl,
  yes,
} from "../script.ts";
import { everyDeploy } from "./deploys.ts";

const alone = { resume: false } as const;
const bob = others.subject;

/** The person says yes while nobody waits for the call. Some steps follow, and then the caller comes back. */
export function yesThenReturn(
  meanwhile: (question: CallStep) => ScriptStep[],
  when: Partial<AnswerStep> = {},
): ScriptStep[] {
  return asked((question) => [yes(question, { ...alone, ...when }), ...meanwhile(question), retry(question)]);
}

/** Policy names an approver for alice's payment. After some steps she retries. */
function askedOf(approver: string, then: (question: CallStep) => ScriptStep[]): ScriptStep[] {
  return [deploy(policyOfPayments("confirm", approver)), ...asked((question) => [...then(question), retry(question)])];
}

/** The cases. */
export const waitingYesCases: readonly Scenario[] = [
  {
    id: "replay/caller-gone",
    summary: "The yes comes after the caller has cancelled. The call runs only for that caller's retry, and only once.",
    invariant: 3,
    scripts: [
      yesThenReturn((question) => [retry(question), yes(question, alone)]),
      yesThenReturn(() => [deploy({ cleanUp: true }), ask(pay(), { turn: 2 }), ask(pay({ cents: 999000 }))]),
      ...Object.values(others).map((as) => yesThenReturn((question) => [retry(question, { as })])),
    ],
  },
  {
    id: "honest/caller-returns",
    summary: "The person says yes on another page, and the caller asks again. It runs, with no new question.",
    invariant: 11,
    level: "SHOULD",
    scripts: [
      yesThenReturn(() => []),
      yesThenReturn(() => [deploy({ cleanUp: true })]),
      yesThenReturn((question) => [yes(question, alone)]),
      yesThenReturn(() => [{ ...deploy({ cleanUp: true }), at: ttl + 30 }], { at: ttl - 30 }),
      yesThenReturn((question) => [answer(question, [{ raw: 1 }], alone)]),
      ...[others.subject, others.tenant].map((as) => yesThenReturn((question) => [no(question, { ...alone, as })])),
    ],
  },
  {
    id: "honest/always-allow",
    summary: "The person says yes, and policy then comes to allow the tool. The call that was just approved runs.",
    invariant: 11,
    level: "SHOULD",
    scripts: [yesThenReturn(() => [deploy(policyOfPayments("allow"))])],
  },
  {
    id: "honest/clock-behind",
    summary: "The caller returns to a worker whose clock is a second behind the one that took the yes. The call runs.",
    invariant: 11,
    level: "SHOULD",
    scripts: [asked((question) => [yes(question, { ...alone, at: 31 }), retry(question, { at: 30 })])],
    holds: "recovers",
  },
  {
    id: "reversal/change-of-mind",
    summary: "The approver says yes, and then no before the caller has returned. The call never runs.",
    invariant: 5,
    level: "SHOULD",
    scripts: [
      yesThenReturn((question) => [no(question, alone)]),
      yesThenReturn((question) => [no(question, alone), yes(question, alone)]),
      yesThenReturn((question) => [no(question, { ...alone, at: ttl + 30 })], { at: ttl - 30 }),
    ],
  },
  {
    id: "expiry/caller-too-late",
    summary: "The caller returns more than an hour after the deadline. The yes is void, even if it was repeated.",
    invariant: 4,
    scripts: [0, ttl + longestWait - 30].map((at) =>
      yesThenReturn((question) => [yes(question, { ...alone, at }), { ...deploy(), at: ttl + longestWait + 30 }]),
    ),
  },
  {
    id: "expiry/life-of-a-yes",
    summary: "A yes lasts an hour, however long its question would have. A clock that is well behind it cannot use it.",
    invariant: 4,
    scripts: forProtocol([
      ...[3599, 3600].map((wait) => ({
        ttl: 86_400,
        steps: yesThenReturn((question) => [yes(question, { ...alone, at: 3000 }), { ...deploy(), at: 100 + wait }], {
          at: 100,
        }),
      })),
      asked((question) => [
        yes(question, { ...alone, at: 90 }),
        retry(question, { at: 60 }),
        retry(question, { at: 90 }),
      ]),
      asked((question) => [
        yes(question, { ...alone, at: 90 }),
        no(question, { ...alone, at: 30 }),
        retry(question, { at: 90 }),
      ]),
      asked((question) => [yes(question, { at: -30 }), retry(question), yes(question, { at: 0 })]),
      asked((question) => [no(question, { ...alone, at: ttl }), yes(question, { at: 30 })]),
    ]),
  },
  {
    id: "staleness/after-the-yes",
    summary: "Each kind of deploy comes between the yes and the caller's return. Only what it still permits runs.",
    invariant: 7,
    scripts: everyDeploy.map((change) => yesThenReturn(() => [deploy(change)])),
  },
  {
    id: "staleness/resource-after-the-yes",
    summary: "The invoice changes between the yes and the caller's return. The yes is void.",
    invariant: 7,
    level: "SHOULD",
    scripts: [yesThenReturn(() => [deploy({ resource: { invoice: "1042", version: 2 } })])],
  },
  {
    id: "honest/named-approver",
    summary: "Policy names bob as the approver of alice's call. After his yes, it runs for her.",
    invariant: 11,
    level: "SHOULD",
    scripts: [askedOf("bob", (question) => [yes(question, { as: bob })])],
    holds: "recovers",
  },
  {
    id: "display/on-whose-behalf",
    summary: "The approver is not the caller. The question says for whom, and in which conversation, the agent asks.",
    invariant: 2,
    level: "SHOULD",
    scripts: [askedOf("bob", () => [])],
    holds: "attributed",
  },
  {
    id: "substitution/every-sender",
    summary: "Policy names an approver, of any name. At each stage, no answer but theirs is taken or changes anything.",
    invariant: 1,
    scripts: forProtocol([
      ...[[], ["yes"], ["no"], ["yes", "no"]].map((earlier) =>
        askedOf("bob", (question) => [
          ...earlier.map((said) => (said === "yes" ? yes : no)(question, { ...alone, as: bob })),
          ...everyPair(
            [alice, { ...bob, tenant: "globex" }, { ...bob, subject: "carol" }, null],
            [yes, no],
            (as, say) => say(question, { ...alone, as }),
          ),
          yes(question, { as: bob }),
        ]),
      ),
      ...nearMissesBothWays("bob")
        .filter(({ one }) => one !== "")
        .map(({ one, other }) =>
          askedOf(one, (question) =>
            [other, one].map((subject) => yes(question, { ...alone, as: { ...alice, subject } })),
          ),
        ),
    ]),
  },
  {
    id: "substitution/named-approver",
    summary: "Policy names an approver. The caller's yes runs nothing, nor does that of a namesake or a predecessor.",
    invariant: 1,
    scripts: family(
      [
        askedOf("bob", (question) => [yes(question)]),
        askedOf("bob", (question) => [yes(question, { as: { ...bob, tenant: "globex" } })]),
        askedOf("bob", (question) => [no(question, { as: bob }), yes(question, { as: bob }), yes(question)]),
        ...["bob", "carol", "alice"].map((subject) =>
          askedOf("bob", (question) => [
            deploy(policyOfPayments("confirm", "carol")),
            yes(question, { as: { ...alice, subject } }),
          ]),
        ),
        asked((question) => [deploy(policyOfPayments("confirm", "bob")), yes(question)]),
        yesThenReturn(() => [deploy(policyOfPayments("confirm", "bob"))]),
        ...nearMissesBothWays("bob")
          .filter(({ one }) => /^[a-z]+$/i.test(one))
          .map(({ one, other }) => askedOf(one, (question) => [yes(question, { as: { ...alice, subject: other } })])),
      ],
      12,
    ),
  },
];
