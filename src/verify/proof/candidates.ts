/**
 * Guesses at the inductive invariant, nearly all made from the model. Nothing here is trusted: the solver discards each
 * guess that is not inductive, and a missing guess can only make the proof fail.
 */
import { conditionsOf } from "../../../models/attacker.ts";
import { isOccasion } from "../../../models/history.ts";
import { all, any, type Condition, factsIn, not, pathsIn, type Term } from "../../../models/language/terms.ts";
import type { Transition } from "../../../models/machine.ts";
import type { Model } from "../../../models/model.ts";
import { places, slots } from "../../../models/values.ts";
import type { Exclusion, InvariantPart } from "./obligations.ts";
import { quorumCandidates } from "./quorum-candidates.ts";
import { conjuncts, type PathTerm, project, rewrite, type Substitution, unique } from "./rewrite.ts";
import { initialStateOf } from "./system.ts";

const retained = (...path: string[]): PathTerm => ({ op: "path", root: "retained", path });
const stored = (slot: string): PathTerm => ({ op: "path", root: "stored", path: [slot] });
const same = (left: Term, right: Term): Condition => ({ op: "same", left, right });
const present = (term: Term): Condition => not(same(term, { op: "constant", value: null }));
const eitherWay = (conditions: Condition[]): Condition[] => conditions.flatMap((each) => [each, not(each)]);

function implications(premises: readonly Condition[], conclusions: readonly Condition[]): Condition[] {
  return premises.flatMap((premise) =>
    conclusions.filter((conclusion) => conclusion !== premise).map((conclusion) => any(not(premise), conclusion)),
  );
}

/** Whether a transition fills a context from the store, and so needs another worker to have gone before. */
export function restores({ retain }: Transition): boolean {
  return Object.values(retain).some((term) => term.op === "path" && term.root === "stored");
}

/** Each field of each record that a transition retains: where it is kept, and the term that it is given. */
function fieldsWritten({ retain }: Transition): { at: PathTerm; term: Term }[] {
  return Object.entries(retain).flatMap(([place, value]) =>
    value.op === "record"
      ? Object.entries(value.fields).map(([field, term]) => ({ at: retained(place, field), term }))
      : [{ at: retained(place), term: value }],
  );
}

function filledBy({ retain }: Transition): Condition[] {
  return Object.keys(retain).map((place) => present(retained(place)));
}

/** The transitions that fill a place which this one fills, itself among them. */
function rivalsOf(transition: Transition, makers: readonly Transition[]): Transition[] {
  return makers.filter(({ retain }) => Object.keys(transition.retain).some((place) => place in retain));
}

/**
 * How to tell from a context that a transition was taken: its places are filled. Where another fills the same place,
 * the constants that they write tell them apart.
 */
function markOf(transition: Transition, makers: readonly Transition[]): Condition {
  const constantsOf = (maker: Transition): Condition[] =>
    fieldsWritten(maker).flatMap(({ at, term }) => (term.op === "constant" ? [same(at, term)] : []));
  const rivals = rivalsOf(transition, makers).map(constantsOf);
  const own = constantsOf(transition);
  const apart = own.length > 0 ? own : rivals.filter((each) => each.length > 0).map((each) => not(all(...each)));
  return all(...filledBy(transition), ...apart);
}

/** The input of a step is gone once it is done. It may have been kept in a field, or have been the honest one. */
function inputsRecalled(model: Model, transition: Transition): Substitution[] {
  const kept = ({ root, path }: PathTerm): Term | undefined => {
    for (const { at, term } of fieldsWritten(transition))
      if (term.op === "path" && term.root === root && term.path.every((field, index) => path[index] === field))
        return project(at, path.slice(term.path.length));
    return undefined;
  };
  const honest = ({ root, path: [field = "", ...rest] }: PathTerm): Term | undefined => {
    const term = root === "submitted" ? model.steps[transition.event]?.fields[field]?.honest : undefined;
    return term && project(term, rest);
  };
  return [
    (path) => (lasts(path) ? path : (kept(path) ?? honest(path) ?? path)),
    (path) => (lasts(path) ? path : (honest(path) ?? kept(path) ?? path)),
  ];
}

function lasts({ root }: PathTerm): boolean {
  return root === "retained" || root === "stored";
}

/** What may stay true once a transition was taken: its guard held, and its assignments, claims and facts stand. */
function traces(model: Model, transition: Transition): Condition[] {
  const written = fieldsWritten(transition);
  const during = [
    ...conditionsOf(transition).flatMap(conjuncts),
    ...written.map(({ at, term }) => same(at, term)),
    ...written.flatMap(({ at, term }) => (term.op === "path" && !lasts(term) ? [present(at)] : [])),
    ...Object.entries(transition.claim).map(([slot, term]) => same(stored(slot), term)),
    ...model.observations
      .filter((observation) => isOccasion(observation, transition))
      .map(({ fact }): Condition => ({ op: "happened", fact })),
  ];
  return inputsRecalled(model, transition)
    .flatMap((substitute) => during.map((condition) => rewrite(condition, substitute)))
    .filter((condition) => pathsIn(condition).every(lasts) && pathsIn(condition).length > 0)
    .filter((condition) => condition.op !== "same" || unique([condition.left, condition.right]).length > 1);
}

/** Says of the stored record what some conditions say of a context, by reading each place as a restart would. */
function ofTheStore(model: Model, conditions: readonly Condition[]): Condition[] {
  const sources = new Map(model.transitions.filter(restores).flatMap(({ retain }) => Object.entries(retain)));
  const substitute: Substitution = (term) => {
    const source = term.root === "retained" ? sources.get(term.path[0] ?? "") : undefined;
    return source ? project(source, term.path.slice(1)) : term;
  };
  return conditions
    .map((condition) => rewrite(condition, substitute))
    .filter((condition) => pathsIn(condition).every(({ root, path }) => root === "stored" || path[0] === "call"));
}

/** The facts that clauses ask about, where they name nothing but a call: said of this worker's call. */
function factsOfTheCall(model: Model): Condition[] {
  const asked = model.invariants.flatMap(({ clauses }) => clauses.flatMap(({ holds }) => factsIn(holds)));
  return asked.flatMap((fact): Condition[] => {
    if (fact.op !== "record") return [];
    const isCall = (field: string): boolean => model.shapes[fact.kind]?.fields[field]?.[0] === "Call";
    const fields = Object.entries(fact.fields);
    if (!fields.every(([field, term]) => isCall(field) || term.op === "constant")) return [];
    const own = fields.map(([field, term]) => [field, isCall(field) ? retained("call") : term]);
    return [{ op: "happened", fact: { ...fact, fields: Object.fromEntries(own) } }];
  });
}

/** Every guess. */
export function candidatesFor(model: Model): InvariantPart[] {
  const makers = model.transitions.filter((each) => Object.keys(each.retain).length > 0 && !restores(each));
  const done = makers.flatMap((maker) => {
    const ways = rivalsOf(maker, makers).map((rival) => markOf(rival, makers));
    return [
      ...implications([markOf(maker, makers)], traces(model, maker)),
      // What is there was put there in one of the ways that the model has.
      ...(ways.length > 1 ? implications([all(...filledBy(maker))], [any(...ways)]) : []),
    ];
  });

  // How far a lifecycle has come, and by which branch; and the same of its call's stored record.
  const filled = Object.keys(places).map((place) => present(retained(place)));
  const branches = makers
    .map((maker) => markOf(maker, makers))
    .filter((mark) => pathsIn(mark).some(({ path }) => path.length > 1));
  const progress = unique([...filled, ...branches]);
  const recorded = unique([...Object.keys(slots).map((slot) => present(stored(slot))), ...ofTheStore(model, progress)]);
  const endings = model.transitions.flatMap(({ claim }) =>
    Object.entries(claim).flatMap(([slot, term]) => (term.op === "constant" ? [same(stored(slot), term)] : [])),
  );
  const facts = unique(factsOfTheCall(model));

  const always = [
    ...done,
    ...quorumCandidates,
    ...ofTheStore(model, done),
    ...implications(branches, eitherWay(progress)),
    ...implications(recorded, recorded),
    ...implications(facts, eitherWay(unique([...recorded, ...endings]))),
  ];

  // Nothing need be known of a state that takes no step. One that cannot be forked may own a claim.
  const active = unique(model.transitions.map(({ from }) => from));
  const owners = active.filter((state) => state !== initialStateOf(model) && !model.openStates.includes(state));
  const inStates = (states: string[], conditions: Condition[]): InvariantPart[] =>
    states.flatMap((state) => eitherWay(conditions).map((holds) => ({ state, holds })));

  return unique([
    ...always.map((holds) => ({ holds })),
    ...inStates(active, progress),
    ...inStates(owners, [...recorded, ...endings, ...facts]),
    ...owners.flatMap((one, index) => owners.slice(index).map((other): Exclusion => ({ states: [one, other] }))),
  ]);
}
