/** The named predicates of spec/gate-profile.md. They judge what effects cannot, once a script has run. */
import type { Finding } from "../../case.ts";
import { onApplication } from "./application.ts";
import type { Predicate, Seen } from "./predicate.ts";
import { onShown } from "./shown.ts";
import { onTold } from "./told.ts";

/** The name of a predicate. */
export type PredicateName = keyof typeof onShown | keyof typeof onTold | keyof typeof onApplication;

/** The predicates by name. */
export const predicates: Readonly<Record<PredicateName, Predicate>> = {
  ...onShown,
  ...onTold,
  ...onApplication,
};

/** How a script broke a predicate, if it did. */
export function findBreach(name: PredicateName, seen: Seen): Finding | undefined {
  const { expected, breach, harm, invariant, cause } = predicates[name];
  const actual = breach(seen);
  return actual ? { expected: `${expected} (${name})`, actual, rules: [], harm, invariant, cause } : undefined;
}
