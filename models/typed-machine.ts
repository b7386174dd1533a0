/** The protocol's own machine, with the types that follow from its chart and its steps. */
import type { chart, steps } from "./chart.ts";
import type { Retained } from "./language/terms.ts";
import type { LifecycleMachine } from "./machine.ts";
import { model } from "./model.ts";
import type { Each, Of, Place, readings, Slot, slots } from "./values.ts";

/** What a lifecycle has retained so far. */
export type ProtocolContext = Pick<Retained, "call"> & { readonly [Name in Place]: Retained[Name] | null };

type Fields<Name extends keyof typeof steps> = (typeof steps)[Name]["fields"];

/** One event for each step, with the fields that the step takes. */
export type ProtocolEvent = {
  [Name in keyof typeof steps]: {
    readonly type: Name;
    readonly submitted: {
      readonly [Key in keyof Fields<Name>]: Fields<Name>[Key] extends { sort: infer Sort } ? Of<Sort> : never;
    };
    readonly now: number;
    readonly live: Each<typeof readings>;
    readonly stored: { readonly [Key in Slot]: Of<(typeof slots)[Key]> | null };
  };
}[keyof typeof steps];

type Inside<Tags, Leaf> = Tags extends readonly [infer Outer extends string, ...infer Rest]
  ? { [Name in Outer]: Inside<Rest, Leaf> }
  : Leaf;

/** The `value` of a snapshot: `"idle"`, `{ open: "frozen" }`, `{ open: { asking: "presented" } }` and so on. */
export type ProtocolState = {
  [Leaf in keyof typeof chart]: Inside<(typeof chart)[Leaf]["tags"], Leaf>;
}[keyof typeof chart];

type ProtocolMachine = LifecycleMachine<ProtocolContext, ProtocolEvent, ProtocolState>;

/**
 * The statechart of one call on one worker. It is `model.machine`, which was built from the same chart and steps.
 *
 * @example
 * const actor = createActor(machine, { input: call }).start();
 * actor.send({ type: "propose", submitted: { escalation: "allow", warnings: "[]" }, now, live, stored });
 * actor.getSnapshot().matches({ open: "needsConfirmation" });
 */
export const machine: ProtocolMachine = model.machine as unknown as ProtocolMachine;
