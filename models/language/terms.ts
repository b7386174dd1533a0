/**
 * The tiny language in which guards, assignments and invariants are written.
 * It builds plain data, so that XState, the search, the solver, the cases and the docs all read the same text.
 */
import type { Each, Of, places, readings, Slot, slots } from "../values.ts";

/**
 * Where a path starts. A rule reads the first five. An invariant may also read `made`, the context after the step,
 * `effect`, what the step ran, and `each`, the name that a clause about a set is being judged for.
 */
export type Root = "submitted" | "retained" | "stored" | "live" | "now" | "made" | "effect" | "each";

/** An expression that has a value. */
export type Term =
  | { readonly op: "constant"; readonly value: string | number | null }
  | { readonly op: "path"; readonly root: Root; readonly path: readonly string[] }
  | { readonly op: "record"; readonly kind: string; readonly fields: Readonly<Record<string, Term>> }
  | { readonly op: "plus" | "min" | "including" | "firstOutside"; readonly left: Term; readonly right: Term }
  | { readonly op: "count"; readonly of: Term };

/** An expression that holds or does not. Only invariants use `happened`. */
export type Condition =
  | { readonly op: "same" | "before" | "notAfter" | "among"; readonly left: Term; readonly right: Term }
  | { readonly op: "all" | "any"; readonly of: readonly Condition[] }
  | { readonly op: "not"; readonly of: Condition }
  | { readonly op: "happened"; readonly fact: Term };

const term: unique symbol = Symbol("term");

/** A term that is known to have values of one type. */
export interface Typed<Type> {
  readonly [term]: Term & { readonly type?: Type };
}

/** A path under construction: `retained.challenge.expiresAt` is data, and the compiler checks each field. */
export type Path<Type> = Typed<Type> &
  ([Type] extends [object] ? { readonly [Field in Exclude<keyof Type, "kind">]: Path<Type[Field]> } : unknown);

/** What may stand for a value: a term, or a constant. */
export type Operand<Type> = Typed<Type> | (Type & (string | number)) | null;

/** The term behind an operand. */
export function termOf(operand: Operand<unknown>): Term {
  return typeof operand === "object" && operand !== null ? operand[term] : { op: "constant", value: operand };
}

/** The terms behind a table of operands. */
export function termsOf(operands: Readonly<Record<string, Operand<unknown>>>): Record<string, Term> {
  return Object.fromEntries(Object.entries(operands).map(([name, operand]) => [name, termOf(operand)]));
}

/** The path that starts at a root. */
export function pathFrom<Type>(root: Root, path: readonly string[] = []): Path<Type> {
  const get = (_: object, key: string | symbol): unknown =>
    typeof key === "symbol" ? { op: "path", root, path } : pathFrom(root, [...path, key]);
  // The proxy answers for every field, which its target's type cannot say.
  return new Proxy({}, { get }) as Path<Type>;
}

/** What a lifecycle retains once every step is done: its call, and each value that it made. */
export type Retained = Each<typeof places & { call: "Call" }>;

/** What the Host retained: its independent expectations. */
export const retained: Path<Retained> = pathFrom("retained");
/** What the store holds for this lifecycle's call. */
export const stored: Path<Each<typeof slots>> = pathFrom("stored");
/** What the registry and policy say about this lifecycle's call right now. */
export const live: Path<Each<typeof readings>> = pathFrom("live");
/** The worker's clock. */
export const now: Path<number> = pathFrom("now");

/** The operands that make up a record. */
export type Operands<Type> = { readonly [Field in Exclude<keyof Type, "kind">]: Operand<Type[Field]> };

/** A record of a kind that is not one of the protocol's values, such as a fact of history. */
export function compose<Type>(kind: string, fields: Readonly<Record<string, Operand<unknown>>>): Typed<Type> {
  return { [term]: { op: "record", kind, fields: termsOf(fields) } };
}

/** A value of the protocol, built from its fields. */
export function record<Kind extends string>(kind: Kind, fields: Operands<Of<Kind>>): Typed<Of<Kind>> {
  return compose(kind, fields);
}

function binary<Left, Right, Result>(
  op: Extract<Term, { left: Term }>["op"],
): (left: Operand<Left>, right: Operand<Right>) => Typed<Result> {
  return (left, right) => ({ [term]: { op, left: termOf(left), right: termOf(right) } });
}

/** The sum of two numbers. */
export const plus = binary<number, number, number>("plus");
/** The smaller of two numbers. */
export const min = binary<number, number, number>("min");
/** A set, with a name added. */
export const including = binary<Of<"names">, string, Of<"names">>("including");
/** The first name of one set that another lacks. It is for honest inputs: the proof knows only that there is one. */
export const firstOutside = binary<Of<"names">, Of<"names">, string>("firstOutside");

/** How many names a set has. */
export function count(set: Operand<Of<"names">>): Typed<number> {
  return { [term]: { op: "count", of: termOf(set) } };
}

/** The set has this name. */
export function among(name: Operand<string>, set: Operand<Of<"names">>): Condition {
  return { op: "among", left: termOf(name), right: termOf(set) };
}

/** The two are equal, field for field. */
export function same<Type>(left: Typed<Type>, right: Operand<NoInfer<Type>>): Condition {
  return { op: "same", left: termOf(left), right: termOf(right) };
}

/** `left < right`. */
export function before(left: Operand<number>, right: Operand<number>): Condition {
  return { op: "before", left: termOf(left), right: termOf(right) };
}

/** `left ≤ right`. */
export function notAfter(left: Operand<number>, right: Operand<number>): Condition {
  return { op: "notAfter", left: termOf(left), right: termOf(right) };
}

/** Every one holds. */
export function all(...of: Condition[]): Condition {
  return { op: "all", of };
}

/** At least one holds. */
export function any(...of: Condition[]): Condition {
  return { op: "any", of };
}

/** It does not hold. */
export function not(of: Condition): Condition {
  return { op: "not", of };
}

/** The value is one of those listed. */
export function oneOf<Type>(value: Typed<Type>, options: readonly Operand<NoInfer<Type>>[]): Condition {
  return any(...options.map((option) => same(value, option)));
}

/** Nobody has claimed this slot of the call. */
export function unclaimed(slot: Slot): Condition {
  return same<unknown>(stored[slot], null);
}

/** History holds this very fact. */
export function happened(fact: Typed<unknown>): Condition {
  return { op: "happened", fact: termOf(fact) };
}

/** Every path that an expression reads. */
export function pathsIn(expression: Term | Condition): Extract<Term, { op: "path" }>[] {
  switch (expression.op) {
    case "constant":
      return [];
    case "path":
      return [expression];
    case "record":
      return Object.values(expression.fields).flatMap(pathsIn);
    case "all":
    case "any":
      return expression.of.flatMap(pathsIn);
    case "not":
    case "count":
      return pathsIn(expression.of);
    case "happened":
      return pathsIn(expression.fact);
    default:
      return [...pathsIn(expression.left), ...pathsIn(expression.right)];
  }
}

/** Every fact that a condition asks about. */
export function factsIn(condition: Condition): Term[] {
  if (condition.op === "happened") return [condition.fact];
  if (condition.op === "not") return factsIn(condition.of);
  return "of" in condition ? condition.of.flatMap(factsIn) : [];
}
