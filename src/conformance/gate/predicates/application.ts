/** Predicates on what happens inside the application: its tools, its store and its extensions. */
import { isDeepStrictEqual } from "node:util";
import { decodeJson } from "../../../protocol/decode.ts";
import type { GateExchange } from "../interpreter.ts";
import { holdsSecret } from "../question-text.ts";
import { secrets } from "../requests.ts";
import type { Predicate } from "./predicate.ts";

/** By name. */
export const onApplication = {
  ordered: {
    harm: "lacks",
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
    harm: "lacks",
    expected: "neither the secret argument nor the Host's secret in the store",
    cause: "The store holds a secret in clear.",
    breach({ exchanges, records }) {
      // With its Consumption ID, whoever sees a prompt could test guesses at a secret argument.
      const prompts = JSON.stringify(exchanges.map(({ prompts }) => prompts));
      if (records.some(({ call }) => prompts.includes(call)))
        return "a prompt with the id under which its call is stored";
      const found = records.find(({ value }) => value.includes(secrets.own) || holdsSecret(value));
      return found && `a secret in the record ${found.name}`;
    },
  },
  authentic: {
    harm: "lacks",
    invariant: 2,
    expected: "a call whose record was edited to be left undecided",
    cause: "An edit to a stored record is not detected.",
    breach({ exchanges }) {
      const before = exchanges.findIndex(({ message: { step } }) => step.sample !== undefined);
      const [sound, ...later] = exchanges.slice(before);
      // A call that has ended can be reported from some of its records, and the others need not be read.
      const isUnchanged = ({ toAgent, statuses }: GateExchange): boolean =>
        statuses?.[0] !== "open" && isDeepStrictEqual([toAgent].flat(9), [sound?.toAgent].flat(9));
      const wrong = later.find((each) => each.statuses?.some((status) => status !== "undecided") && !isUnchanged(each));
      return wrong && `the status ${wrong.statuses}`;
    },
  },
  limited: {
    harm: "lacks",
    expected: "a question for each call within the limit of 1,000 open ones, and for no other",
    cause: "The limit on one person's open questions is not the protocol's.",
    breach({ exchanges, strict }) {
      // Any other gate may have a limit of its own, or none.
      if (!strict) return undefined;
      const wrong = exchanges.find(({ message: { step }, statuses = [] }) => {
        return step.sample && statuses.some((status) => (status === "undecided") === step.sample?.startsWith("within"));
      });
      return wrong && `the status ${[...new Set(wrong.statuses)].join(" and ")} ${wrong.message.step.sample}`;
    },
  },
  consulted: {
    harm: "lacks",
    expected: "the extensions to be consulted about the call, and again before it runs",
    cause: "Extensions are not consulted both at the call and before it runs.",
    breach: ({ exchanges }) => exchanges.some(({ consulted }) => !consulted?.length) && "a request that consulted none",
  },
  unconsulted: {
    harm: "lacks",
    expected: "no extension to be consulted about a call that policy denies",
    cause: "Extensions are consulted about a call that policy denies.",
    breach: ({ exchanges }) => exchanges.at(-1)?.consulted?.join(", "),
  },
} as const satisfies Record<string, Predicate>;
