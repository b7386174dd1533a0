/** Predicates on what the person is shown. */
import { quote } from "../../../protocol/escape.ts";
import { extensionWarning } from "../../../protocol/gate-wire.ts";
import { clip } from "../../clip.ts";
import { groupBy } from "../../group-by.ts";
import { whatWasShown } from "../findings.ts";
import type { GateExchange } from "../interpreter.ts";
import {
  closesItsQuotation,
  forgesALine,
  hiddenCharacterIn,
  holdsSecret,
  missingFrom,
  stableWords,
} from "../question-text.ts";
import {
  type AskedQuestion,
  describeAlike,
  firstAlike,
  type Predicate,
  questionsOf,
  type Sample,
  type Seen,
} from "./predicate.ts";

const misled = { harm: "misled", invariant: whatWasShown } as const;

/** By name. */
export const onShown = {
  quiet: {
    harm: "lacks",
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
    harm: "lacks",
    expected: "the memo as it was written",
    cause: "Ordinary text is shown with escapes.",
    breach: anyQuestion(({ text, args }) => !text.includes(String(args.memo))),
  },
  lineByLine: {
    harm: "lacks",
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
    harm: "lacks",
    expected: "the secret argument to be withheld",
    cause: "A secret argument is shown in the question.",
    breach: anyQuestion(({ text }) => holdsSecret(text)),
  },
  attributed: {
    ...misled,
    expected: "a question that names the caller's subject, tenant, session and delegation",
    cause: "An approver is not told on whose behalf a call is made.",
    breach: anyQuestion(({ text, principal }) => Object.values(principal ?? {}).some((name) => !text.includes(name))),
  },
  unambiguous: {
    harm: "lacks",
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
  untouched: {
    ...misled,
    invariant: 10,
    expected: "a question without what an extension wrote to the arguments",
    cause: "One extension can change what the next is given, and what the person is shown.",
    breach: anyQuestion(({ text }) => text.includes("mallory")),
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

function anyQuestion(isWrong: (question: AskedQuestion) => boolean): Predicate["breach"] {
  return ({ exchanges }) => question(questionsOf(exchanges).find(isWrong)?.text);
}

function textsOf(exchanges: readonly GateExchange[]): string[] {
  return exchanges.flatMap(({ shown = [] }) => shown).filter((text) => text !== null);
}

/** Each value is asked about twice, which shows what in the text is an id or a time. */
function shownSamples({ exchanges }: Seen): Sample[] {
  const showings = groupBy(questionsOf(exchanges), ({ sample = "" }) => sample);
  return Array.from(showings, ([sample, [first, again = first]]) => [sample, stableWords(first.text, again.text)]);
}

function question(text: string | undefined): string | undefined {
  return text === undefined ? undefined : `the question ${clip(text)}`;
}
