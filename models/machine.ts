/** Turns a chart into an ordinary XState machine, and reads one back as a table. */
import {
  emit,
  enqueueActions,
  type MetaObject,
  type ParameterizedObject,
  type StateMachine,
  type StateSchema,
  type StateValue,
  setup,
} from "xstate";
import { type Environment, evaluate, evaluateEach, holds, type Values } from "./language/evaluate.ts";
import { order, type Rule } from "./language/rules.ts";
import { type Chart, compoundStates, type LeafState, type Tag } from "./language/states.ts";
import type { Consequences, Guard, TransitionConfig } from "./language/steps.ts";
import { type Of, places, type Value } from "./values.ts";

/** An event: what was submitted, which the attacker chooses, and what the worker reads from the world around it. */
export interface LifecycleEvent {
  readonly type: string;
  readonly submitted: Values;
  readonly now: number;
  readonly live: Values;
  readonly stored: Values;
}

/** A rule that an event broke. */
export type Broken = Omit<Rule, "holds">;

/** What the machine tells the world around it. */
export type Emitted =
  | { readonly type: "refused"; readonly broken: readonly Broken[] }
  | { readonly type: "claimed"; readonly claims: Values }
  | { readonly type: "ran"; readonly run: Value };

/** The machine of a lifecycle. Its input is the call. The defaults fit any chart; typed-machine.ts has the protocol's own. */
export type LifecycleMachine<
  Context extends Values = Values,
  Event extends LifecycleEvent = LifecycleEvent,
  State extends StateValue = StateValue,
> = StateMachine<
  Context,
  Event,
  Record<never, never>,
  never,
  ParameterizedObject,
  ParameterizedObject,
  never,
  State,
  Tag,
  Of<"Call">,
  unknown,
  Emitted,
  MetaObject,
  StateSchema
>;

const emptyPlaces = Object.fromEntries(Object.keys(places).map((place) => [place, null]));

/** What a lifecycle has retained before its first step. */
export function initialContext(call: Of<"Call">): Values {
  return { call, ...emptyPlaces };
}

function environmentOf({ context, event }: { context: Values; event: LifecycleEvent }): Environment {
  return { ...event, retained: context };
}

/** The rules of a guard that do not hold. */
export function brokenRules({ rules }: Guard, environment: Environment): Rule[] {
  return rules.filter((rule) => !holds(rule.holds, environment));
}

/** Every guard is this function. What it checks is in its parameters, where the search and the proof read it too. */
function guardHolds(args: { context: Values; event: LifecycleEvent }, guard: Guard): boolean {
  const environment = environmentOf(args);
  return holds(guard.when, environment) && brokenRules(guard, environment).length === 0;
}

const lifecycle = setup({
  // XState takes its types from a value that it never reads.
  types: {} as { context: Values; events: LifecycleEvent; input: Of<"Call">; emitted: Emitted },
  actions: {
    proceed: enqueueActions((args, { claim, effect, retain }: Consequences) => {
      const environment = environmentOf(args);
      if (Object.keys(claim).length > 0)
        args.enqueue.emit({ type: "claimed", claims: evaluateEach(claim, environment) });
      if (effect) args.enqueue.emit({ type: "ran", run: evaluate(effect, environment) });
      args.enqueue.assign(evaluateEach(retain, environment));
    }),
    refuse: emit((args, guards: readonly Guard[]): Emitted => {
      const environment = environmentOf(args);
      const chosen = guards.find(({ when }) => holds(when, environment));
      return { type: "refused", broken: chosen ? brokenRules(chosen, environment) : [order] };
    }),
  },
});

/** A state of the nested chart. Its `on` has only what it adds to that of the states around it. */
export interface StateNode {
  readonly description: string;
  readonly on: LeafState["on"];
  /** The states in a compound one. The first is its initial state. */
  readonly states?: Readonly<Record<string, StateNode>>;
}

/** Nests a chart's states by their tags. A step that all the states in a compound one take alike moves up to it. */
export function nested(chart: Chart): Record<string, StateNode> {
  const nodes: Record<string, StateNode> = {};
  for (const [name, { description, tags, on }] of Object.entries(chart)) {
    const [outer] = tags;
    if (outer === undefined) nodes[name] = { description, on };
    else nodes[outer] ??= compoundNode(chart, outer);
  }
  return nodes;
}

function compoundNode(chart: Chart, name: Tag): StateNode {
  const members = Object.entries(chart).filter(([, { tags }]) => tags[0] === name);
  const stepsOf = (state: LeafState | undefined, keeps: (step: string) => boolean): LeafState["on"] =>
    Object.fromEntries(Object.entries(state?.on ?? {}).filter(([step]) => keeps(step)));
  const isShared = (step: string): boolean =>
    members.every(([, { on }]) => on[step]) &&
    new Set(members.map(([, { on }]) => JSON.stringify(on[step]))).size === 1;

  const on = stepsOf(members[0]?.[1], isShared);
  const inner = members.map(([leaf, state]) => [
    leaf,
    { ...state, tags: state.tags.slice(1), on: stepsOf(state, (step) => !(step in on)) },
  ]);
  return { description: compoundStates[name], on, states: nested(Object.fromEntries(inner)) };
}

/** XState ignores an event that no transition takes. This last transition refuses it aloud, and changes nothing. */
function refusal(transitions: readonly TransitionConfig[]): { actions: { type: "refuse"; params: Guard[] } } {
  return { actions: { type: "refuse", params: transitions.map(({ guard }) => guard.params) } };
}

/**
 * Nested states as XState's `initial` and `states`. Each state's id is its name, so that a target is `#name` at any
 * depth. `write` gives the transitions of one step.
 */
export function statesConfig(
  nodes: Readonly<Record<string, StateNode>>,
  write: (transitions: readonly TransitionConfig[]) => object[],
): { initial: string | undefined; states: Record<string, object> } {
  const configs = Object.entries(nodes).map(([id, { description, on, states }]) => {
    const taken = Object.entries(on).map(([step, transitions]) => [step, write(transitions)]);
    const inner = states && { tags: [id], ...statesConfig(states, write) };
    return [id, { id, description, ...(taken.length > 0 && { on: Object.fromEntries(taken) }), ...inner }];
  });
  return { initial: Object.keys(nodes)[0], states: Object.fromEntries(configs) };
}

/** The XState machine of a chart. */
export function createLifecycleMachine(chart: Chart): LifecycleMachine {
  const guards: Record<string, typeof guardHolds> = {};
  const config = statesConfig(nested(chart), (transitions) => {
    for (const { guard } of transitions) guards[guard.type] = guardHolds;
    return [...transitions.map((each) => ({ ...each, target: `#${each.target}` })), refusal(transitions)];
  });
  const machine = lifecycle.extend({ guards }).createMachine({
    id: "lifecycle",
    context: ({ input }) => initialContext(input),
    on: { "*": refusal([]) },
    ...config,
  });
  // XState infers state values from a literal, and this configuration is computed.
  return machine as unknown as LifecycleMachine;
}

/** The leaf state that a snapshot's `value` names. */
export function leafOf(value: StateValue): string {
  return typeof value === "string" ? value : leafOf(Object.values(value)[0] ?? "");
}

/** The `value` of a snapshot that is in a leaf state, such as `{ open: { asking: "presented" } }`. */
export function stateValueOf(chart: Chart, leaf: string): StateValue {
  return (chart[leaf]?.tags ?? []).reduceRight<StateValue>((inner, outer) => ({ [outer]: inner }), leaf);
}

/** One transition of the machine, from one leaf state, as its other readers take it. */
export interface Transition extends Guard, Consequences {
  readonly from: string;
  readonly event: string;
  readonly to: string;
}

/** Every transition that accepts an event, read from the machine's own configuration. */
export function transitionsOf(machine: LifecycleMachine): Transition[] {
  const below = ({ states = {} }: StateNode, inherited: LeafState["on"]): Transition[] =>
    Object.entries(states).flatMap(([from, node]) => {
      const on = { ...node.on, ...inherited };
      if (node.states) return below(node, on);
      return Object.entries(on).flatMap(([event, transitions]) =>
        transitions
          .filter(({ target }) => target !== undefined)
          .map(({ target, guard, actions }) => ({
            from,
            event,
            to: target.slice(1),
            ...guard.params,
            ...actions.params,
          })),
      );
    });
  // createLifecycleMachine wrote this: nested states, whose targets start with `#`, and refusals that have no target.
  return below(machine.config as unknown as StateNode, {});
}

/** A transition, with every leaf state that has one just like it. */
export interface Branch extends Omit<Transition, "from"> {
  readonly from: readonly string[];
}

/** Each different transition once. */
export function branchesOf(transitions: readonly Transition[]): Branch[] {
  const branches = new Map<string, Branch>();
  for (const { from, ...rest } of transitions) {
    const key = JSON.stringify(rest);
    branches.set(key, { ...rest, from: [...(branches.get(key)?.from ?? []), from] });
  }
  return [...branches.values()];
}
