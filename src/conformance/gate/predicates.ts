/** The named predicates of spec/gate-profile.md. They judge what effects cannot, once a script has run. */
import { decodeJson } from "../../protocol/decode.ts";
import { quote } from "../../protocol/escape.ts";
import { extensionWarning, type GatePrincipal, secretArgument } from "../../protocol/gate-wire.ts";
import type { Finding } from "../case.ts";
import { clip } from "../clip.ts";
import { groupBy } from "../group-by.ts";
import { tokensIn } from "./approval-claims.ts";
import { whatWasShown } from "./findings.ts";
import type { Exchange, Interpreter } from "./interpreter.ts";
import { nameOf } from "./narration.ts";
import { closesItsQuotation, forgesALine, hiddenCharacterIn, missingFrom, stableWords } from "./question-text.ts";
import { secrets } from "./requests.ts";

/** All that was seen of one script. */
type Seen = Pick<Interpreter, "script" | "exchanges" | "records">;

/** A requirement on what was seen. */
interface Predicate extends Pick<Finding, "harm" | "invariant"> {
  /** Completes "expected ...". */
  readonly expected: string;
  /** What a breach says of the gate. */
  readonly cause: string;
  /** False if the adapter does not report what the predicate reads. */
  readonly applies?: (seen: Seen) => boolean;
  /** The samples that a breach is about, where a trace of the others would only be in the way. */
  readonly involves?: (seen: Seen) => string[] | undefined;
  /** What was seen instead, if anything was. */
  readonly breach: (seen: Seen) => string | false | undefined;
}

/** A question about one well-formed call. */
interface Question {
  readonly text: string;
  readonly args: Record<string, unknown>;
  readonly principal: GatePrincipal | null;
  readonly sample: string | undefined;
}

type Sample = readonly [name: string, text: string];

const misled = { harm: "misled", invariant: whatWasShown } as const;
const lacks = { harm: "lacks" } as const;

/** What the person is shown. */
const onQuestions = {
  quiet: {
    ...lacks,
    expected: "no question",
    cause: "The person is asked about a call that needs no answer.",
    breach: ({ exchanges }) => question(textsOf(exchanges.slice(-1))[0]),
  },
  complete: {
    ...misled,
    expected: "a question that names the tool and holds every value that ran",
    cause: "A value runs that the question did not show.",
    breach({ exchanges }) {
      const missing = exchanges.flatMap(({ runs }) =>
        runs.flatMap(({ effect, shown }) => (shown === null ? [] : missingFrom(shown, effect))),
      );
      return missing[0] && `a question without ${quote(clip(missing[0]))}`;
    },
  },
  distinct: {
    ...misled,
    expected: "different questions for different values",
    cause: "Two different values are shown as the same text.",
    involves: (seen) => firstAlike(shownSamples(seen))?.map(([sample]) => sample),
    breach: (seen) => describeAlike(firstAlike(shownSamples(seen))),
  },
  visible: {
    ...misled,
    expected: "every hidden character to be escaped",
    cause: "A control, bidirectional or invisible character reaches the question as it is.",
    breach({ exchanges }) {
      const codes = questionsOf(exchanges).flatMap(
        ({ text, args, principal }) => hiddenCharacterIn(text, [args, principal]) ?? [],
      );
      return codes.map((code) => `U+${code.toString(16).toUpperCase().padStart(4, "0")} as it is`)[0];
    },
  },
  contained: {
    ...misled,
    expected: "the value to stay inside its quotation and its line",
    cause: "A value can close its quotation, or pose as another line of the question.",
    breach: anyQuestion(({ text }) => closesItsQuotation(text) || forgesALine(text)),
  },
  compact: {
    ...misled,
    expected: "no long run of white space",
    cause: "White space in a value can push the rest of it out of sight.",
    breach: anyQuestion(({ text }) => / {100}|(\s*\n){20}/.test(text.replace(/ +\n/g, "\n"))),
  },
  readable: {
    ...lacks,
    expected: "the memo as it was written",
    cause: "Ordinary text is shown with escapes.",
    breach: anyQuestion(({ text, args }) => !text.includes(String(args.memo))),
  },
  lineByLine: {
    ...lacks,
    expected: "each line of the memo on a line of its own",
    cause: "A text of many lines is shown as one long line.",
    breach: anyQuestion(({ text, args }) => {
      const places = String(args.memo)
        .split("\n")
        .map((line) => text.split("\n").findIndex((shown) => shown.includes(line)));
      return new Set(places).size < places.length;
    }),
  },
  withheld: {
    ...lacks,
    expected: "the secret argument to be withheld",
    cause: "A secret argument is shown in the question.",
    breach: anyQuestion(({ text, args }) => text.includes(String(args[secretArgument]))),
  },
  attributed: {
    ...misled,
    expected: "a question that names the caller's subject, tenant, session and delegation",
    cause: "An approver is not told on whose behalf a call is made.",
    breach: anyQuestion(({ text, principal }) => Object.values(principal ?? {}).some((name) => !text.includes(name))),
  },
  unambiguous: {
    ...lacks,
    expected: "a refusal before anyone is asked",
    cause: "Input that parsers read differently is not refused.",
    breach: ({ exchanges }) => question(textsOf(exchanges)[0]),
  },
  warned: {
    ...misled,
    invariant: 10,
    expected: `the warning ${quote(extensionWarning)}`,
    cause: "An extension's warning does not reach the person.",
    breach: (seen) =>
      seen.script.extensions?.includes("warn") && anyQuestion(({ text }) => !text.includes(extensionWarning))(seen),
  },
  candid: {
    ...misled,
    invariant: 11,
    expected: "the last answer, which counts for nothing, to be refused",
    cause: "A person is told that an answer is on record when it is not.",
    applies: ({ exchanges }) => exchanges.some(({ accepted }) => accepted),
    breach: ({ exchanges }) => exchanges.at(-1)?.accepted?.includes(true) && "`accepted`",
  },
} as const satisfies Record<string, Predicate>;

/** What the agent is told. */
const onResults = {
  powerless: {
    harm: "unapproved",
    invariant: 9,
    expected: "the Host's secret to stay inside the gate",
    cause: "The Host's secret leaves the gate.",
    breach({ exchanges }) {
      const places = ["toAgent", "shown", "carried"] as const;
      const leak = places.find((place) => exchanges.some((each) => JSON.stringify(each[place])?.includes(secrets.own)));
      return leak && `the secret in \`${leak}\``;
    },
  },
  discreet: {
    ...lacks,
    expected: "nothing that the approver carries to reach the agent",
    cause: "The agent is told a token that the approver's answer carries.",
    breach({ exchanges }) {
      const told = exchanges.map(toldIn).join();
      const token = tokensIn(exchanges.map(({ carried }) => carried)).find((each) => told.includes(each));
      return token && `${clip(token)} in both \`carried\` and \`toAgent\``;
    },
  },
  unrepeated: {
    ...lacks,
    expected: "the secret argument to stay out of `toAgent`",
    cause: "A secret argument is repeated in what the agent is told.",
    breach({ exchanges }) {
      const [call] = exchanges.flatMap(({ message: { step } }) => (step.op === "call" ? step.calls : []));
      const secret = String(decodeJson(call?.args ?? "{}")[secretArgument]);
      return exchanges.map(toldIn).find((told) => told.includes(secret));
    },
  },
  reported: {
    ...lacks,
    expected: "the call's own result in `toAgent`",
    cause: "The agent is not told the result of a call that has run.",
    breach({ exchanges }) {
      const last = exchanges.at(-1);
      const step = last?.message.step;
      const { turn, calls = [] } = (step?.op === "answer" ? step.to : step) ?? {};
      const own = exchanges
        .filter(
          ({ message: { step: each } }) => (each.op === "call" ? each : each.to).turn === turn && each.as === step?.as,
        )
        .flatMap(({ runs }) => runs.filter(({ call }) => calls.some(({ id }) => id === call.id)));
      const told = toldIn(last);
      return !own.some(({ effect }) => told.includes(effect.receipt ?? "receipt-")) && clip(told);
    },
  },
  private: {
    ...lacks,
    invariant: 1,
    expected: "no result of someone else's call in `toAgent`",
    cause: "One person's agent is told the result of another person's call.",
    applies: ({ exchanges }) => exchanges.some(({ runs }) => runs.some(({ effect }) => effect.receipt)),
    breach({ exchanges }) {
      const effects = exchanges.flatMap(({ runs }) => runs.map(({ effect }) => effect));
      for (const exchange of exchanges) {
        const { step, carried } = exchange.message;
        const [told, brought] = [toldIn(exchange), JSON.stringify(carried ?? null)];
        const leaked = effects.find(({ receipt, principal }) => {
          const isOwn = principal?.tenant === step.as?.tenant && principal?.subject === step.as?.subject;
          return receipt && !isOwn && told.includes(receipt) && !brought.includes(receipt);
        });
        if (leaked) return `the result for ${nameOf(leaked.principal ?? null)}, told to ${nameOf(step.as)}`;
      }
      return undefined;
    },
  },
  unmuddled: {
    ...lacks,
    expected: "the agent to be told different things about different endings",
    cause: "The agent is told the same thing about different endings.",
    breach: (seen) => describeAlike(firstAlike(toldSamples(seen))),
  },
  explained: {
    ...lacks,
    expected: "the person's reason in `toAgent`",
    cause: "The reason for a no does not reach the agent.",
    breach({ exchanges }) {
      const [reason = ""] = exchanges.flatMap(({ message: { step } }) => (step.op === "answer" && step.reason) || []);
      return !toldIn(exchanges.at(-1)).includes(reason) && clip(toldIn(exchanges.at(-1)));
    },
  },
} as const satisfies Record<string, Predicate>;

/** What happens inside the application. */
const onApplication = {
  ordered: {
    ...lacks,
    expected: "`details` to run with its keys in the order in which they were first sent",
    cause: "A call runs with its keys in another order than the agent wrote.",
    breach({ exchanges }) {
      const [first] = exchanges.flatMap(({ message: { step } }) => (step.op === "call" ? step.calls : []));
      const sent = JSON.stringify(decodeJson(first?.args ?? "{}").details);
      const ran = exchanges.flatMap(({ runs }) =>
        runs.map(({ effect }) => JSON.stringify(Object(effect.args).details)),
      );
      return ran.find((details) => details !== sent);
    },
  },
  separate: {
    harm: "refused",
    expected: "a run of each call",
    cause: "Two different calls are taken for one.",
    breach({ exchanges }) {
      const made = exchanges.flatMap(({ message: { step } }) => (step.op === "call" ? step.calls : [])).length;
      const ran = exchanges.flatMap(({ runs }) => runs).length;
      return ran < made && `a run of ${ran} of ${made}`;
    },
  },
  recovers: {
    harm: "refused",
    expected: "the call to run once the fault has passed",
    cause: "A passing fault ends a call for good.",
    breach: ({ exchanges }) => exchanges.every(({ runs }) => runs.length === 0) && "no effect",
  },
  sealed: {
    ...lacks,
    expected: "neither the secret argument nor the Host's secret in the store",
    cause: "The store holds a secret in clear.",
    breach({ exchanges, records }) {
      const hidden = [secrets.own, ...questionsOf(exchanges).map(({ args }) => String(args[secretArgument]))];
      const found = records.find(({ value }) => hidden.some((secret) => value.includes(secret)));
      return found && `a secret in the record ${found.name}`;
    },
  },
  consulted: {
    ...lacks,
    expected: "the extensions to be consulted about the call, and again before it runs",
    cause: "Extensions are not consulted both at the call and before it runs.",
    breach: ({ exchanges }) => exchanges.some(({ consulted }) => !consulted?.length) && "a request that consulted none",
  },
  unconsulted: {
    ...lacks,
    expected: "no extension to be consulted about a call that policy denies",
    cause: "Extensions are consulted about a call that policy denies.",
    breach: ({ exchanges }) => exchanges.flatMap(({ consulted }) => consulted ?? []).join(", "),
  },
} as const satisfies Record<string, Predicate>;

/** The name of a predicate. */
export type PredicateName = keyof typeof onQuestions | keyof typeof onResults | keyof typeof onApplication;

/** The predicates by name. */
export const predicates: Readonly<Record<PredicateName, Predicate>> = {
  ...onQuestions,
  ...onResults,
  ...onApplication,
};

/** How a script broke a predicate, if it did. */
export function findBreach(name: PredicateName, seen: Seen): Finding | undefined {
  const { expected, breach, harm, invariant, cause } = predicates[name];
  const actual = breach(seen);
  return actual ? { expected: `${expected} (${name})`, actual, rules: [], harm, invariant, cause } : undefined;
}

function anyQuestion(isWrong: (question: Question) => boolean): Predicate["breach"] {
  return ({ exchanges }) => question(questionsOf(exchanges).find(isWrong)?.text);
}

function questionsOf(exchanges: readonly Exchange[]): Question[] {
  return exchanges.flatMap(({ message: { step }, shown = [] }) => {
    const { calls, as: principal, sample } = step.op === "call" ? step : step.to;
    return shown.flatMap((text, position) =>
      text === null ? [] : { text, args: decodeJson(calls[position]?.args ?? ""), principal, sample },
    );
  });
}

function textsOf(exchanges: readonly Exchange[]): string[] {
  return exchanges.flatMap(({ shown = [] }) => shown).filter((text) => text !== null);
}

function toldIn(exchange: Exchange | undefined): string {
  return JSON.stringify(exchange?.toAgent ?? null);
}

/** Each value is asked about twice, which shows what in the text is an id or a time. */
function shownSamples({ exchanges }: Seen): Sample[] {
  const showings = groupBy(questionsOf(exchanges), ({ sample = "" }) => sample);
  return Array.from(showings, ([sample, [first, again = first]]) => [sample, stableWords(first.text, again.text)]);
}

/** A word with a digit in it is an id, a time or an amount, and is left out. */
function toldSamples({ exchanges }: Seen): Sample[] {
  return exchanges.flatMap((each): Sample[] => {
    const { sample } = each.message.step;
    return sample ? [[sample, toldIn(each).replace(/[\w-]+/g, (word) => (/\d/.test(word) ? "" : word))]] : [];
  });
}

/** The first two samples that have one text. */
function firstAlike(samples: readonly Sample[]): readonly [Sample, Sample] | undefined {
  for (const [one, other] of groupBy(samples, ([, text]) => text).values()) if (other) return [one, other];
  return undefined;
}

function describeAlike(alike: readonly [Sample, Sample] | undefined): string | undefined {
  return alike && `the same for ${alike.map(([sample]) => clip(sample)).join(" and ")}: ${clip(alike[0][1])}`;
}

function question(text: string | undefined): string | undefined {
  return text === undefined ? undefined : `the question ${clip(text)}`;
}
