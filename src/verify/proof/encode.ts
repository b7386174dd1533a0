/** The model's language in SMT-LIB. Read it beside models/language/evaluate.ts: the cases are the same. */
import type { Condition, Root, Term } from "../../../models/language/terms.ts";
import { and, call, type Formula, not, or } from "./smt.ts";
import { absent, type SmtExpression, type Vocabulary } from "./vocabulary.ts";

/** A table of expressions: a context, a submission, or the slots of one call. */
export type Table = ReadonlyMap<string, SmtExpression>;

/** A set of facts, as the formula that says whether it holds a given one. */
export type EncodedHistory = (fact: SmtExpression) => Formula;

/** What stands behind each root, and the facts of history. */
export type EncodedEnvironment = { readonly [Name in Root]?: SmtExpression | Table } & {
  readonly vocabulary: Vocabulary;
  readonly history: EncodedHistory;
};

/** A term's value. It is `null` itself where the term is plainly null, and so fits any sort. */
export function encodeTerm(term: Term, scope: EncodedEnvironment): SmtExpression | null {
  const { vocabulary } = scope;
  switch (term.op) {
    case "constant":
      return term.value === null ? null : vocabulary.constant(term.value);
    case "path": {
      const root = scope[term.root];
      if (root === undefined) return null;
      const follow = (start: SmtExpression, fields: readonly string[]): SmtExpression =>
        fields.reduce((record, field) => vocabulary.field(record, field), start);
      if ("sort" in root) return follow(root, term.path);
      const [name = "", ...fields] = term.path;
      const entry = root.get(name);
      return entry ? follow(entry, fields) : null;
    }
    case "record": {
      const fields = vocabulary.fieldsOf(term.kind);
      const operands = fields.flatMap(([field, sort]) => {
        const given = term.fields[field];
        return given ? [encodeAs(sort, given, scope).text] : [];
      });
      if (operands.length !== fields.length || operands.length !== Object.keys(term.fields).length)
        throw new Error(`the model builds a ${term.kind} whose fields are not those of its shape`);
      return { sort: term.kind, text: call(`${term.kind}.of`, ...operands) };
    }
    case "plus":
    case "min":
      return { sort: "Number", text: applied(term, "Number", "Number", scope) };
    case "including":
      return { sort: "Names", text: applied(term, "Names", "Name", scope) };
    case "firstOutside":
      return { sort: "Name", text: applied(term, "Names", "Names", scope) };
    case "count":
      return { sort: "Number", text: call("count", encodeAs("Names", term.of, scope).text) };
  }
}

/**
 * A term's value, where it must be of one sort.
 * @throws If it is of another.
 */
export function encodeAs(sort: string, term: Term, scope: EncodedEnvironment): SmtExpression {
  const value = encodeTerm(term, scope) ?? absent(sort);
  if (value.sort !== sort) throw new Error(`the model has a ${value.sort} where a ${sort} belongs: ${value.text}`);
  return value;
}

/**
 * A fact of history.
 * @throws If the term does not build a record.
 */
export function encodeFact(term: Term, scope: EncodedEnvironment): SmtExpression {
  if (term.op !== "record") throw new Error(`expected a fact to be a record, got a ${term.op}`);
  return encodeAs(term.kind, term, scope);
}

/** The formula that says that a condition holds. */
export function encodeCondition(condition: Condition, scope: EncodedEnvironment): Formula {
  switch (condition.op) {
    case "same": {
      const sort = (encodeTerm(condition.left, scope) ?? encodeTerm(condition.right, scope))?.sort;
      return sort ? equals(encodeAs(sort, condition.left, scope), encodeAs(sort, condition.right, scope)) : "true";
    }
    case "before":
    case "notAfter":
      return applied(condition, "Number", "Number", scope);
    case "among":
      return applied(condition, "Name", "Names", scope);
    case "all":
      return and(condition.of.map((part) => encodeCondition(part, scope)));
    case "any":
      return or(condition.of.map((part) => encodeCondition(part, scope)));
    case "not":
      return not(encodeCondition(condition.of, scope));
    case "happened":
      return scope.history(encodeFact(condition.fact, scope));
  }
}

/** The two are equal, field for field. */
export function equals(left: SmtExpression, right: SmtExpression): Formula {
  return call("=", left.text, right.text);
}

/** The value is `null`. */
export function isNull(value: SmtExpression): Formula {
  return equals(value, absent(value.sort));
}

/** The vocabulary defines a function of the same name for each of these operators. */
function applied(
  { op, left, right }: Extract<Term | Condition, { left: Term }>,
  leftSort: string,
  rightSort: string,
  scope: EncodedEnvironment,
): string {
  return call(op, encodeAs(leftSort, left, scope).text, encodeAs(rightSort, right, scope).text);
}
