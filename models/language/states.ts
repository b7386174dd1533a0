/** How the states of a chart are declared. */
import type { StepDeclaration, TransitionConfig } from "./steps.ts";

/** The states that hold other states. */
export const compoundStates = {
  open: "The call may still be withdrawn or go stale, and another worker may hold a copy of the lifecycle.",
  asking: "The question waits for an answer, until its deadline.",
  approved: "The call has its yes, or policy allows it, and it has not yet been consumed.",
  // Not XState's `final`: a stopped actor would ignore later events, and they must be refused.
  ended: "This worker takes no further step.",
} as const;

/** The name of a compound state, which is also its tag. */
export type Tag = keyof typeof compoundStates;

/** A state that holds no other. */
export interface LeafState<Tags extends readonly Tag[] = readonly Tag[]> {
  readonly description: string;
  /** The compound states that it lies in, outermost first. */
  readonly tags: Tags;
  /** By step, the transitions that it has, those of the states around it included. */
  readonly on: Readonly<Record<string, readonly TransitionConfig[]>>;
}

/** A statechart, as the table of its leaf states. The first is the initial one. */
export type Chart = Readonly<Record<string, LeafState>>;

type Taken = Readonly<Record<string, Pick<StepDeclaration, "transitions">>>;

function on(taken: Taken): LeafState["on"] {
  return Object.fromEntries(Object.entries(taken).map(([event, step]) => [event, step.transitions]));
}

/** Declares a state, and the steps that it takes. */
export function state(description: string, taken: Taken = {}): LeafState<readonly []> {
  return { description, tags: [], on: on(taken) };
}

type Within<Outer extends Tag, Inner extends Chart> = {
  readonly [Name in keyof Inner]: LeafState<readonly [Outer, ...Inner[Name]["tags"]]>;
};

/** Declares a compound state: the steps that every state in it takes, and those states. */
export function compound<Outer extends Tag, Inner extends Chart>(
  name: Outer,
  taken: Taken,
  states: Inner,
): Within<Outer, Inner> {
  const inner = Object.entries(states).map(([leaf, state]) => [
    leaf,
    { ...state, tags: [name, ...state.tags], on: { ...state.on, ...on(taken) } },
  ]);
  return Object.fromEntries(inner);
}
