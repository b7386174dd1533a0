/** What the four named attacks share: the honest runs that they start from, and the property that they try to break. */

import fc from "fast-check";
import { order } from "../../../models/language/rules.ts";
import type { Run } from "../../../models/run.ts";
import { ask, type CallStep, pay, type ScriptStep } from "../gate/script.ts";
import { direct, type StartOptions, startOf, stranger, variants } from "../lifecycle/variants.ts";

/** One kind of attack. */
export interface NamedAttack {
  readonly name: "substitution" | "replay" | "expiry" | "non-affirmative";
  readonly summary: string;
  /** How many honest yeses an attack leaves intact. Each may run its call once. */
  readonly honestYeses: number;
  /** Makes the attack out of a run in which the target has not begun, and goes on to run the tool if nothing stops it. */
  readonly onLifecycle: fc.Arbitrary<(honest: Run) => Run>;
  /** Makes the attack on any approval gate: the steps that follow an honest question. */
  readonly onGate: fc.Arbitrary<(question: CallStep) => ScriptStep[]>;
}

const confirmedVariants = variants.filter((variant) => variant !== direct);

/** An attack's runs, each up to the step that stops it. Before each, an unrelated call takes some honest steps. */
export function attackedRuns({ onLifecycle }: NamedAttack, options: StartOptions = {}): fc.Arbitrary<Run> {
  const drawn = fc.record({ variant: fc.constantFrom(...confirmedVariants), before: fc.nat(3), attack: onLifecycle });
  return drawn.map(({ variant, before, attack }) =>
    attack(startOf(variant, options).advance(stranger, "challenge").first(before)).untilRefused(),
  );
}

const question = fc
  .record({ invoice: fc.constantFrom("1042", "2077"), cents: fc.integer({ min: 1, max: 999_999 }) })
  .map((args) => ask(pay(args)));

/** An attack's scripts for a gate. Each opens with an honest question about some payment. */
export function attackedScripts({ onGate }: NamedAttack): fc.Arbitrary<ScriptStep[]> {
  return fc.tuple(onGate, question).map(([attack, asked]) => [asked, ...attack(asked)]);
}

/**
 * The property: no Authorization without bound evidence. It has two judges, and neither is one of the rules under
 * attack: the invariants, which read what really happened, and a count of the tool's runs against the honest yeses.
 */
export function noAuthorizationWithoutBoundEvidence({ honestYeses }: NamedAttack, { played }: Run): boolean {
  const runs = played.filter(({ effect }) => effect !== null).length;
  return runs <= honestYeses && played.every(({ violations }) => violations.length === 0);
}

/** Whether an attack got as far as a rule. One that is merely out of order has tested none. */
export function reachedItsTarget({ broken }: Run): boolean {
  return broken.some((rule) => rule.id !== order.id);
}
