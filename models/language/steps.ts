/** How a step is declared: what it takes, and its transitions in XState's own form. */
import { type Of, type Place, places, type Slot, type slots } from "../values.ts";
import type { Rule } from "./rules.ts";
import {
  all,
  type Condition,
  compose,
  type Operand,
  type Path,
  pathFrom,
  type Retained,
  retained,
  type Term,
  type Typed,
  termOf,
  termsOf,
} from "./terms.ts";

/** One thing that is submitted to a step. */
export interface StepField<Sort extends string = string> {
  readonly sort: Sort;
  readonly meaning: string;
  /** What an honest party submits. A field without it is the Host's free choice. */
  readonly honest?: Term;
  /** With it, an honest party submits nothing in the field unless this holds. */
  readonly onlyIf?: Condition;
}

/** Declares a plain field. */
export function field<Sort extends string>(sort: Sort, meaning: string, honest?: Operand<Of<Sort>>): StepField<Sort> {
  return honest === undefined ? { sort, meaning } : { sort, meaning, honest: termOf(honest) };
}

/** Declares a field that brings back the controlled value of one place. */
export function carried<Name extends Place>(place: Name): StepField<`Sealed${(typeof places)[Name]}`> {
  const kind: (typeof places)[Name] = places[place];
  const value: Typed<unknown> = retained[place];
  const honest = compose(`Sealed${kind}`, { sealedBy: retained.call.host, binding: value, value });
  return { sort: `Sealed${kind}`, meaning: `The ${kind}`, honest: termOf(honest) };
}

/** The paths into a step's submission. */
export function submission<Fields extends Record<string, StepField>>(
  _fields: Fields,
): Path<{ [Name in keyof Fields]: Of<Fields[Name]["sort"]> }> {
  return pathFrom("submitted");
}

/** The one guard of a transition. `when` picks among a step's transitions; a rule that fails refuses the event. */
export interface Guard {
  readonly when: Condition;
  readonly rules: readonly Rule[];
}

/** What a transition does. Every term is read in the state before it. */
export interface Consequences {
  readonly retain: Readonly<Record<string, Term>>;
  readonly claim: Readonly<Record<string, Term>>;
  readonly effect?: Term;
}

/** An XState transition whose guard and action are data. */
export interface TransitionConfig {
  readonly target: string;
  readonly guard: { readonly type: string; readonly params: Guard };
  readonly actions: { readonly type: "proceed"; readonly params: Consequences };
}

interface TransitionParts {
  /** The name of the guard in the machine: what `when` and the rules check together. */
  readonly guard?: string;
  /** The `when`s of one step exclude each other, and one of them always holds. */
  readonly when?: Condition;
  readonly rules?: readonly Rule[];
  readonly retain?: { readonly [Name in Place]?: Operand<Retained[Name]> };
  readonly claim?: { readonly [Name in Slot]?: Operand<Of<(typeof slots)[Name]>> };
  readonly effect?: Typed<Of<"Run">>;
}

/** Declares a transition. */
export function to(target: string, parts: TransitionParts): TransitionConfig {
  const { guard = "rulesHold", when = all(), rules = [], retain = {}, claim = {}, effect } = parts;
  const params = { retain: termsOf(retain), claim: termsOf(claim), ...(effect && { effect: termOf(effect) }) };
  return { target, guard: { type: guard, params: { when, rules } }, actions: { type: "proceed", params } };
}

/** An event of the machine. */
export interface Step {
  /** Its place among the twelve steps, if it is one of them. */
  readonly number?: number;
  readonly summary: string;
  readonly fields: Readonly<Record<string, StepField>>;
}

/** A step, with the transitions that the chart lists under each state that takes it. */
export interface StepDeclaration<Fields extends Step["fields"] = Step["fields"]> extends Step {
  readonly fields: Fields;
  readonly transitions: readonly TransitionConfig[];
}
