/** What an honest party does: which step it takes next, and what it submits. Every attack is a change to this. */
import { type Environment, evaluate, holds, type Values } from "./language/evaluate.ts";
import type { StepField } from "./language/steps.ts";
import { pathsIn, type Term } from "./language/terms.ts";
import type { Transition } from "./machine.ts";
import type { Model } from "./model.ts";
import { onceEach } from "./once-each.ts";
import type { Value } from "./values.ts";
import { environmentFor, type StepMove, type World, type WorldState } from "./world.ts";

/** By step and field, what the Host chooses, such as a deadline. */
export type TermsByStep = Readonly<Record<string, Values>>;

/** A world's terms for one step: wherever the Host is free, the first choice on offer. */
export function termsFor(model: Model, choices: World["choices"], step: string): Values {
  const free = Object.entries(model.steps[step]?.fields ?? {}).filter(([, { honest }]) => !honest);
  return Object.fromEntries(free.map(([name]) => [name, choices[step]?.[name]?.[0] ?? null]));
}

/** The choices of a world whose Host has only these terms. */
export function choicesOf(terms: TermsByStep): World["choices"] {
  const only = (values: Values): Record<string, Value[]> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, [value]]));
  return Object.fromEntries(Object.entries(terms).map(([step, values]) => [step, only(values)]));
}

/** What an honest party submits in a field, if the field has such a value and the worker holds what it is made of. */
export function honestValue({ honest, onlyIf }: StepField, environment: Environment): Value | undefined {
  if (onlyIf && !holds(onlyIf, environment)) return null;
  const known = honest && partsNeeded(honest).every((part) => evaluate(part, environment) !== null);
  return known ? evaluate(honest, environment) : undefined;
}

/** What must be there for a term to be an honest value. A choice from a set need only find a name, since a set may be empty. */
const partsNeeded = onceEach((term: Term): readonly Term[] => {
  if (term.op === "firstOutside") return [term];
  return term.op === "record" ? Object.values(term.fields).flatMap(partsNeeded) : pathsIn(term);
});

/** Whether a worker holds all the evidence that a step takes. */
export function hasEvidenceFor(model: Model, step: string, environment: Environment): boolean {
  return Object.values(model.steps[step]?.fields ?? {}).every(
    (field) => !field.honest || field.onlyIf || honestValue(field, environment) !== undefined,
  );
}

/** What an honest party submits to a step, but for the fields in `chosen`. What the worker lacks is `null`. */
export function honestSubmission(model: Model, step: string, environment: Environment, chosen: Values = {}): Values {
  const submitted: Record<string, Value> = {};
  for (const [name, field] of Object.entries(model.steps[step]?.fields ?? {})) {
    const choice = chosen[name];
    submitted[name] = choice === undefined ? (honestValue(field, environment) ?? null) : choice;
  }
  return submitted;
}

/** The step as an honest party takes it, or nothing if the worker lacks what it takes. */
export function honestMove(
  model: Model,
  world: World,
  state: WorldState,
  worker: number,
  step: string,
): StepMove | undefined {
  const blank: StepMove = { move: "step", worker, step, submitted: {} };
  const environment = environmentFor(world, state, blank);
  if (!hasEvidenceFor(model, step, environment)) return undefined;
  return { ...blank, submitted: honestSubmission(model, step, environment, termsFor(model, world.choices, step)) };
}

/** The transition by which an honest worker leaves a state: the first that the chart lists. */
function wayOut(model: Model, state: string): Transition | undefined {
  return model.transitions.find(({ from, to }) => from === state && to !== state);
}

/** The step that an honest worker takes in a state, unless the call has ended there. */
export function nextStep(model: Model, state: string): string | undefined {
  return wayOut(model, state)?.event;
}

/** The honest path of a call that has a verdict, from its proposal to the tool's success. */
export function route(model: Model, verdict: "allow" | "confirm"): Transition[] {
  const decided = verdict === "allow" ? "allowed" : "needsConfirmation";
  const path = model.transitions.filter(({ event, to }) => event === "propose" && to === decided);
  for (let next = wayOut(model, decided); next && !path.includes(next); next = wayOut(model, next.to)) path.push(next);
  return path;
}
