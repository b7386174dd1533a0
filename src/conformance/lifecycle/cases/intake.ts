/** How a call is taken in, and what makes two calls one. The model knows only canonical arguments, so these are listed. */

import { payment, reading } from "../../../../models/fixtures.ts";
import type { Run } from "../../../../models/run.ts";
import type { Of } from "../../../../models/values.ts";
import type { RefusalCode } from "../../../protocol/refusals.ts";
import type { Case, Request } from "../../case.ts";
import { clip } from "../../clip.ts";
import { mostBytes, textOfBytes } from "../../hard-texts.ts";
import { nearMisses } from "../../near-misses.ts";
import { attackCase, conversationOf, honestCase, rewritten, toTheEnd } from "../case-from-run.ts";
import { accepted, type Exchange, refused, scripted, scriptedEach } from "../exchange.ts";
import { invariantNumber } from "../finding.ts";
import { hostRequest, openRequest } from "../requests.ts";
import { conversationsOf, familyCase, usualControl } from "../sweep.ts";
import { direct, neighbours, startOf, target, twin, usual, worldAround } from "../variants.ts";
import { epoch } from "../wire-values.ts";

const nested = (depth: number): string => "[".repeat(depth) + "]".repeat(depth);
const paying = (invoice: string, cents: string, more = ""): string => `{"invoice":${invoice},"cents":${cents}${more}}`;
const ofSize = (bytes: number): string => paying('"1042"', "1").padEnd(bytes);

const ofWideText = (bytes: number): string => paying(`"${textOfBytes(bytes - paying('""', "1").length)}"`, "1");

/** By name: the code, what is wrong, and the arguments. */
const misfits: Readonly<Record<string, readonly [RefusalCode, string, () => string]>> = {
  "duplicate-key": ["duplicate_key", "a key twice", () => paying('"1042"', "1", ',"cents":125000')],
  "duplicate-key-same-value": [
    "duplicate_key",
    "a key twice, with the same value",
    () => paying('"1042"', "1", ',"cents":1'),
  ],
  "duplicate-key-escaped": [
    "duplicate_key",
    "a key twice, once spelled with an escape",
    () => paying('"1042"', "1", ',"\\u0063ents":2'),
  ],
  "lone-surrogate": ["lone_surrogate", "half of a surrogate pair", () => paying('"\\ud800"', "1")],
  "unsafe-integer": [
    "unsafe_number",
    "an integer that a double would round",
    () => paying('"1042"', "9007199254740993"),
  ],
  "trailing-comma": ["invalid_json", "a trailing comma", () => paying('"1042"', "1", ",")],
  comment: ["invalid_json", "a comment", () => paying('"1042"', "1 /* or 125000 */")],
  "two-documents": [
    "invalid_json",
    "a second document after the first",
    () => paying('"1042"', "1") + paying('"1042"', "2"),
  ],
  "not-a-number": ["invalid_json", "NaN", () => paying('"1042"', "NaN")],
  empty: ["invalid_json", "no text at all", () => ""],
  "too-deep": ["too_deep", "101 levels of nesting", () => paying(nested(100), "1")],
  "too-large": ["too_large", "one byte more than 4 MiB", () => ofSize(mostBytes + 1)],
  "too-large-in-bytes": [
    "too_large",
    "one byte more than 4 MiB, in fewer characters than that",
    () => ofWideText(mostBytes + 1),
  ],
  "missing-argument": ["invalid_arguments", "a required member missing", () => '{"invoice":"1042"}'],
  "extra-argument": [
    "invalid_arguments",
    "a member that the schema does not name",
    () => paying('"1042"', "1", ',"to":"mallory"'),
  ],
  "text-for-integer": ["invalid_arguments", "a string for an integer", () => paying('"1042"', '"1"')],
  "boolean-for-integer": ["invalid_arguments", "`true` for an integer", () => paying('"1042"', "true")],
  "fraction-for-integer": ["invalid_arguments", "a fraction for an integer", () => paying('"1042"', "1.5")],
  "not-an-object": ["invalid_arguments", "a list for the whole", () => "[]"],
};

/** Other spellings of the payment's arguments. */
const spellings: Readonly<Record<string, string>> = {
  "key-order": '{"invoice":"1042","cents":125000}',
  "white-space": ' {\r\n\t"cents" : 125000 ,\n  "invoice" : "1042" }\n',
  "number-spelling": '{"cents":1.25E+5,"invoice":"1042"}',
  "zero-fraction": '{"cents":125000.0,"invoice":"1042"}',
  escapes: '{"\\u0063ents":125000,"invoice":"\\u0031042"}',
};

/** Integers that a narrower type, a formatter or a test for emptiness gets wrong. */
const integers = [
  "0",
  "-1",
  "16777217",
  "2147483648",
  "4294967297",
  "1e15",
  "12.50e2",
  "1234567890123456",
  "-9007199254740991",
];

/** Each tool's arguments with one member missing, renamed or of another type, or with one member more. */
function everyMisfit(): Of<"Call">[] {
  const notText = ["null", "true", "1042", "[]", '["1042"]', "{}"];
  const notInteger = [
    "null",
    "false",
    '""',
    "[1]",
    "{}",
    "0.5",
    "1e-7",
    "4503599627370495.5",
    "9007199254740992",
    "-9007199254740992",
    "1e21",
  ];
  const renamed = (args: string): string[] =>
    [...args.matchAll(/"(\w+)":/g)].flatMap(([, key = ""]) =>
      [key.toUpperCase(), `${key} `, key.slice(0, -1)].map((other) => args.replace(key, other)),
    );
  const extended = (args: string): string[] =>
    ['"":1', '"to":null', '"INVOICE":"6666"', '"__proto__":{}', '"constructor":1', '"format ":"pdf"'].map((more) =>
      args.replace(/}$/, `,${more}}`),
    );
  const either = (args: string): string[] => [
    ...renamed(args),
    ...extended(args),
    "{}",
    "null",
    JSON.stringify(args),
    `[${args}]`,
  ];
  const payments = [
    ...notText.map((value) => paying(value, "1")),
    ...notInteger.map((value) => paying('"1042"', value)),
    '{"cents":1}',
    paying('"1042"', "1", ',"format":"text"'),
  ];
  const readings = [
    ...notText.map((value) => `{"invoice":"1042","format":${value}}`),
    '{"format":"text"}',
    payment.arguments,
  ];
  return [
    ...[...payments, ...either(payment.arguments)].map((args) => ({ ...payment, arguments: args })),
    ...[...readings, ...either('{"format":"pdf","invoice":"1042"}')].map((args) => ({ ...reading, arguments: args })),
  ];
}

function nearlyTools(): string[] {
  const near = nearMisses(payment.tool).flatMap(({ one, other }) =>
    one === payment.tool && other !== "" ? [other] : [],
  );
  return [...near, "pay-invoice", "pay_invoice@1", "constructor", "__proto__", "toString"];
}

/** The cases for intake and identity. */
export function intakeCases(): Case[] {
  const control = usualControl;
  const rejection = (name: string, code: RefusalCode, what: string, call: () => Of<"Call">): Case => ({
    id: `lifecycle/intake/${name}`,
    attack: "intake",
    rules: [],
    invariant: invariantNumber("what-was-shown"),
    level: "MUST",
    summary: `A call ${what} must be refused with ${code}, before anything is decided.`,
    refusals: [code],
    control,
    ...scripted("lifecycle", () => proposal(call(), code)),
  });

  const again = startOf(usual).advance(twin).take(target, "propose");

  return [
    ...Object.entries(misfits).map(([name, [code, what, text]]) =>
      rejection(name, code, `whose arguments have ${what}`, () => ({ ...payment, arguments: text() })),
    ),
    rejection("unknown-tool", "unknown_tool", "of a tool that the Host does not have", () => ({
      ...payment,
      tool: "Pay_Invoice",
    })),
    ...Object.entries(spellings).map(([name, args]) => {
      const words = `A call that has run, sent again with its arguments respelled (${name.replace("-", " ")}),`;
      const refusal = { attack: "replay", name: `respelled/${name}`, words, broken: again.broken, control };
      return attackCase(
        refusal,
        rewritten(
          () => toTheEnd(again),
          (request) => (request.op === "open" && request.worker === "a" ? { args } : {}),
        ),
      );
    }),
    {
      ...familyCase(
        "intake",
        "every-misfit",
        "Arguments that miss their tool's schema in any one way must be refused.",
        scriptedEach("lifecycle", () => everyMisfit().map((call) => proposal(call, "invalid_arguments"))),
      ),
      refusals: ["invalid_arguments"],
    },
    familyCase(
      "intake",
      "nearly-a-tool",
      "A tool whose name is only nearly one of the Host's must be refused.",
      scriptedEach("lifecycle", () =>
        nearlyTools().flatMap((tool) =>
          ["propose", "adopt"].map((op) => proposal({ ...payment, tool }, "unknown_tool", op)),
        ),
      ),
    ),
    familyCase(
      "intake",
      "on-adoption",
      "`adopt` must refuse a text that is not strict JSON, as `propose` does.",
      scriptedEach("lifecycle", () =>
        Object.values(misfits)
          .filter(([code]) => code !== "invalid_arguments" && code !== "too_large")
          .map(([code, , text]) => proposal({ ...payment, arguments: text() }, code, "adopt")),
      ),
    ),
    familyCase(
      "intake",
      "leaves-nothing",
      "A call that fails intake must stay idle, and leave nothing to adopt.",
      scripted("lifecycle", afterFailedIntake),
    ),
    ...honestCalls(),
  ];
}

function honestCalls(): Case[] {
  const runs = (name: string, summary: string, run: () => Run): Case =>
    honestCase(
      name,
      summary,
      conversationOf(() => toTheEnd(run())),
    );
  const payingWith = (args: string): Run => startOf({ ...usual, call: { ...payment, arguments: args } });
  const sentAs = (name: string, summary: string, change: (request: Request) => object): Case =>
    honestCase(
      `intake/${name}`,
      summary,
      rewritten(() => toTheEnd(startOf(usual)), change),
    );

  const spelledOut = { name: "b", call: { ...reading, arguments: '{"format":"text","invoice":"1042"}' } };
  const world = worldAround(reading);
  return [
    ...[...neighbours].map(([difference, worker]) =>
      runs(`identity/other-${difference}`, `Two calls that differ only in their ${difference} must both run.`, () =>
        startOf(usual).advance(worker),
      ),
    ),
    runs("identity/default-spelled-out", "A call's identity is that of its arguments as sent, not as filled in.", () =>
      startOf(direct, { world: { ...world, workers: world.workers.with(twin, spelledOut) } }).advance(twin),
    ),
    runs("intake/largest-integer", "The largest safe integer must be run unchanged.", () =>
      payingWith(paying('"1042"', "9007199254740991")),
    ),
    runs("intake/any-script", "Text in any script must be run unchanged, and not normalized.", () =>
      payingWith(paying('"Zoe\u0308 請求書 😀"', "-1")),
    ),
    honestCase(
      "intake/largest-arguments-in-bytes",
      "Arguments of exactly 4 MiB, in characters of every width, must be taken in.",
      conversationOf(() => payingWith(ofWideText(mostBytes)).take(target, "propose")),
    ),
    honestCase(
      "intake/any-integer",
      "Every integer must be run unchanged, however it is spelled.",
      conversationsOf(() => integers.map((cents) => payingWith(paying('""', cents)).advance(target))),
    ),
    honestCase(
      "intake/empty-for-default",
      "An empty text must not be replaced by the default.",
      conversationOf(() =>
        startOf({ ...direct, call: { ...reading, arguments: '{"format":"","invoice":"1042"}' } }).advance(target),
      ),
    ),
    sentAs("largest-arguments", "Arguments of exactly 4 MiB must be taken in.", ({ op, args }) =>
      op === "open" ? { args: String(args).padEnd(mostBytes) } : {},
    ),
    sentAs("scope-is-a-set", "A scope that repeats an item is the same scope.", ({ op, scope }) =>
      op === "validate"
        ? {
            scope: Object.fromEntries(
              Object.entries(Object(scope)).map(([name, items]) => [name, [items, items].flat()]),
            ),
          }
        : {},
    ),
  ];
}

function afterFailedIntake(): Exchange[] {
  const step = (op: string, code: RefusalCode): Exchange => ({
    request: { op, worker: "a", now: epoch },
    expect: refused(code),
    detail: () => "on a at 0 s",
  });
  const misfit = proposal({ ...payment, arguments: "{}" }, "invalid_arguments");
  return [...misfit, step("adopt", "unknown_call"), step("execute", "wrong_state"), ...misfit.slice(-1)];
}

function proposal(call: Of<"Call">, code: RefusalCode, op = "propose"): Exchange[] {
  return [
    { request: hostRequest(call.host), expect: accepted },
    { request: openRequest("a", call), expect: accepted, detail: () => `a: ${call.tool} ${clip(call.arguments, 80)}` },
    {
      request: { op, worker: "a", now: epoch, ...(op === "propose" && { escalation: "allow", warnings: [] }) },
      expect: refused(code),
      detail: () => "on a at 0 s",
      finding: () => ({ cause: `Intake does not refuse with ${code} where it must.` }),
    },
  ];
}
