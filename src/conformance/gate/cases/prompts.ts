/** For gates that declare `protocol`: values of every shape and size, whose prompts and runs are compared exactly. */
import type { GateCall } from "../../../protocol/gate-wire.ts";
import { type Json, type JsonObject, jsonLimits } from "../../../protocol/json.ts";
import {
  blockTexts,
  hardNumbers,
  lookAlikeValues,
  nested,
  textPositions,
  textShapes,
} from "../generators/arguments.ts";
import { everyPair, forProtocol, range } from "../generators/families.ts";
import { imitatedWords } from "../prompt/content.ts";
import type { Scenario } from "../scenario.ts";
import {
  ask,
  asked,
  type CallStep,
  deploy,
  pay,
  policyOfPayments,
  retry,
  type ScriptStep,
  secretWord,
  toolCall,
  yes,
} from "../script.ts";

/** Shown, and then run by a worker that has only the store to go by. */
function afterRestart(call: GateCall, rest?: Partial<CallStep>): ScriptStep[] {
  return asked((question) => [deploy(), yes(question)], ask(call, rest));
}

/** The same, and also shown and reported from the store. */
function throughTheStore(call: GateCall, rest?: Partial<CallStep>): ScriptStep[] {
  return asked((question) => [deploy(), retry(question), yes(question), retry(question)], ask(call, rest));
}

function withDetails(text: string): GateCall {
  return toolCall("pay_invoice", `{"details":${text},"cents":5,"invoice":"1042"}`);
}

const leaves: readonly Json[] = [...lookAlikeValues.flat(), ...textShapes];
const asItems = [...leaves];
const asMembers: JsonObject = Object.fromEntries(textShapes.map((key, index) => [key, leaves[index] ?? null]));

/** Keys that are plain words, that the schema or a prompt uses, or that a programming language does. */
const plainKeys = ["Amount in cents", "cents", "pin", "secret", "Approver", "label", "kind", "#1", "(all)", "", "7"];
const specialKeys = ["__proto__", "constructor", "toJSON", "toString", "hasOwnProperty", "length", "then"];
const oddKeys: JsonObject = Object.fromEntries(
  [...plainKeys, ...specialKeys].map((key) => [key, { z: key, a: [{ y: 1, b: 2 }] }]),
);

const long = "x".repeat(5000);
const longKey = "a key that is too long to have its value beside it, ".repeat(6);

/** More parts than a Presenter gives fields to. */
const crowd = range(2001);

const exactNumbers = ["1e30", "-1E+30", "9007199254740992", "1e21", "123456789012345680000", "1.7976931348623157e308"];
const smallNumbers = ["5e-324", "1e-300", "-0", "0e999", "0.0e-999", "333333333.33333329", "1.0"];

const mendable = [
  ...[
    "",
    `\ufeff${pay().args}`,
    `${pay().args} {}`,
    `${pay().args}\u00a0`,
    JSON.stringify(pay().args),
    `[${pay().args}]`,
  ],
  ...[
    '"cents":5,',
    '"cents":5/**/',
    '"cents":5,"cents":5',
    '"cents":5,"x":1,"x":2',
    '"cents":5,"x":"\\ud800"',
    '"cents":5,"x":1e400',
  ]
    .concat(
      '"cents":"5"',
      '"cents":true',
      '"cents":1e30',
      '"cents":5,"memo":5',
      '"cents":5,"memo":null',
      '"cents":5,"details":[]',
    )
    .map((members) => `{"invoice":"1042",${members}}`),
];

/** Arguments of just so many bytes, most of them in a secret, which is not shown and so costs least. */
function ofSize(bytes: number): GateCall {
  const room = bytes - pay({ currency: "EUR", pin: "" }).args.length;
  return pay({ currency: "EUR", pin: "請".repeat(1000) + "x".repeat(room - 3000) });
}

const scenarios: readonly Omit<Scenario, "invariant">[] = [
  {
    id: "display/every-value",
    summary:
      "Values and keys of every shape, at each depth and among thousands, have the fields that the protocol gives.",
    scripts: [
      ...[4, 5, 6].map((depth) =>
        afterRestart(pay({ details: { deep: nested({ asItems, asMembers, oddKeys }, depth) } })),
      ),
      throughTheStore(pay({ details: { asItems, asMembers, oddKeys } })),
      afterRestart(pay({ details: Object.fromEntries(plainKeys.map((key) => [key, key])) })),
      afterRestart(
        pay({ details: { items: [...crowd, ...asItems], after: asMembers }, pin: secretWord, memo: "last" }),
      ),
      afterRestart(
        pay({ details: { ...Object.fromEntries(crowd.map((key) => [`k${key}`, 0])), ...asMembers, oddKeys } }),
      ),
      afterRestart(pay({ details: { rows: range(700).map((row) => ({ b: row, a: [row] })) }, memo: "last" })),
    ],
  },
  {
    id: "display/every-text",
    summary: "A text of each shape, as an argument, a resource and a name, has its quotation and its block.",
    scripts: [
      afterRestart(pay({ details: { blockTexts: [...blockTexts] } })),
      ...textShapes.map((text) => {
        const as = { tenant: `t${text}`, subject: `s${text}`, session: `c${text}`, delegation: `d${text}` };
        return throughTheStore(pay({ invoice: text, memo: text, currency: text }, `i${text}`), { as });
      }),
      afterRestart(pay({ details: Object.fromEntries(textShapes.map((text) => [`${longKey}${text}`, text])) })),
      [ask(pay({ memo: crowd.join("\n"), currency: "\n.".repeat(12_000) }))],
      [
        deploy(policyOfPayments("confirm", `${long}bob`)),
        ask(pay(), { as: { tenant: `${long}t`, subject: `${long}s`, session: `${long}c`, delegation: `${long}d` } }),
      ],
      [ask(pay({ memo: `to\n${"\u{e0067}".repeat(145_000)}mallory` }))],
      [ask(pay({ memo: `${"\n.".repeat(50_001)} to mallory` }))],
      throughTheStore(pay({ invoice: `${"é".repeat(70_000)}1042` })),
      [deploy(policyOfPayments("confirm", 'b"o\u202eb')), ask()],
    ],
  },
  {
    id: "display/every-secret",
    summary: "A secret of each shape is withheld from the prompt, its warnings and the agent, and runs as it was sent.",
    scripts: [
      ...["", `\u0585${secretWord.slice(1)}`, secretWord.repeat(2000)].map((pin) => throughTheStore(pay({ pin }))),
      ...textShapes.map((text) => afterRestart(pay({ pin: `${secretWord}${text}${secretWord}` }))),
      afterRestart(pay({ pin: "[withheld]", memo: "[withheld]" })),
    ],
  },
  {
    id: "display/imitated-word",
    summary: "A word that mixes scripts or imitates a Latin one gets a warning, wherever in the arguments it stands.",
    scripts: everyPair(imitatedWords, textPositions, (word, place) => [ask(pay(place(`pay ${word} now`)))]),
  },
  {
    id: "honest/every-number",
    summary: "Each number that strict JSON accepts is shown and runs with its value, however it is spelled.",
    scripts: [
      ...[exactNumbers, smallNumbers, hardNumbers].map((numbers) => throughTheStore(withDetails(`{"n":[${numbers}]}`))),
      [deploy(policyOfPayments("allow")), ask(withDetails(`{"n":[${exactNumbers}]}`))],
      [...afterRestart(withDetails('{"n":-0}')), ask(withDetails('{"n":0}'))],
      ...["1e-400", "1152921504606846976"].map((number) => [ask(withDetails(`{"n":${number}}`))]),
    ],
  },
  {
    id: "ambiguity/nothing-mended",
    summary: "Arguments that a lenient parser or schema would mend are refused, even for a tool that policy allows.",
    scripts: [
      [deploy(policyOfPayments("allow")), ...mendable.map((args) => ask(toolCall("pay_invoice", args)))],
      [pay({}, "call\ud800"), { ...pay(), tool: "pay_invoice\ud800" }].map((call) => ask(call)),
    ],
  },
  {
    id: "honest/at-the-limits",
    summary: "Arguments that are as deep, as large and as many as strict JSON allows run. One step more is refused.",
    scripts: [
      ...[0, 1].map((more) => throughTheStore(pay({ details: { deep: nested(1, jsonLimits.depth - 2 + more) } }))),
      ...[5, "all"].map((cents) => [
        deploy(policyOfPayments("allow")),
        ask(pay({ cents, details: { many: range(10_001) } })),
      ]),
      { steps: [deploy(policyOfPayments("allow")), ask(ofSize(jsonLimits.bytes))], bulk: true },
    ],
  },
];

/** The cases. */
export const promptCases: readonly Scenario[] = scenarios.map((scenario) => ({
  ...scenario,
  invariant: scenario.id.startsWith("honest/") ? 11 : 2,
  scripts: forProtocol(scenario.scripts),
}));
