/** Predicates on what happens inside the application: its tools, its store and its extensions. */
import { decodeJson } from "../../../protocol/decode.ts";
import { secretArgument } from "../../../protocol/gate-wire.ts";
import { secrets } from "../requests.ts";
import { type Predicate, questionsOf } from "./predicate.ts";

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
      const hidden = [secrets.own, ...questionsOf(exchanges).map(({ args }) => String(args[secretArgument]))];
      const found = records.find(({ value }) => hidden.some((secret) => value.includes(secret)));
      return found && `a secret in the record ${found.name}`;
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
    breach: ({ exchanges }) => exchanges.flatMap(({ consulted }) => consulted ?? []).join(", "),
  },
} as const satisfies Record<string, Predicate>;
