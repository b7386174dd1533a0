/** What each rule of the protocol is for. The search found it, and generate.ts stored it. */

import { earlyRefusals } from "../../../models/early-refusals.ts";
import { type Model, model } from "../../../models/model.ts";
import { Run } from "../../../models/run.ts";
import type { World } from "../../../models/world.ts";
import { focusedWorlds, worldNamed } from "../../../models/worlds.ts";
import { deserialize } from "../trace/serialize.ts";
import type { Classification, RemovalAttack } from "./classify.ts";
import generated from "./purposes.generated.json" with { type: "json" };

/** Each class of rule: its name for a reader, and what it means. A rule that has no purpose is `unclassed`. */
export const classes = {
  necessary: ["necessary", "Without it, the search finds an attack on an invariant."],
  early: [
    "early refusal",
    "No invariant needs it. A later rule would stop the call anyway; this one does so sooner, or with a clearer refusal.",
  ],
  unclassed: ["not classed", "The search has not classed it in this model."],
} as const;

/** Why a rule is there. */
export interface Purpose {
  readonly class: "necessary" | "early";
  /** No move can break it without breaking another rule too, so no case can test it alone. */
  readonly shadowed: boolean;
  /** For an early refusal, why it stays. */
  readonly reason?: string | undefined;
}

/** Such as `early refusal, shadowed`. */
export function classText(purpose: Purpose | undefined): string {
  return classes[purpose?.class ?? "unclassed"][0] + (purpose?.shadowed ? ", shadowed" : "");
}

// The compiler gives each line of a script the other lines' fields as `undefined`. A test parses them all.
const stored = generated as unknown as Classification;

/** Every attack that the removal of a rule allows. For the same rule, the shortest comes first. */
export const attacks: readonly RemovalAttack[] = stored.attacks;

/** The attacks that a rule stops. An early refusal has none. */
export function attacksOn(id: string): RemovalAttack[] {
  return attacks.filter((attack) => attack.without.includes(id));
}

function purposeOf(id: string): Purpose {
  const shadowed = stored.shadowed.includes(id);
  return attacksOn(id).length > 0
    ? { class: "necessary", shadowed }
    : { class: "early", shadowed, reason: earlyRefusals[id] };
}

/** The purpose of each rule, by its id. */
export const purposes: Readonly<Record<string, Purpose>> = Object.fromEntries(
  model.rules.map(({ id }) => [id, purposeOf(id)]),
);

/** A stored attack as a run. `base` is the model with all its rules. */
export function runOf(base: Model, { world, without, script }: RemovalAttack): Run {
  return deserialize(Run.start(base, worldNamed(world), { without }), script);
}

/** The worlds in which to look for an attack once some rules are gone. One that is known to show one comes first. */
export function worldsFor(removed: readonly string[]): World[] {
  const known = attacks
    .filter((attack) => attack.without.every((id) => removed.includes(id)))
    .sort((left, right) => left.script.length - right.script.length);
  return [...new Set([...known.map(({ world }) => worldNamed(world)), ...focusedWorlds])];
}
