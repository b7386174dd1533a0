/** The model's values in SMT-LIB: one sort for each of its shapes, and in each sort a `null`. */
import type { Model } from "../../../models/model.ts";
import { call, symbol } from "./smt.ts";

/** SMT-LIB text with its sort: `Name`, `Names`, `Number`, `State` or a record's kind. */
export interface SmtExpression {
  readonly sort: string;
  readonly text: string;
}

/** The SMT-LIB sort for one of the model's. */
export function sortOf(declared: string): string {
  if (declared === "name") return "Name";
  if (declared === "names") return "Names";
  return declared === "integer" || declared === "time" ? "Number" : declared;
}

/** The `null` of a sort. */
export function absent(sort: string): SmtExpression {
  return { sort, text: `${sort}.null` };
}

const numbers = `; A number is any integer, or null. Arithmetic on null is null, and no order holds of it.
(declare-datatype Number ((Number.null) (Number.of (Number.value Int))))
(define-fun numbers ((a Number) (b Number)) Bool (and ((_ is Number.of) a) ((_ is Number.of) b)))
(define-fun before ((a Number) (b Number)) Bool (and (numbers a b) (< (Number.value a) (Number.value b))))
(define-fun notAfter ((a Number) (b Number)) Bool (and (numbers a b) (<= (Number.value a) (Number.value b))))
(define-fun plus ((a Number) (b Number)) Number
  (ite (numbers a b) (Number.of (+ (Number.value a) (Number.value b))) Number.null))
(define-fun min ((a Number) (b Number)) Number (ite (numbers a b) (ite (before a b) a b) Number.null))`;

// The sort also has values whose size is not that of their members. What is proved of all holds of the true ones.
const sets = `; A set of names is null, which is empty, or has marks and a size. SMT-LIB has no constant array, so a name is in a
; set when its mark there differs from its mark in the empty one.
(declare-datatype Names ((Names.null) (Names.of (Names.marks (Array Name Bool)) (Names.size Int))))
(assert (= (Names.size Names.null) 0))
(define-fun mark ((n Name)) Bool (not (select (Names.marks Names.null) n)))
(define-fun among ((n Name) (s Names)) Bool (and (distinct n Name.null) (= (select (Names.marks s) n) (mark n))))
(define-fun count ((s Names)) Number (Number.of (Names.size s)))
(define-fun including ((s Names) (n Name)) Names
  (ite (or (= n Name.null) (among n s)) s (Names.of (store (Names.marks s) n (mark n)) (+ (Names.size s) 1))))
(declare-fun firstOutside (Names Names) Name)`;

/** Writes values, and remembers each symbol that it hands out, so that a script can declare it. */
export class Vocabulary {
  readonly model: Model;
  readonly #names = new Set<string>();
  readonly #declarations = new Map<string, string>();

  constructor(model: Model) {
    this.model = model;
  }

  /** An unknown value: a proof about it is a proof about every value of its sort. */
  unknown(label: string, sort: string): SmtExpression {
    const text = symbol(label);
    this.#declarations.set(text, `(declare-const ${text} ${sort})`);
    return { sort, text };
  }

  /** An unknown set of facts, as the predicate that says whether it holds this one. */
  inHistory(fact: SmtExpression): string {
    const predicate = `happened.${fact.sort}`;
    this.#declarations.set(predicate, `(declare-fun ${predicate} (${fact.sort}) Bool)`);
    return call(predicate, fact.text);
  }

  /** A state of the chart. */
  state(name: string): SmtExpression {
    return { sort: "State", text: symbol(`State.${name}`) };
  }

  /** A name or a number that the model spells out. */
  constant(value: string | number): SmtExpression {
    if (typeof value === "number")
      return { sort: "Number", text: call("Number.of", value < 0 ? `(- ${-value})` : `${value}`) };
    const name = this.unknown(`'${value}'`, "Name");
    this.#names.add(name.text);
    return name;
  }

  /** The fields of a kind of record, each with its sort. Names and numbers have none. */
  fieldsOf(kind: string): [field: string, sort: string][] {
    return Object.entries(this.model.shapes[kind]?.fields ?? {}).map(([field, [sort]]) => [field, sortOf(sort)]);
  }

  /**
   * One field of a record.
   * @throws If records of that kind have no such field.
   */
  field(record: SmtExpression, field: string): SmtExpression {
    const sort = this.model.shapes[record.sort]?.fields[field]?.[0];
    if (sort === undefined) throw new Error(`the model reads the field ${field} of a ${record.sort}, which has none`);
    return { sort: sortOf(sort), text: call(`${record.sort}.${field}`, record.text) };
  }

  /** Everything that must be declared before some text can be read. */
  declarationsFor(text: string): string {
    const used = new Set(text.match(/\|[^|]*\||[^\s()]+/g));
    const unknowns = [...this.#declarations].filter(([name]) => used.has(name)).map(([, declaration]) => declaration);
    // Each constructor and selector starts with the name of its sort.
    const sorts = [...used, ...unknowns].flatMap((each) => each.match(/[A-Z]\w*/g) ?? []);
    const names = [...this.#names].filter((name) => used.has(name));
    const states = Object.keys(this.model.chart).map((name) => `(${this.state(name).text})`);
    return [
      "; There are any number of names, and all that is known of two is whether they are equal.",
      "(declare-sort Name 0)",
      "(declare-const Name.null Name)",
      numbers,
      sets,
      `(declare-datatype State (${states.join(" ")}))`,
      "; A record is null or has its fields. A field of null is null.",
      ...this.#kindsAmong(sorts).map((kind) => this.#datatype(kind, used)),
      "; The unknowns, and the names that the model spells out.",
      ...unknowns,
      ...(names.length > 0 ? [`(assert (distinct Name.null ${names.join(" ")}))`] : []),
    ].join("\n");
  }

  #datatype(kind: string, used: ReadonlySet<string>): string {
    const selectors = this.fieldsOf(kind).map(([field, sort]) => [`${kind}.${field}`, sort] as const);
    const declared = selectors.map(([selector, sort]) => call(selector, sort));
    // SMT-LIB leaves open what a selector yields for another constructor, so this is free to say.
    const ofNull = selectors
      .filter(([selector]) => used.has(selector))
      .map(([selector, sort]) => `\n  (assert (= (${selector} ${kind}.null) ${sort}.null))`);
    return `(declare-datatype ${kind} ((${kind}.null) ${call(`${kind}.of`, ...declared)}))${ofNull.join("")}`;
  }

  /** The kinds of record among some sorts, each after those that it contains. */
  #kindsAmong(sorts: readonly string[]): string[] {
    const ordered = new Set<string>();
    const visit = (kind: string): void => {
      if (ordered.has(kind) || !(kind in this.model.shapes)) return;
      for (const [, sort] of this.fieldsOf(kind)) if (sort !== kind) visit(sort);
      ordered.add(kind);
    };
    sorts.forEach(visit);
    return [...ordered];
  }
}
