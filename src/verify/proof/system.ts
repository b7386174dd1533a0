/**
 * A worker and its steps, with every value unknown. Read it beside models/world.ts.
 * All that the proof assumes about values is in `isCall` and `inputOf`; spec/assumptions.md says it in words.
 */
import { each, isOccasion } from "../../../models/history.ts";
import { type Clause, type Invariant, implies } from "../../../models/invariants.ts";
import { type Condition, termOf } from "../../../models/language/terms.ts";
import type { Transition } from "../../../models/machine.ts";
import type { Model } from "../../../models/model.ts";
import { nobody, places, readings, slots } from "../../../models/values.ts";
import {
  type EncodedEnvironment,
  type EncodedHistory,
  encodeAs,
  encodeCondition,
  encodeFact,
  encodeTerm,
  equals,
  isNull,
  type Table,
} from "./encode.ts";
import { and, call, type Formula, not, or } from "./smt.ts";
import { absent, type SmtExpression, sortOf, type Vocabulary } from "./vocabulary.ts";

/** The world as one worker sees it: its own lifecycle, its call's slots in the store, and all of history. */
export interface View {
  readonly state: SmtExpression;
  readonly call: SmtExpression;
  readonly places: Table;
  readonly stored: Table;
  readonly history: EncodedHistory;
}

/** A formula, with what it says in words, and the id of the rule that it is, if it is one. */
export interface Statement {
  readonly says: string;
  readonly formula: Formula;
  readonly rule?: string;
}

/** What a step reads besides its worker's view. */
export interface Input {
  readonly submitted: Table;
  readonly live: Table;
  readonly now: SmtExpression;
}

/** One transition, taken by one worker with any input. */
export interface EncodedStep {
  readonly input: Input;
  /** What is assumed of its input. */
  readonly assumed: readonly Statement[];
  /** What holds if it is accepted. A refused event changes nothing, so the proof has no need of it. */
  readonly guard: readonly Statement[];
  /** What the unknowns of `after` are. */
  readonly assignments: readonly Statement[];
  readonly after: View;
  /** What the rules and clauses read. */
  readonly scope: EncodedEnvironment;
  /** What the invariants demand of this step. */
  readonly demands: readonly { readonly invariant: Invariant; readonly clause: Clause; readonly formula: Formula }[];
}

function table(sorts: Readonly<Record<string, string>>, value: (name: string, sort: string) => SmtExpression): Table {
  return new Map(Object.entries(sorts).map(([name, sort]) => [name, value(name, sortOf(sort))]));
}

/** The state in which a worker starts. */
export function initialStateOf(model: Model): string {
  return Object.keys(model.chart)[0] ?? "";
}

/** Any worker, of any call, at any moment. Views with different labels share only history. */
export function anyView(vocabulary: Vocabulary, label: string): View {
  return {
    state: vocabulary.unknown(`${label}.state`, "State"),
    call: vocabulary.unknown(`${label}.call`, "Call"),
    places: table(places, (place, sort) => vocabulary.unknown(`${label}.retained.${place}`, sort)),
    stored: table(slots, (slot, sort) => vocabulary.unknown(`${label}.stored.${slot}`, sort)),
    history: (fact) => vocabulary.inHistory(fact),
  };
}

/** A worker of any call, before anything has happened. */
export function initialView(vocabulary: Vocabulary, label: string): View {
  return {
    ...anyView(vocabulary, label),
    state: vocabulary.state(initialStateOf(vocabulary.model)),
    places: table(places, (_, sort) => absent(sort)),
    stored: table(slots, (_, sort) => absent(sort)),
    history: () => "false",
  };
}

/** What can be read from a view between steps. */
export function scopeOf(vocabulary: Vocabulary, view: View): EncodedEnvironment & { readonly retained: Table } {
  const retained = new Map([["call", view.call], ...view.places]);
  // One unknown person, the same at every moment, stands for each member of every set.
  const anyone = vocabulary.unknown("anyone", "Name");
  return { vocabulary, retained, stored: view.stored, history: view.history, each: anyone };
}

/** The worker is in one of these states. */
export function isIn(vocabulary: Vocabulary, view: View, states: readonly string[]): Formula {
  return or(states.map((state) => equals(view.state, vocabulary.state(state))));
}

/** Assumed of every worker: it has a call, at a Host. */
export function isCall(vocabulary: Vocabulary, view: View): Statement {
  const hostIsNobody = equals(vocabulary.field(view.call, "host"), vocabulary.constant(nobody));
  return { says: "Assumed: the call belongs to a Host.", formula: and([not(isNull(view.call)), not(hostIsNobody)]) };
}

/**
 * Any submission, any reading of the clock and any deployment. Nothing ties them to those of another step, so the
 * proof covers every tick and every deploy without a word about either.
 */
export function inputOf(vocabulary: Vocabulary, event: string, label: string): [Input, Statement[]] {
  const fields = Object.entries(vocabulary.model.steps[event]?.fields ?? {});
  const sorts = Object.fromEntries(fields.map(([field, { sort }]) => [field, sort]));
  const submitted = table(sorts, (field, sort) => vocabulary.unknown(`${label}.submitted.${event}.${field}`, sort));
  const live = table(readings, (reading, sort) => vocabulary.unknown(`${label}.live.${reading}`, sort));
  const now = vocabulary.unknown(`${label}.now`, "Number");

  const wellFormed = {
    says: "Assumed: the time, and each submitted time or integer, is a number.",
    formula: and(
      [now, ...submitted.values()].filter(({ sort }) => sort === "Number").map((value) => not(isNull(value))),
    ),
  };
  const idealBindings = [...submitted.values()]
    .filter(({ sort }) => sort.startsWith("Sealed"))
    .map((sealed) => ({
      says: "Assumed: what a Host sealed says what its binding covers.",
      formula: or([
        equals(vocabulary.field(sealed, "sealedBy"), vocabulary.constant(nobody)),
        equals(vocabulary.field(sealed, "value"), vocabulary.field(sealed, "binding")),
      ]),
    }));
  return [{ submitted, live, now }, [wellFormed, ...idealBindings]];
}

/** The store's one operation: a slot keeps the first value that it is given, whatever the rules say. */
function claimed(vocabulary: Vocabulary, slot: string, held: SmtExpression, value: SmtExpression): SmtExpression {
  const seatOf = (endorsement: SmtExpression): string => call("count", vocabulary.field(endorsement, "signers").text);
  const isFree = slot === "seat" ? call("before", seatOf(held), seatOf(value)) : isNull(held);
  return { sort: held.sort, text: call("ite", isFree, value.text, held.text) };
}

/** A clause about a set need hold only of its members. */
function demandOf({ forEach, holds }: Clause): Condition {
  return forEach ? implies({ op: "among", left: termOf(each), right: forEach }, holds) : holds;
}

/** A worker takes a transition. `label` keeps the unknowns of this step apart from those of another. */
export function take(
  vocabulary: Vocabulary,
  before: View,
  transition: Omit<Transition, "from">,
  label: string,
): EncodedStep {
  const { model } = vocabulary;
  const [input, assumed] = inputOf(vocabulary, transition.event, label);
  const scope = { ...scopeOf(vocabulary, before), ...input };
  const guard: Statement[] = [
    { says: `The event leads to ${transition.to}.`, formula: encodeCondition(transition.when, scope) },
    ...transition.rules.map(({ id, statement, holds }) => ({
      says: `Rule ${id}: ${statement}`,
      formula: encodeCondition(holds, scope),
      rule: id,
    })),
  ];

  const assignments: Statement[] = [];
  const named = (name: string, value: SmtExpression): SmtExpression => {
    const unknown = vocabulary.unknown(`${label}.${name}`, value.sort);
    assignments.push({ says: `The step sets ${name}.`, formula: equals(unknown, value) });
    return unknown;
  };

  const places = new Map(before.places);
  for (const [place, { sort }] of before.places) {
    const term = transition.retain[place];
    if (term) places.set(place, named(`retained.${place}`, encodeAs(sort, term, scope)));
  }
  const stored = new Map(before.stored);
  for (const [slot, held] of before.stored) {
    const term = transition.claim[slot];
    if (term)
      stored.set(slot, named(`stored.${slot}`, claimed(vocabulary, slot, held, encodeAs(held.sort, term, scope))));
  }

  // Clauses and observations read the store and history as they were before the step.
  const made = scopeOf(vocabulary, { ...before, places }).retained;
  const effect = (transition.effect && encodeTerm(transition.effect, scope)) ?? undefined;
  const judged = { ...scope, made, effect };
  const demands = model.invariants.flatMap((invariant) =>
    invariant.clauses
      .filter((clause) => isOccasion(clause, transition))
      .map((clause) => ({ invariant, clause, formula: encodeCondition(demandOf(clause), judged) })),
  );
  const facts = model.observations
    .filter((observation) => isOccasion(observation, transition))
    .map(({ fact }) => encodeFact(fact, judged));
  const history: EncodedHistory = (fact) =>
    or([before.history(fact), ...facts.filter(({ sort }) => sort === fact.sort).map((added) => equals(fact, added))]);

  const after = { state: vocabulary.state(transition.to), call: before.call, places, stored, history };
  return { input, assumed, guard, assignments, after, scope: judged, demands };
}
