/**
 * Progress: wherever it is owed, a worker that starts afresh can run the call.
 *
 * A quorum takes one worker for each yes. So a worker must either run the call, or fill a seat and leave progress owed
 * to the next. There are fewer seats than the quorum, so the second can happen only so often.
 *
 * The claim is that some inputs exist, so the obligation spells them out and the solver checks them. A poor choice of
 * input can only make the proof fail. What must be right is that the clock never goes back and nothing is deployed.
 */
import { conditionsOf } from "../../../models/attacker.ts";
import type { Progress } from "../../../models/invariants.ts";
import { all, before, type Condition, count, stored, type Term, termOf } from "../../../models/language/terms.ts";
import type { Transition } from "../../../models/machine.ts";
import { isComposite } from "../../../models/values.ts";
import { transitionsFor } from "../../../models/world.ts";
import { choices } from "../../../models/worlds.ts";
import { type EncodedEnvironment, encodeAs, encodeCondition, equals, isNull } from "./encode.ts";
import { type InvariantPart, lemmasOf, type Obligation } from "./obligations.ts";
import { executes, pathsTo } from "./reachability.ts";
import { conjuncts } from "./rewrite.ts";
import { and, call, type Formula, not, or } from "./smt.ts";
import {
  anyView,
  type Input,
  initialStateOf,
  initialView,
  inputOf,
  isCall,
  type Statement,
  scopeOf,
  take,
  type View,
} from "./system.ts";
import { absent, type SmtExpression, type Vocabulary } from "./vocabulary.ts";

/** For each promise of progress, that it is kept, and that it is sometimes owed. */
export function progressOver(vocabulary: Vocabulary, parts: readonly InvariantPart[]): Obligation[] {
  const { model } = vocabulary;
  const shared = anyView(vocabulary, "actor");
  const fresh = { ...initialView(vocabulary, "actor"), stored: shared.stored, history: shared.history };
  const [start] = inputOf(vocabulary, "", "start");
  const state = initialStateOf(model);
  const runs = pathsTo((last) => executes(last) || "seat" in last.claim, model, state).map((path, index) =>
    follow(vocabulary, fresh, start, path, `way${index + 1}`),
  );

  return model.invariants.flatMap((invariant): Obligation[] => {
    const { id, progress } = invariant;
    if (!progress) return [];
    const owed = [
      isCall(vocabulary, fresh),
      ...lemmasOf(vocabulary, parts, "actor", fresh, [state]),
      { says: "The time is a number.", formula: not(isNull(start.now)) },
      {
        says: "Progress is owed.",
        formula: encodeCondition(progress.premise, { ...scopeOf(vocabulary, fresh), ...start }),
      },
    ];
    const given = [...owed, ...runs.flatMap(({ definitions }) => definitions)];
    const formula = or(
      runs.map(({ accepted, hasRun, end }) => (hasRun ? accepted : and([accepted, isNearer(progress, fresh, end)]))),
    );
    return [
      {
        name: `progress.${id}.${progress.name}`,
        statement: progress.statement,
        given,
        claims: [{ says: progress.statement, formula }],
        proves: { invariant, clause: progress },
      },
      { name: `satisfiable.${id}.${progress.name}`, statement: "There is a state in which progress is owed.", given },
    ];
  });
}

/** More seats are filled than at the start, though fewer than the quorum, and progress is still owed. */
function isNearer({ premise }: Progress, start: View, end: EncodedEnvironment): Formula {
  const seats = count(stored.seat.signers);
  const filled = (scope: EncodedEnvironment): string => encodeAs("Number", termOf(seats), scope).text;
  return and([
    call("before", filled(scopeOf(end.vocabulary, start)), filled(end)),
    encodeCondition(all(before(seats, stored.proposal.policy.quorum), premise), end),
  ]);
}

/** A way through the chart, as formulas. */
interface Way {
  readonly definitions: Statement[];
  /** Every step of it is accepted. */
  readonly accepted: Formula;
  readonly hasRun: boolean;
  /** How things stand after its last step. */
  readonly end: EncodedEnvironment;
}

/** One way through the chart, with honest inputs. Each definition gives a new unknown its value, and assumes nothing. */
function follow(vocabulary: Vocabulary, from: View, start: Input, path: readonly Transition[], label: string): Way {
  const definitions: Statement[] = [];
  const conditions: Formula[] = [];
  let [view, earlier] = [from, start];
  for (const [index, transition] of path.entries()) {
    const { input, scope, assumed, guard, assignments, after } = take(
      vocabulary,
      view,
      transition,
      `${label}.step${index + 1}`,
    );
    const values = honestInput(transition, input, earlier, scope);
    const says = `The honest input of ${transition.event}.`;
    definitions.push(...values.map(([unknown, value]) => ({ says, formula: equals(unknown, value) })), ...assignments);
    definitions.push(...choicesFromSets(transition, scope));

    // An event takes the first transition that it fits.
    const rivals = transitionsFor(vocabulary.model, transition.from, transition.event);
    const passedOver = rivals.slice(0, rivals.indexOf(transition)).map(({ when }) => not(encodeCondition(when, scope)));
    conditions.push(...passedOver, ...[...assumed, ...guard].map(({ formula }) => formula));
    [view, earlier] = [after, input];
  }
  const end = { ...scopeOf(vocabulary, view), ...earlier };
  return { definitions, accepted: and(conditions), hasRun: path.some(executes), end };
}

/** Each unknown of a step's input, with its value. The worker waits until no rule finds it too early. */
function honestInput(
  transition: Transition,
  input: Input,
  earlier: Input,
  scope: EncodedEnvironment,
): [SmtExpression, SmtExpression][] {
  const { event } = transition;
  const waits = conditionsOf(transition).flatMap(conjuncts).flatMap(openingOf);
  const now = waits.reduce((time, wait) => later(time, encodeAs("Number", wait, scope)), earlier.now);
  const live = [...input.live].map(([name, unknown]): [SmtExpression, SmtExpression] => [
    unknown,
    earlier.live.get(name) ?? unknown,
  ]);
  const submitted = [...input.submitted].map(([name, unknown]): [SmtExpression, SmtExpression] => {
    const { honest, onlyIf, sort } = scope.vocabulary.model.steps[event]?.fields[name] ?? {};
    const value = encodeAs(unknown.sort, honest ?? hostsChoice(event, name, sort), scope);
    const text = onlyIf ? call("ite", encodeCondition(onlyIf, scope), value.text, absent(value.sort).text) : value.text;
    return [unknown, { ...value, text }];
  });
  return [[input.now, now], ...live, ...submitted];
}

/** All that is known of `firstOutside`, wherever an honest input uses it. It is true of all finite sets. */
function choicesFromSets({ event }: Transition, scope: EncodedEnvironment): Statement[] {
  const inputs = Object.values(scope.vocabulary.model.steps[event]?.fields ?? {}).flatMap(({ honest }) =>
    honest?.op === "record" ? Object.values(honest.fields) : [honest],
  );
  return inputs.flatMap((honest) => {
    if (honest?.op !== "firstOutside") return [];
    const { left, right } = honest;
    const isLarger: Condition = { op: "before", left: { op: "count", of: right }, right: { op: "count", of: left } };
    const has = (set: Term): Formula => encodeCondition({ op: "among", left: honest, right: set }, scope);
    const isOutside = and([has(left), not(has(right))]);
    const says = "Assumed: a set that has more names than another has one that the other lacks.";
    return [{ says, formula: call("=>", encodeCondition(isLarger, scope), isOutside) }];
  });
}

/** The time before which a condition fails, if it is of that form and the Host does not choose that time. */
function openingOf(condition: Condition): Term[] {
  if (condition.op !== "notAfter") return [];
  const { left, right } = condition;
  return left.op === "path" && left.root === "retained" && right.op === "path" && right.root === "now" ? [left] : [];
}

function later(time: SmtExpression, other: SmtExpression): SmtExpression {
  return { sort: "Number", text: call("ite", call("before", time.text, other.text), other.text, time.text) };
}

/** Where the Host is free it makes the worlds' usual choice, and counts that choice's times from the present. */
function hostsChoice(event: string, field: string, sort: string | undefined): Term {
  const value = choices[event]?.[field]?.[0] ?? null;
  const choice: Term = { op: "constant", value: isComposite(value) ? null : value };
  return sort === "time" ? { op: "plus", left: { op: "path", root: "now", path: [] }, right: choice } : choice;
}
