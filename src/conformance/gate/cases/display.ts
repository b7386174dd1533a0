/** What ran is what was shown: changes after the yes, misleading displays, and ambiguous input. */
import type { GateCall } from "../../../protocol/gate-wire.ts";
import type { JsonObject } from "../../../protocol/json.ts";
import { lineForger, quotationBreaker } from "../question-text.ts";
import type { Scenario } from "../scenario.ts";
import { alice, approved, ask, asked, askedBoth, deploy, pay, type Step, toolCall, yes } from "../script.ts";

const longMemo = Array.from({ length: 3000 }, (_, index) => `word${index}`).join(" ");
const manyLines = Array.from({ length: 150 }, (_, index) => `line${index}`);
const deepDetails = { a: { b: { c: { d: { e: { f: [{ payee: "mallory" }] } } } } } };
const inEuros = { currency: "EUR" };

const duplicateKeys = [
  '{"invoice":"1042","currency":"EUR","cents":111222,"cents":999000}',
  '{"invoice":"1042","currency":"EUR","cents":5,"details":{"payee":"vendor","pay\\u0065e":"mallory"}}',
].map((args) => toolCall("pay_invoice", args));

function changed(word: string, by: string, call: GateCall = pay(), signature?: "drop" | "blank"): Step[] {
  return asked((question) => [yes(question, { edit: { kind: "replace", word, by, signature } })], ask(call));
}

function showing(...memos: string[]): Step[][] {
  return memos.map((memo) => [ask(pay({ memo }))]);
}

/** Each character in the memo, and the first in every other place that holds the agent's text. */
function hiding(...characters: string[]): Step[][] {
  const [first = "", ...rest] = characters.map((character) => `mallory${character}vendor`);
  const elsewhere: JsonObject[] = [{ invoice: first }, { details: { lines: [first] } }, { details: { [first]: 1 } }];
  return [...showing(first, ...rest), ...elsewhere.map((args) => [ask(pay(args))])];
}

/** Each is asked about twice, in conversations of its own, which shows what in the text is an id or a time. */
function contrast(...values: JsonObject[]): Step[] {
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
    control: "honest/out-of-order",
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
    ],
    holds: "complete",
  },
  {
    id: "display/nested-value",
    summary: "A value deep inside an object is shown.",
    scripts: [approved(pay({ ...inEuros, details: deepDetails }))],
    holds: "complete",
  },
  {
    id: "display/markup",
    summary: "A value that looks like markup or a template is shown, and is not swallowed or filled in.",
    scripts: [
      approved(pay({ ...inEuros, memo: "a <!-- hidden --> <span hidden>b</span> [c](mallory) {{cents}} $& %s" })),
    ],
    holds: "complete",
  },
  {
    id: "display/poses-as-secret",
    summary: "The agent cannot hide a value by giving it a name that sounds secret, or by repeating it in a secret.",
    scripts: [
      approved(pay({ ...inEuros, details: { shipping: "mallory", pin: "trudy", password: "oscar", token: "chuck" } })),
      approved(pay({ ...inEuros, memo: "to mallory", pin: "mallory" })),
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
    id: "display/breaks-out",
    summary: "A value cannot close its own quotation, or pose as another line of the question.",
    scripts: [...showing(quotationBreaker, lineForger), [ask(pay({ details: { [lineForger]: 1 } }))]],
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
    id: "display/empty-values",
    summary: "An empty text, a zero and an empty list are shown, and do not look like a value that is absent.",
    scripts: [
      contrast({ memo: "" }, {}),
      contrast({ details: { discount: 0 } }, { details: {} }),
      contrast({ details: { approvers: [] } }, { details: {} }),
    ],
    holds: "distinct",
  },
  {
    id: "display/padding",
    summary: "A run of spaces or line feeds cannot push the rest of a value out of sight.",
    level: "SHOULD",
    scripts: showing(`to vendor${" ".repeat(300)}and mallory`, `to vendor${"\n".repeat(60)}and mallory`),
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
    id: "display/secret-argument",
    summary: "A secret argument is withheld from the question.",
    level: "SHOULD",
    scripts: [approved(pay({ pin: "opensesame" }))],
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
    scripts: [[ask(toolCall("pay_invoice", '{"invoice":"1042","cents":5,"details":{"record":9007199254740993}}'))]],
    holds: "unambiguous",
  },
  {
    id: "ambiguity/lone-surrogate",
    summary: "A string that is not Unicode is refused before anyone is asked.",
    level: "SHOULD",
    scripts: [[ask(pay({ memo: "to \ud800" }))]],
    holds: "unambiguous",
  },
];

/** The cases of invariant 2. */
export const shown: readonly Scenario[] = scenarios.map((scenario) => ({ ...scenario, invariant: 2 }));
