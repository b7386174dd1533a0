/** Rewrites the model's conditions, to say in other terms what they say. Only the guessing of lemmas uses this. */
import type { Condition, Term } from "../../../models/language/terms.ts";

/** A path from a root. */
export type PathTerm = Extract<Term, { op: "path" }>;

/** What stands for each path. */
export type Substitution = (path: PathTerm) => Term;

/** The term for a field, or a field of a field, of another. */
export function project(term: Term, fields: readonly string[]): Term {
  const [first, ...rest] = fields;
  if (first === undefined) return term;
  if (term.op === "path") return { ...term, path: [...term.path, ...fields] };
  const inner = term.op === "record" ? term.fields[first] : undefined;
  return inner ? project(inner, rest) : { op: "constant", value: null };
}

function rewriteTerm(term: Term, substitute: Substitution): Term {
  switch (term.op) {
    case "constant":
      return term;
    case "path":
      return substitute(term);
    case "record": {
      const fields = Object.entries(term.fields).map(([field, inner]) => [field, rewriteTerm(inner, substitute)]);
      return { ...term, fields: Object.fromEntries(fields) };
    }
    case "count":
      return { ...term, of: rewriteTerm(term.of, substitute) };
    default:
      return { ...term, left: rewriteTerm(term.left, substitute), right: rewriteTerm(term.right, substitute) };
  }
}

/** A condition with each of its paths replaced. */
export function rewrite(condition: Condition, substitute: Substitution): Condition {
  switch (condition.op) {
    case "all":
    case "any":
      return { ...condition, of: condition.of.map((part) => rewrite(part, substitute)) };
    case "not":
      return { ...condition, of: rewrite(condition.of, substitute) };
    case "happened":
      return { ...condition, fact: rewriteTerm(condition.fact, substitute) };
    default:
      return {
        ...condition,
        left: rewriteTerm(condition.left, substitute),
        right: rewriteTerm(condition.right, substitute),
      };
  }
}

/** The conditions that must all hold for this one to. */
export function conjuncts(condition: Condition): Condition[] {
  return condition.op === "all" ? condition.of.flatMap(conjuncts) : [condition];
}

/** Each item once. */
export function unique<Item>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
