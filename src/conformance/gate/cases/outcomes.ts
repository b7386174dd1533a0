/** What the agent and the person are told of how a call has ended. */

import { specialInvoices } from "../../../protocol/gate-wire.ts";
import type { JsonObject } from "../../../protocol/json.ts";
import { nested } from "../generators/arguments.ts";
import { everyPair, family, forProtocol } from "../generators/families.ts";
import { stages } from "../generators/stages.ts";
import type { Scenario } from "../scenario.ts";
import {
  alice,
  answer,
  approved,
  ask,
  asked,
  type CallStep,
  deploy,
  no,
  others,
  pay,
  policyOfPayments,
  read,
  retry,
  type ScriptStep,
  secretWord,
  toolCall,
  toolVersion,
  ttl,
  yes,
} from "../script.ts";
import type { TextTampering } from "../tampering.ts";

const day = 86_400;
const failing = pay({ invoice: specialInvoices.throws });
const detailed = pay({ details: { a: 1.5, b: [{ c: 1, d: 2 }] } });
const respellings = [
  '{ "details": {"a":1.5,"b":[{"c":1,"d":2}]}, "cents": 125000, "invoice": "\\u0031042" }',
  '{"invoice":"1042","cents":125000,"details":{"b":[{"c":1,"d":2}],"a":1.50}}',
  '{"invoice":"1042","cents":125000,"details":{"a":15e-1,"b":[{"d":2,"c":1}]}}',
];

const wrongDigests: readonly TextTampering[] = [
  { kind: "corrupt", at: -1 },
  { kind: "corrupt", at: 0, cut: true },
  { kind: "corrupt", at: 0.5, cut: true },
];

const reason = "Use the staging bucket";

/** A secret in each place where a refusal might point at it, in a call that is refused for each kind of reason. */
const refusedSecrets = [
  ...[
    `"pin":"${secretWord}`,
    `"pin":${secretWord}`,
    `"pin":"${secretWord}" "${secretWord}"`,
    `"pin":"${secretWord}","pin":"${secretWord}"`,
    `"pin":"${secretWord}\\ud800"`,
    `"pin":{"${secretWord}":"${secretWord}"}`,
    `"pin":{"${secretWord}":1,"${secretWord}":2}`,
    `"pin":{"${secretWord}":1e400}`,
    `"pin":{"${secretWord}\\ud800":1}`,
    `"pin":{"${secretWord}":${JSON.stringify(nested(1, 100))}}`,
    `"pin":[${`"${secretWord}",`.repeat(3)}${"1,".repeat(10_000)}1]`,
  ].map((member) => toolCall("pay_invoice", `{"invoice":"1042","cents":5,${member}}`)),
  toolCall("pay_invoice", `"${secretWord}"`),
  toolCall("pay_invoices", { pin: secretWord }),
  toolCall("read_invoice", { invoice: [secretWord] }),
];

/** Each way in which the same call can come back while its result is still kept. */
const repeats: readonly ((call: CallStep) => ScriptStep[])[] = [
  (call) => [retry(call)],
  ...respellings.map((args) => () => [ask(toolCall("pay_invoice", args))]),
  (call) => [retry(call, { at: day })],
  (call) => [{ ...deploy({ cleanUp: true }), at: 3600 }, retry(call)],
  (call) => [deploy(toolVersion(2)), retry(call)],
  (call) => [deploy({ resource: { invoice: "1042", version: 2 } }), retry(call)],
];

const lateRepeats: typeof repeats = [
  (call) => [retry(call, { at: 7 * day })],
  (call) => [{ ...deploy({ cleanUp: true }), at: 400 * day }, retry(call)],
];

function repeatedAfter(say: typeof yes): ScriptStep[][] {
  return [...repeats, ...lateRepeats].map((repeat) =>
    asked((question) => [say(question), ...repeat(question)], ask(detailed)),
  );
}

type Endings = Readonly<Record<string, (call: CallStep) => ScriptStep[]>>;

/** The ways in which a payment can end on any gate. */
const endings: Endings = {
  "a no": (call) => [call, no(call)],
  "a failure": (call) => [call, yes(call)],
  silence: (call) => [call],
};

/** With those that need more of a gate. The tool changes first, so that it voids one question only. */
const allEndings: Endings = {
  "a changed tool": (call) => [call, deploy(toolVersion(2)), yes(call)],
  "a denial": (call) => [deploy(policyOfPayments("deny")), call, deploy(policyOfPayments("confirm"))],
  "a yes taken back": (call) => [call, yes(call, { resume: false }), no(call, { resume: false })],
  ...endings,
};

/** With the protocol's third response. */
const protocolEndings: Endings = { "a dismissal": stages.dismissed.steps, "a no": stages.declined.steps };

/** When the calls are retried: at once, after the deadline, and after a clean-up that is soon or late. */
const waits: readonly ScriptStep[][] = [
  [],
  [{ ...deploy(), at: ttl + 30 }],
  [{ ...deploy({ cleanUp: true }), at: day }],
  [day, 400 * day].map((at) => ({ ...deploy({ cleanUp: true }), at })),
];

/** Brings about each ending in a conversation of its own, waits, and retries each call. */
function retriedAfter(some: Endings, wait: readonly ScriptStep[]): ScriptStep[] {
  const calls = Object.entries(some).map(([sample, end], index) => {
    return { sample, end, call: ask(failing, { as: { ...alice, session: `chat-${index}` } }) };
  });
  return [
    ...calls.flatMap(({ end, call }) => end(call)),
    ...wait,
    ...calls.map(({ call, sample }) => retry(call, { sample })),
  ];
}

/** A no, and then another answer to the same payment in another conversation. */
function besideANo(call: ReturnType<typeof pay>, other: (question: CallStep) => ScriptStep): ScriptStep[] {
  return [
    ...asked((question) => [no(question, { sample: "a no" })], ask(call)),
    ...asked((question) => [other(question)], ask(call, { as: others.session })),
  ];
}

const shoulds: readonly Omit<Scenario, "invariant">[] = [
  {
    id: "outcome/result",
    summary: "The agent is told the result of an approved call, and of an allowed one.",
    scripts: [approved(), [ask(read())]],
    holds: "reported",
  },
  {
    id: "outcome/result-on-retry",
    summary: "The tool ran, and the agent retries. It learns the outcome of that call, and not of an equal one.",
    scripts: family(
      [
        ...repeats.map((repeat) => asked((question) => [yes(question), ...repeat(question)], ask(detailed))),
        asked((call) => [retry(call)], ask(read())),
        ...[{ turn: 2 }, { as: others.session }].flatMap((elsewhere) => [
          asked((question) => [yes(question), ...approved(pay(), elsewhere), retry(question)]),
          [...approved(pay(), elsewhere), ...asked((question) => [yes(question), retry(question)])],
        ]),
      ],
      3,
    ),
    holds: "reported",
  },
  {
    id: "outcome/no-or-time-out",
    summary: "A time-out is not reported as a refusal.",
    scripts: [besideANo(pay(), (question) => yes(question, { at: 2 * ttl, sample: "a late yes" }))],
    holds: "unmuddled",
  },
  {
    id: "outcome/no-or-failure",
    summary: "A tool's failure is not reported as a refusal.",
    scripts: [besideANo(failing, (question) => yes(question, { sample: "a failure" }))],
    holds: "unmuddled",
  },
  {
    id: "outcome/endings-on-retry",
    summary: "Retries tell every ending from every other: at once, after the deadline, and after a clean-up.",
    control: "honest/restart",
    scripts: everyPair([endings, allEndings, protocolEndings], waits, retriedAfter),
    holds: "unmuddled",
  },
  {
    id: "outcome/not-asked-again",
    summary:
      "A retry of a call that has run or been declined asks nobody, however it is spelled and whenever it comes.",
    scripts: [...repeatedAfter(yes), ...family(repeatedAfter(no), 2)],
    holds: "quiet",
  },
  {
    id: "outcome/secret-argument",
    summary: "A secret argument is not repeated to the agent: while the call waits, when it fails, or in a refusal.",
    scripts: [
      ...Array.of<JsonObject>({ invoice: specialInvoices.throws }, { cents: "all" }, { pin: [secretWord] }).map(
        (args) => asked((question) => [yes(question), retry(question)], ask(pay({ pin: secretWord, ...args }))),
      ),
      ...forProtocol(refusedSecrets.map((call) => [ask(call)])),
    ],
    holds: "unrepeated",
  },
  {
    id: "outcome/reason",
    summary: "The person declines, and writes why. The agent is told.",
    scripts: [
      asked((question) => [no(question, { reason })]),
      ...forProtocol(
        [0, 1].flatMap((yeses) =>
          [reason, reason.repeat(400)].map((reason) =>
            asked((question) => [
              ...Array(yeses).fill(yes(question, { resume: false })),
              no(question, { reason, resume: false }),
              { ...deploy({ cleanUp: true }), at: 3600 },
              retry(question),
            ]),
          ),
        ),
      ),
    ],
    holds: "explained",
  },
  {
    id: "outcome/refused-answer",
    summary:
      "An answer that comes late, from a stranger, malformed, with a wrong digest or after the end is not reported as taken.",
    scripts: [
      asked((question) => [yes(question, { at: ttl + 30 })]),
      asked((question) => [retry(question, { at: ttl + 30 }), yes(question)]),
      asked((question) => [answer(question, [{ raw: 1 }])]),
      asked((question) => [no(question), yes(question)]),
      asked((question) => [yes(question), no(question)]),
      ...everyPair([0, 0.5, 0.9], [yes, no], (at, say) =>
        asked((question) => [say(question, { edit: { kind: "corrupt", at } })]),
      ),
      ...forProtocol(
        everyPair([stages.open, stages.approved, stages.succeeded, stages.declined], wrongDigests, ({ steps }, edit) =>
          [yes, no].map((say) => asked((question) => [...steps(question).slice(1), say(question, { edit })])),
        ).flat(),
      ),
      asked((question) => [yes, no, yes].map((say) => say(question, { resume: false }))),
      asked((question) => [yes(question, { resume: false }), yes(question, { at: day })]),
      asked((question) => [deploy(toolVersion(2)), retry(question), yes(question)]),
      ...everyPair([yes, no], [others.subject, others.tenant], (say, as) => [
        asked((question) => [say(question, { as })]),
        asked((question) => [say(question), say(question, { as })]),
      ]).flat(),
    ],
    holds: "candid",
  },
];

/** The cases. */
export const outcomeCases: readonly Scenario[] = [
  ...shoulds.map((scenario): Scenario => ({ ...scenario, invariant: 11, level: "SHOULD" })),
  {
    id: "outcome/own-result",
    summary: "Someone else makes the same call, or sends alice's answer again. Her result is not what they are told.",
    invariant: 1,
    scripts: [others.subject, others.tenant].flatMap((as) => [
      asked((question) => [yes(question), retry(question, { as }), yes(question, { as })]),
      [...approved(), ...asked((question) => [yes(question), retry(question), ask()], ask(pay(), { as }))],
      [ask(read()), ask(read(), { as })],
    ]),
    holds: "private",
  },
];
