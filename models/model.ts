import { chart, steps } from "./chart.ts";
import { factShapes, type Observation, observations } from "./history.ts";
import { type Invariant, invariants } from "./invariants.ts";
import type { Rule } from "./language/rules.ts";
import type { Chart } from "./language/states.ts";
import type { Step, TransitionConfig } from "./language/steps.ts";
import { pathsIn, type Root } from "./language/terms.ts";
import { createLifecycleMachine, type LifecycleMachine, type Transition, transitionsOf } from "./machine.ts";
import { places, readings, type Shape, shapes, slots } from "./values.ts";

/** The protocol as it is written down. */
export interface ModelSource {
  readonly chart: Chart;
  readonly steps: Readonly<Record<string, Step>>;
  readonly shapes: Readonly<Record<string, Shape>>;
  readonly observations: readonly Observation[];
  readonly invariants: readonly Invariant[];
}

/** What every reader takes as its parameter: the source, its machine, and what can be read from that machine. */
export interface Model extends ModelSource {
  readonly machine: LifecycleMachine;
  readonly transitions: readonly Transition[];
  /** Each rule once, in the order of the steps. */
  readonly rules: readonly Rule[];
  /** The states from which a call can still be withdrawn or go stale, and in which a lifecycle can be forked. */
  readonly openStates: readonly string[];
}

/** A path through a field that does not exist would read as `null`, and its rule would quietly check something else. */
function checkPaths({ id, holds }: Rule, known: ModelSource["shapes"]): void {
  const sorts: { readonly [Name in Root]?: Readonly<Record<string, string>> } = {
    retained: { ...places, call: "Call" },
    stored: slots,
    live: readings,
  };
  for (const { root, path } of pathsIn(holds)) {
    const [first = "", ...fields] = path;
    const sort = fields.reduce((outer, field) => outer && known[outer]?.fields[field]?.[0], sorts[root]?.[first]);
    if (sorts[root]?.[first] && !sort)
      throw new Error(`the rule ${id} reads ${[root, ...path].join(".")}, and there is no such field`);
  }
}

/**
 * Builds a model. To try a change to the protocol, pass a changed copy of `model`.
 * @throws If a rule reads a field that its value does not have.
 */
export function createModel(source: ModelSource): Model {
  const machine = createLifecycleMachine(source.chart);
  const transitions = transitionsOf(machine);
  const inOrder = Object.keys(source.steps).flatMap((step) => transitions.filter(({ event }) => event === step));
  const rules = new Map(inOrder.flatMap((transition) => transition.rules).map((rule) => [rule.id, rule]));
  for (const rule of rules.values()) checkPaths(rule, source.shapes);
  const openStates = Object.keys(source.chart).filter((state) => source.chart[state]?.tags.includes("open"));
  return { ...source, machine, transitions, rules: [...rules.values()], openStates };
}

/** The Countersign protocol. */
export const model: Model = createModel({
  chart,
  steps,
  shapes: { ...shapes, ...factShapes },
  observations,
  invariants,
});

/** A copy of a model in which each transition has the rules that `change` returns. */
export function withRules(base: Model, change: (rules: readonly Rule[], event: string) => readonly Rule[]): Model {
  const changed = (transition: TransitionConfig, event: string): TransitionConfig => {
    const { when, rules } = transition.guard.params;
    return { ...transition, guard: { ...transition.guard, params: { when, rules: change(rules, event) } } };
  };
  const states = Object.entries(base.chart).map(([name, state]) => {
    const on = Object.entries(state.on).map(([event, list]) => [event, list.map((each) => changed(each, event))]);
    return [name, { ...state, on: Object.fromEntries(on) }];
  });
  return createModel({ ...base, chart: Object.fromEntries(states) });
}

/**
 * A copy of a model that lacks some rules.
 * @throws If the model has no rule of one of those ids.
 */
export function without(base: Model, ids: readonly string[]): Model {
  const unknown = ids.find((id) => !base.rules.some((rule) => rule.id === id));
  if (unknown !== undefined)
    throw new Error(`no rule is named ${JSON.stringify(unknown)}; \`countersign explain\` lists them`);
  return withRules(base, (rules) => rules.filter(({ id }) => !ids.includes(id)));
}
