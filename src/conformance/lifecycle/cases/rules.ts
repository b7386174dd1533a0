/**
 * The cases for the rules. Each honest step is varied in every way that variations/ knows, and each variation is put
 * to the model. What the model refuses becomes an attack on the rule that refused it; the rest become honest cases.
 */
import type { Run } from "../../../../models/run.ts";
import type { Case, Script } from "../../case.ts";
import { groupBy } from "../../group-by.ts";
import { attackCase, conversationOf, honestCase, toTheEnd, whileAccepted } from "../case-from-run.ts";
import type { Reachable, ReachableStep } from "../reachable.ts";
import { target, type Variant } from "../variants.ts";
import { otherEvidence } from "../variations/evidence.ts";
import { otherDeployments, otherFields } from "../variations/fields.ts";
import { aroundLimits } from "../variations/limits.ts";
import { afterRaces } from "../variations/races.ts";
import { type PlannedStep, transitionsOf, tried, type Variation } from "../variations/variation.ts";

/** What the cases of one transition are made from. */
interface CaseSource {
  /** The attempt that is varied. */
  readonly base: PlannedStep;
  /** The same step with nothing done to bring it about. */
  readonly honest: PlannedStep;
  readonly control: Script;
  readonly claims: Reachable["claims"];
}

/**
 * An honest case for each transition. The first transition of each step also gets every variation. Its others have the
 * same fields, so they get just one attack on each of their rules.
 */
export function ruleCases(start: Run, { repeats }: Variant, { steps, claims }: Reachable): Case[] {
  const cases: Case[] = [];
  const wholeRun = conversationOf(() => whileAccepted(start)).run;
  const varied = new Set<string>();
  const varyOnce = (origin: CaseSource): boolean => {
    if (varied.has(origin.base.move.step)) return false;
    varied.add(origin.base.move.step);
    for (const variation of variationsOf(origin)) cases.push(...caseOf(variation, origin));
    return true;
  };

  for (const reachable of steps) {
    const { from, honest } = reachable;
    const accepted = reachable.accepted.size > 0 ? reachable.accepted : acceptedAfterARace(reachable, claims);
    // Some steps are never accepted in a variant, as `expire` is not on the direct path.
    if (accepted.size === 0) varyOnce({ base: honest, honest, control: wholeRun, claims });

    for (const [to, attempt] of accepted) {
      const transition = transitionCase(attempt, from, to);
      cases.push(transition);
      const needsARace = attempt.run !== honest.run;
      const origin = { base: needsARace ? honest : attempt, honest, control: transition.run, claims };
      if (!varyOnce(origin) && !needsARace && !repeats) cases.push(...oneAttackPerRule(origin, from, to));
    }
  }
  return firstOfEachId(repeats ? repeated(cases, repeats) : cases);
}

function transitionCase(attempt: PlannedStep, from: string, to: string): Case {
  const { step } = attempt.move;
  const summary = `\`${step}\` must lead from \`${from}\` to \`${to}\`.`;
  return honestCase(
    `${step}/${from}-to-${to}`,
    summary,
    conversationOf(() => whileAccepted(tried(attempt))),
  );
}

/** Some steps, such as `adopt`, are accepted only after another worker has acted. */
function acceptedAfterARace({ honest }: ReachableStep, claims: Reachable["claims"]): ReadonlyMap<string, PlannedStep> {
  const accepted = new Map<string, PlannedStep>();
  for (const attempt of afterRaces(honest, claims)) {
    const after = tried(attempt);
    if (!after.refused && !accepted.has(after.stateOf(target))) accepted.set(after.stateOf(target), attempt);
  }
  return accepted;
}

function* variationsOf({ base, honest, claims }: CaseSource): Generator<Variation> {
  if (tried(honest).refused) yield { ...honest, label: "unprovoked", words: "with nothing to bring it about" };
  yield* aroundLimits(base);
  yield* otherFields(base);
  yield* otherDeployments(base);
  yield* otherEvidence(base);
  yield* afterRaces(base, claims);
}

function oneAttackPerRule(origin: CaseSource, from: string, to: string): Case[] {
  const transition = transitionsOf(origin.base).find((each) => each.to === to);
  const untried = new Set(transition?.rules.map(({ id }) => id));
  const cases: Case[] = [];
  for (const variation of variationsOf(origin)) {
    if (untried.size === 0) break;
    const label = `${variation.label}.${from}-to-${to}`;
    const words = `${variation.words}, on the way from \`${from}\` to \`${to}\`,`;
    const [made] = caseOf({ ...variation, label, words }, origin);
    if (made?.control && untried.delete(made.rules.join())) cases.push(made);
  }
  return cases;
}

/** The case that a variation makes, unless it would not tell which rule an implementation lacks. */
function caseOf(variation: Variation, { base, control }: CaseSource): [Case] | [] {
  const { move, label, limitOf } = variation;
  const after = tried(variation);
  const words = `\`${move.step}\` ${variation.words}`;
  // In a race the step itself is honest, and it is the run before it that was varied.
  const isRace = move === base.move;
  const whole = conversationOf(() => toTheEnd(after));

  const { broken } = after;
  const rule = broken.find(({ attack }) => attack === variation.attack) ?? broken[0];
  if (rule) {
    // One wrong piece of evidence may break two rules: a foreign value is neither genuine nor the one retained.
    if ((broken.length > 1 && !variation.attack) || (limitOf && limitOf !== rule.id)) return [];
    // A refusal changes nothing, so the step that was varied must still be accepted after it.
    const conversation = isRace ? whole : conversationOf(() => whileAccepted(after.play(base.move)));
    return [attackCase({ attack: rule.attack, name: `${rule.id}/${label}`, words, broken, control }, conversation)];
  }

  // A worker may get past this step although another has ended the call. Then it must be stopped further on.
  const later = isRace ? after.advance(target).broken : [];
  if (later[0]) {
    const { attack, id } = later[0];
    const name = `${id}/${move.step}-${label}`;
    return [
      attackCase({ attack, name, words: `${words} is accepted, but a later step`, broken: later, control }, whole),
    ];
  }
  return [
    honestCase(`${limitOf ?? move.step}/${label}`, `${words} must be accepted.`, whole, limitOf ? [limitOf] : []),
  ];
}

/** Of a variant's cases, those that differ from the usual variant's, under ids of their own. */
function repeated(cases: readonly Case[], repeats: NonNullable<Variant["repeats"]>): Case[] {
  return cases
    .filter(({ id }) => repeats.cases.test(id.split("/").slice(2).join("/")))
    .map((each) => ({
      ...each,
      id: `${each.id}.${repeats.suffix}`,
      summary: `In a call ${repeats.summary}, ${each.summary}`,
    }));
}

function firstOfEachId(cases: readonly Case[]): Case[] {
  return [...groupBy(cases, ({ id }) => id).values()].map(([first]) => first);
}
