/** What the language means. Every other reader of it must agree with this file. */
import { type Composite, equal, isComposite, namesIn, namesOf, type Value } from "../values.ts";
import type { Condition, Root, Term } from "./terms.ts";

/** A table of values: a context, a submission, or the slots of one call. */
export type Values = Readonly<Record<string, Value>>;

/** What stands behind each root, and the facts of history. */
export type Environment = { readonly [Name in Root]?: Value | Values } & { readonly history?: readonly Composite[] };

/** The value of a term. A path through something absent is `null`, and so is arithmetic on what is not a number. */
export function evaluate(term: Term, environment: Environment): Value {
  switch (term.op) {
    case "constant":
      return term.value;
    case "path": {
      // A table of values is read as a record is; no term stops at one.
      let value = environment[term.root] as Value | undefined;
      for (const field of term.path) value = isComposite(value) ? value[field] : null;
      return value ?? null;
    }
    case "record":
      return { kind: term.kind, ...evaluateEach(term.fields, environment) };
    case "plus":
    case "min": {
      const [left, right] = [numberOf(term.left, environment), numberOf(term.right, environment)];
      const result = term.op === "plus" ? left + right : Math.min(left, right);
      return Number.isNaN(result) ? null : result;
    }
    case "including": {
      const [set, name] = [evaluate(term.left, environment), evaluate(term.right, environment)];
      return typeof name === "string" ? namesOf([...namesIn(set), name]) : set;
    }
    case "firstOutside": {
      const others = namesIn(evaluate(term.right, environment));
      return namesIn(evaluate(term.left, environment)).find((name) => !others.includes(name)) ?? null;
    }
    case "count":
      return namesIn(evaluate(term.of, environment)).length;
  }
}

/** The values of a table of terms. */
export function evaluateEach(terms: Readonly<Record<string, Term>>, environment: Environment): Values {
  const values: Record<string, Value> = {};
  for (const [name, term] of Object.entries(terms)) values[name] = evaluate(term, environment);
  return values;
}

/** Whether a condition holds. No order holds of something that is not a number. */
export function holds(condition: Condition, environment: Environment): boolean {
  switch (condition.op) {
    case "same":
      return equal(evaluate(condition.left, environment), evaluate(condition.right, environment));
    case "before":
      return numberOf(condition.left, environment) < numberOf(condition.right, environment);
    case "notAfter":
      return numberOf(condition.left, environment) <= numberOf(condition.right, environment);
    case "among": {
      const name = evaluate(condition.left, environment);
      return namesIn(evaluate(condition.right, environment)).some((member) => member === name);
    }
    case "all":
      return condition.of.every((part) => holds(part, environment));
    case "any":
      return condition.of.some((part) => holds(part, environment));
    case "not":
      return !holds(condition.of, environment);
    case "happened": {
      const fact = evaluate(condition.fact, environment);
      return environment.history?.some((earlier) => equal(earlier, fact)) ?? false;
    }
  }
}

function numberOf(term: Term, environment: Environment): number {
  const value = evaluate(term, environment);
  return typeof value === "number" ? value : Number.NaN;
}
