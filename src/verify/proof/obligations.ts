/**
 * The induction. The claim is that at every moment each lemma holds of every worker, and each exclusion of every two
 * workers of one call. It holds at the start, every move keeps it, and it implies each clause of the invariants.
 *
 * A move is made by one worker, the actor. Every other worker is a peer, which has the same call and so shares the
 * actor's slots, or a stranger, which shares only history. One unknown peer and one unknown stranger stand for all.
 */
import type { Clause, Invariant, Progress } from "../../../models/invariants.ts";
import type { Condition } from "../../../models/language/terms.ts";
import { type Branch, branchesOf } from "../../../models/machine.ts";
import { encodeCondition, equals } from "./encode.ts";
import { and, call, not } from "./smt.ts";
import { anyView, initialView, isCall, isIn, type Statement, scopeOf, take, type View } from "./system.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** Something that is true of every worker, or with `state`, of every worker in that state. */
export interface Lemma {
  readonly state?: string;
  readonly holds: Condition;
}

/** No two workers of one call are in these two states at once. */
export interface Exclusion {
  readonly states: readonly [string, string];
}

/** One part of the inductive invariant. */
export type InvariantPart = Lemma | Exclusion;

/** A statement, and the part of the inductive invariant that it is an instance of, if any. */
export type Instance = Statement & { readonly part?: InvariantPart };

/** One question for a solver. */
export interface Obligation {
  readonly name: string;
  readonly statement: string;
  readonly given: readonly Instance[];
  /** What must follow. With no `claims`, what is given must instead be satisfiable. */
  readonly claims?: readonly Instance[];
  /** The clause that it proves and at which step, or else the promise of progress. */
  readonly proves?: { readonly invariant: Invariant; readonly clause: Clause | Progress; readonly step?: string };
}

/** Such as `respond-to-declined`. A later branch with the same step and target also says where it starts. */
function nameOf(branch: Branch, branches: readonly Branch[]): string {
  const { event, from, to } = branch;
  const isFirst = branches.find((other) => other.event === event && other.to === to) === branch;
  return isFirst ? `${event}-to-${to}` : `${event}-from-${from[0]}-to-${to}`;
}

/** The lemmas among some parts, said of a worker that is in one of some states. */
export function lemmasOf(
  vocabulary: Vocabulary,
  parts: readonly InvariantPart[],
  who: string,
  view: View,
  states: readonly string[],
): Instance[] {
  const scope = scopeOf(vocabulary, view);
  return parts.flatMap((part) => {
    if ("states" in part || (part.state !== undefined && !states.includes(part.state))) return [];
    const holds = encodeCondition(part.holds, scope);
    const formula = part.state === undefined ? holds : call("=>", isIn(vocabulary, view, [part.state]), holds);
    return [{ says: `The inductive invariant, of the ${who}.`, formula, part }];
  });
}

/** Every obligation of the induction, for an inductive invariant made of these parts. */
export function inductionOver(vocabulary: Vocabulary, parts: readonly InvariantPart[]): Obligation[] {
  const { model } = vocabulary;
  const everyState = Object.keys(model.chart);

  const lemmas = (who: string, view: View, states: readonly string[]): Instance[] =>
    lemmasOf(vocabulary, parts, who, view, states);

  /** The exclusions, said of two workers of one call, either way round. */
  const exclusions = (one: View, other: View): Instance[] =>
    parts.flatMap((part) => {
      if (!("states" in part)) return [];
      return [part.states, part.states.toReversed()].map((states) => ({
        says: "The inductive invariant, of two workers of one call.",
        formula: not(and([isIn(vocabulary, one, states.slice(0, 1)), isIn(vocabulary, other, states.slice(1))])),
        part,
      }));
    });

  const actor = anyView(vocabulary, "actor");
  const peer = { ...anyView(vocabulary, "peer"), call: actor.call, stored: actor.stored };
  const stranger = anyView(vocabulary, "stranger");
  const bystanders = [...lemmas("peer", peer, everyState), ...lemmas("stranger", stranger, everyState)];
  const actorIn = (states: readonly string[]): Instance[] => [
    isCall(vocabulary, actor),
    { says: `The actor is ${states.join(" or ")}.`, formula: isIn(vocabulary, actor, states) },
    ...lemmas("actor", actor, states),
  ];

  const first = initialView(vocabulary, "actor");
  const start: Obligation = {
    name: "induction.start",
    statement: "The inductive invariant holds before anything has happened.",
    given: [isCall(vocabulary, first)],
    claims: [...lemmas("actor", first, everyState), ...exclusions(first, first)],
  };

  // The copy has the actor's call, state and context, so each lemma says of it just what it says of the actor, and so
  // does each exclusion between it and a third worker. Only the pair of the actor and its copy is new.
  const open = model.openStates;
  const fork: Obligation = {
    name: "induction.fork",
    statement: "A copy of an open lifecycle on an idle worker keeps the inductive invariant.",
    given: actorIn(open),
    claims: exclusions(actor, actor),
  };

  const steps = branchesOf(model.transitions).flatMap((branch, _, branches): Obligation[] => {
    const [name, { from, event, to }] = [nameOf(branch, branches), branch];
    const { assumed, guard, assignments, after, demands } = take(vocabulary, actor, branch, "step");
    const given = [...actorIn(from), ...assumed, ...guard, ...assignments];
    const what = `${event}, from ${from.join(" or ")} to ${to}`;

    // A bystander's lemma that reads nothing which the step writes is the same formula before and after.
    const bystandersAfter = [
      ...lemmas("peer", { ...peer, stored: after.stored, history: after.history }, everyState),
      ...lemmas("stranger", { ...stranger, history: after.history }, everyState),
    ];
    const touched = (_: Instance, index: number): boolean =>
      bystanders[index]?.formula !== bystandersAfter[index]?.formula;
    const keeps: Obligation = {
      name: `induction.${name}`,
      statement: `The step ${what}, keeps the inductive invariant of every worker.`,
      given: [
        ...given,
        { says: "The stranger has another call.", formula: not(equals(stranger.call, actor.call)) },
        ...bystanders.filter(touched),
        ...exclusions(actor, peer),
      ],
      claims: [...lemmas("actor", after, [to]), ...bystandersAfter.filter(touched), ...exclusions(after, peer)],
    };
    const safe = demands.map(({ invariant, clause, formula }) => ({
      name: `safety.${invariant.id}.${clause.name}.${name}`,
      statement: `At ${what}: ${clause.statement}`,
      given,
      claims: [{ says: clause.statement, formula }],
      proves: { invariant, clause, step: event },
    }));
    const possible = {
      name: `satisfiable.${name}`,
      statement: `The assumptions, the inductive invariant and the rules leave room for the step ${what}.`,
      given: keeps.given,
    };
    return [keeps, ...safe, possible];
  });
  return [start, fork, ...steps];
}
