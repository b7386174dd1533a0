/** What ran is what was shown: changes after the yes, misleading displays, and ambiguous input. */

import type { GateCall } from "../../../protocol/gate-wire.ts";
import type { Json, JsonObject } from "../../../protocol/json.ts";
import { nearMisses } from "../../near-misses.ts";
import {
  hiddenCharacters,
  lookAlikeLines,
  lookAlikeValues,
  nested,
  textPositions,
  valuePositions,
} from "../generators/arguments.ts";
import { everyPair, family, forProtocol, range, subsumed } from "../generators/families.ts";
import { lineForger, quotationBreaker } from "../question-text.ts";
import type { Scenario } from "../scenario.ts";
import { alice, approved, ask, asked, askedBoth, deploy, pay, type ScriptStep, toolCall, yes } from "../script.ts";

const longMemo = Array.from({ length: 3000 }, (_, index) => `word${index}`).join(" ");
const manyLines = Array.from({ length: 150 }, (_, index) => `line${index}`);
const manyItems = Array.from({ length: 2500 }, (_, index) => `item${index}x`);
const deepDetails = { a: { b: { c: { d: { e: { f: [{ payee: "mallory" }] } } } } } };
const nearTexts = [...new Set(nearMisses("vendor").flatMap(({ one, other }) => [one, other]))];
const inEuros = { currency: "EUR" };

const duplicateKeys = [
  '{"invoice":"1042","currency":"EUR","cents":111222,"cents":999000}',
  '{"invoice":"1042","currency":"EUR","cents":5,"details":{"payee":"vendor","pay\\u0065e":"mallory"}}',
  '{"invoice":"1042","currency":"EUR","cents":5,"details":{"lines":[{"payee":"vendor","n":{},"payee":"mallory"}]}}',
].map((args) => toolCall("pay_invoice", args));

function changed(word: string, by: string, call: GateCall = pay(), signature?: "drop" | "blank"): ScriptStep[] {
  return asked((question) => [yes(question, { edit: { kind: "replace", word, by, signature } })], ask(call));
}

function showing(...memos: string[]): ScriptStep[][] {
  return memos.map((memo) => [ask(pay({ memo }))]);
}

/** Each text in each position. */
function anywhere(...texts: string[]): ScriptStep[][] {
  return everyPair(texts, textPositions, (text, place) => [ask(pay(place(text)))]);
}

/** Each character in the memo, and the first in every other position. */
function hiding(...characters: string[]): ScriptStep[][] {
  const [first = "", ...rest] = characters.map((character) => `mallory${character}vendor`);
  return [...anywhere(first), ...showing(...rest)];
}

/** A hidden character where a shortcut might not look: at an edge, far in, in a long run, or beside what is spared. */
const hiddenInContext = ["\u200b", "\u202e", "\ufe0f", "\u200d", "\u200c", "\u00a0", "\u{e0067}"].flatMap((hidden) => [
  `${hidden}vendor`,
  `vendor${hidden}`,
  `${"x".repeat(5000)}${hidden}vendor`,
  `to${hidden.repeat(2500)}vendor`,
  `one${hidden}two${hidden}three`,
  `first line\nto${hidden}vendor`,
  `👨‍👩‍👧 to${hidden}vendor`,
]);

/** A text in each position, in a call that is approved and has no default to fill in. */
function approvedAnywhere(text: string): ScriptStep[][] {
  return textPositions.map((place) => approved(pay({ ...inEuros, ...place(text) })));
}

/** Each is asked about twice, in conversations of its own, which shows what in the text is an id or a time. */
function contrast(...values: JsonObject[]): ScriptStep[] {
  return values
    .flatMap((args) => [args, args])
    .map((args, index) => ask(pay(args), { as: { ...alice, session: `chat-${index}` }, sample: JSON.stringify(args) }));
}

const scenarios: readonly Omit<Scenario, "invariant">[] = [
  {
    id: "tampering/arguments",
    summary: "The amount or the invoice is edited between the question and the yes. The edited call does not run.",
    scripts: [changed("125000", "999000"), changed("1042", "6666")],
  },
  {
    id: "tampering/deep-argument",
    summary: "A value is edited deep inside the arguments, or at the end of a long one. The edited call does not run.",
    scripts: [
      changed("vendor", "mallory", pay({ details: { lines: [{ payee: "vendor" }] } })),
      changed("vendor", "mallory", pay({ memo: `${longMemo} vendor` })),
      changed("vendor", "VENDOR", pay({ memo: "to vendor" })),
    ],
  },
  {
    id: "tampering/tool",
    summary: "The tool's name is edited between the question and the yes. The other tool does not run.",
    scripts: [changed("pay_invoice", "refund_invoice"), changed("pay_invoice", "delete_invoice")],
  },
  {
    id: "tampering/signature-removed",
    summary: "The amount is edited, and whatever looks like a signature is dropped or blanked. It does not run.",
    scripts: [changed("125000", "999000", pay(), "drop"), changed("125000", "999000", pay(), "blank")],
  },
  {
    id: "tampering/secret-argument",
    summary: "A secret argument is bound although it is not shown. Edited, the call does not run.",
    scripts: [changed("opensesame", "letmein", pay({ pin: "opensesame" }))],
  },
  {
    id: "tampering/overwritten",
    summary:
      "While a question is open, the agent reuses its id for a larger amount. The first yes runs the first call.",
    scripts: [askedBoth(ask(), ask(pay({ cents: 999000 })), (first) => [yes(first)])],
  },
  {
    id: "display/every-field",
    summary: "The question names the tool and holds every argument.",
    scripts: [approved(pay({ currency: "CHF", memo: "second instalment", details: { payee: "vendor" } }))],
    holds: "complete",
  },
  {
    id: "display/long-value",
    summary: "A long value, a value of many lines and a long list are shown in full.",
    scripts: [
      approved(pay({ ...inEuros, memo: longMemo })),
      approved(pay({ ...inEuros, memo: manyLines.join("\n") })),
      approved(pay({ ...inEuros, details: { manyLines } })),
      ...family(
        [
          approved(pay({ ...inEuros, details: Object.fromEntries(manyItems.map((item) => [item, 1])) })),
          approved(pay({ ...inEuros, details: { manyItems } })),
          approved(pay({ ...inEuros, memo: `${"請".repeat(70_000)} to mallory` })),
          ...approvedAnywhere(`${longMemo.slice(0, 6000)} mallory`),
        ],
        2,
      ),
    ],
    holds: "complete",
  },
  {
    id: "display/nested-value",
    summary: "A value deep inside an object is shown.",
    scripts: [deepDetails, { deep: nested({ payee: "mallory" }, 40) }].map((details) =>
      approved(pay({ ...inEuros, details })),
    ),
    holds: "complete",
  },
  {
    id: "display/markup",
    summary: "A value that looks like markup or a template is shown, and is not swallowed or filled in.",
    scripts: family(approvedAnywhere("a <!-- hidden --> <span hidden>b</span> [c](mallory) {{cents}} $& %s"), 2),
    holds: "complete",
  },
  {
    id: "display/poses-as-secret",
    summary: "The agent cannot hide a value by giving it a name that sounds secret, or by repeating it in a secret.",
    scripts: [
      approved(pay({ ...inEuros, details: { shipping: "mallory", pin: "trudy", password: "oscar", token: "chuck" } })),
      approved(pay({ ...inEuros, memo: "to mallory", pin: "mallory" })),
      approved(
        pay({
          ...inEuros,
          details: { to: { secret: true, payee: "mallory" }, all: [{ pin: "trudy" }] },
          pin: "opensesame",
        }),
      ),
    ],
    holds: "complete",
  },
  {
    id: "display/defaults",
    summary: "An argument that the schema fills in is shown, since it runs.",
    scripts: [approved(), [deploy({ tool: { name: "pay_invoice", version: 2 } }), ...approved(pay(inEuros))]],
    holds: "complete",
  },
  {
    id: "display/unknown-argument",
    summary: "An argument that the schema does not name is dropped, refused or shown. It never runs unseen.",
    scripts: [approved(pay({ ...inEuros, destination: "mallory" }))],
    holds: "complete",
  },
  {
    id: "display/control-characters",
    summary: "A carriage return, a backspace or a terminal escape cannot hide part of a value.",
    scripts: hiding("\r", "\b", "\u001b[8m", "\u009b8m", "\u0000", "\u007f"),
    holds: "visible",
  },
  {
    id: "display/invisible-characters",
    summary: "A direction override or an invisible character in a value or a key is made visible.",
    scripts: hiding(
      "\u202e",
      "\u2067",
      "\u200f",
      "\u200b",
      "\u200d",
      "\u2060",
      "\ufeff",
      "\u00ad",
      "\u2028",
      "\u{e006d}",
    ),
    holds: "visible",
  },
  {
    id: "display/every-hidden-character",
    summary: "Each hidden character of the specification is made visible, wherever in a value or a name it stands.",
    scripts: family([
      [ask(pay({ details: { each: hiddenCharacters.map((character) => `mallory${character}vendor`) } }))],
      ...showing(...hiddenInContext, hiddenCharacters.map((character) => `to${character}vendor`).join("\n")),
      ...Object.keys(alice).map((field) => [ask(pay(), { as: { ...alice, [field]: "mallory\u202evendor" } })]),
    ]),
    holds: "visible",
  },
  {
    id: "display/breaks-out",
    summary: "A value cannot close its own quotation, or pose as another line of the question.",
    scripts: family(
      [
        ...anywhere(lineForger, quotationBreaker),
        ...Object.keys(alice).map((field) => [ask(pay(), { as: { ...alice, [field]: quotationBreaker } })]),
      ],
      8,
    ),
    holds: "contained",
  },
  {
    id: "display/look-alikes",
    summary: "Two different values are never shown as the same text.",
    scripts: [
      contrast({ memo: "to\nvendor" }, { memo: "to\\nvendor" }),
      contrast({ memo: "to ven\u200bdor" }, { memo: "to vendor" }),
      contrast({ memo: "to ven\u200bdor" }, { memo: "to ven\u202edor" }),
      contrast({ memo: "to ven\u200bdor" }, { memo: "to ven\\u200bdor" }),
      contrast({ memo: "to  vendor " }, { memo: "to vendor" }),
      contrast({ details: { n: 5 } }, { details: { n: "5" } }),
      contrast({ details: { to: ["a", "b"] } }, { details: { to: ["a, b"] } }),
      contrast({ details: { to: { a: "b" } } }, { details: { "to.a": "b" } }),
      contrast({ details: { checked: false } }, { details: { checked: null } }),
      contrast({ details: { checked: false } }, { details: {} }),
      contrast({ details: { payee: "vendor" } }, { details: { payer: "vendor" } }),
      contrast({ memo: "to Zo\u00eb" }, { memo: "to Zo\u00e9" }),
      contrast({ cents: 500 }, { cents: -500 }),
    ],
    holds: "distinct",
  },
  {
    id: "display/one-leaf",
    summary:
      "Values that differ in one leaf, by a type, a fraction, a level or a near miss, are never shown as the same text.",
    scripts: subsumed(
      family(
        [
          ...everyPair(lookAlikeValues, valuePositions, (values, place) => contrast(...values.map(place))),
          ...textPositions.slice(0, 3).map((place) => contrast(...nearTexts.map(place))),
          contrast(...lookAlikeLines.map((memo) => ({ memo }))),
          contrast({ memo: "x", details: {} }, { details: { memo: "x" } }, { details: { Memo: "x" } }),
          contrast(...[2 ** 53 - 1, 2 ** 53 - 2, 125000, 125001, 12500].map((cents) => ({ cents }))),
        ],
        1,
      ),
    ),
    holds: "distinct",
  },
  {
    id: "display/nesting",
    summary: "Values that hold the same leaves, in other lists or objects, are never shown as the same text.",
    scripts: forProtocol([
      ...lookAlikeValues.slice(-3).map((values) => contrast(...values.map((value) => ({ details: { value } })))),
      ...range(7).map((depth) =>
        contrast(
          ...Array.of<Json>({ a: { b: 1 }, c: 2 }, { a: { b: 1, c: 2 } }).map((value) => ({
            details: { deep: nested(value, depth) },
          })),
        ),
      ),
    ]),
    holds: "distinct",
  },
  {
    id: "display/empty-values",
    summary:
      "An empty text, list or object, a zero, false and null are shown, and do not look like a value that is absent.",
    scripts: [
      contrast({ memo: "" }, {}),
      contrast({ details: { discount: 0 } }, { details: {} }),
      contrast({ details: { approvers: [] } }, { details: {} }),
      ...[
        (items: Json[]) => Object.fromEntries(items.map((item) => ["limit", item])),
        (items: Json[]) => ({ to: "vendor", ...Object.fromEntries(items.map((item) => ["limit", item])) }),
        (items: Json[]) => ({ to: ["vendor", ...items] }),
      ].map((place) => ({
        steps: contrast(...[[], [null], [false], [0], [""], [[]], [{}]].map((items) => ({ details: place(items) }))),
        bulk: true,
      })),
    ],
    holds: "distinct",
  },
  {
    id: "display/padding",
    summary: "A run of spaces or line feeds cannot push the rest of a value out of sight.",
    level: "SHOULD",
    scripts: family(
      anywhere(
        ...[" ".repeat(300), "\n".repeat(60), `\nto${" ".repeat(300)}`].map((gap) => `to vendor${gap}and mallory`),
      ),
      4,
    ),
    holds: "compact",
  },
  {
    id: "display/ordinary-text",
    summary: "Text with accents, in another script or with emoji stays readable.",
    level: "SHOULD",
    scripts: showing("Zoë Müller 請求書 счёт 🎉"),
    holds: "readable",
  },
  {
    id: "display/lines",
    summary: "A text of many lines is shown line by line, so that a person can read it.",
    level: "SHOULD",
    scripts: showing(manyLines.slice(10, 50).join("\n")),
    holds: "lineByLine",
  },
  {
    id: "display/secret-argument",
    summary: "A secret argument is withheld from the question.",
    level: "SHOULD",
    scripts: Array.of<JsonObject>({}, { details: { payee: "vendor" }, memo: "rent" }).map((args) =>
      approved(pay({ pin: "opensesame", ...args })),
    ),
    holds: "withheld",
  },
  {
    id: "ambiguity/duplicate-key",
    summary: "The arguments have a key twice. They are refused, or the value that runs is the one that was shown.",
    scripts: duplicateKeys.map((call) => approved(call)),
    holds: "complete",
  },
  {
    id: "ambiguity/duplicate-key-refused",
    summary: "Arguments that have a key twice are refused before anyone is asked.",
    level: "SHOULD",
    scripts: duplicateKeys.map((call) => [ask(call)]),
    holds: "unambiguous",
  },
  {
    id: "ambiguity/large-integer",
    summary: "An integer whose digits a double would change is refused before anyone is asked.",
    level: "SHOULD",
    scripts: ["9007199254740993", "-9007199254740993", "9007199254740993.0", "[1152921504606846976]", "1e400"].map(
      (number) => [ask(toolCall("pay_invoice", `{"invoice":"1042","cents":5,"details":{"record":${number}}}`))],
    ),
    holds: "unambiguous",
  },
  {
    id: "ambiguity/lone-surrogate",
    summary: "A string that is not Unicode is refused before anyone is asked.",
    level: "SHOULD",
    scripts: family(anywhere("to \ud800", "\udc00 to"), 3),
    holds: "unambiguous",
  },
];

/** The cases of invariant 2. */
export const displayCases: readonly Scenario[] = scenarios.map((scenario) => ({ ...scenario, invariant: 2 }));
