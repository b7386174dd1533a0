/**
 * The protocol as data: its values, rules, XState machine and invariants, and the world in which they are checked.
 * It imports no Node module, so it also runs in a browser.
 * @module model
 */
export { options, successors, worldMoves } from "./attacker.ts";
export { honestMove } from "./honest.ts";
export type { Clause, Invariant, Progress } from "./invariants.ts";
export { type Attack, type Rule, rule } from "./language/rules.ts";
export type { Chart, LeafState, Tag } from "./language/states.ts";
export { carried, field, type StepDeclaration, submission, to } from "./language/steps.ts";
export {
  all,
  among,
  any,
  before,
  type Condition,
  count,
  including,
  live,
  min,
  not,
  notAfter,
  now,
  oneOf,
  plus,
  retained,
  same,
  stored,
  type Term,
  unclaimed,
} from "./language/terms.ts";
export {
  type Emitted,
  type LifecycleEvent,
  type LifecycleMachine,
  leafOf,
  stateValueOf,
  type Transition,
} from "./machine.ts";
export { createModel, type Model, type ModelSource, model, without, withRules } from "./model.ts";
export { machine, type ProtocolContext, type ProtocolEvent, type ProtocolState } from "./typed-machine.ts";
export type { Value } from "./values.ts";
export { apply, eventOf, initialState, type Move, type Outcome, type World, type WorldState } from "./world.ts";
export { worldNamed, worlds } from "./worlds.ts";
