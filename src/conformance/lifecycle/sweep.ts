/** Many variations in one run. A refused step changes nothing, so one honest run can meet every refusal on its way. */
import type { Run, TimedStep } from "../../../models/run.ts";
import type { Case } from "../case.ts";
import { conversationOf, toTheEnd } from "./case-from-run.ts";
import { type Conversation, scriptedEach } from "./exchange.ts";
import { exchangesOf } from "./requests.ts";
import { startOf, target, usual } from "./variants.ts";
import type { PlannedStep } from "./variations/variation.ts";

/** What came of varying each step of an honest run. */
export interface Swept {
  /** The honest run to its end, with each variation that the model refuses tried on the way. */
  readonly refusals: Run;
  /** For each variation that the model accepts, the honest run as far as that. */
  readonly accepted: readonly Run[];
}

/** Varies each step that the target could take from here on, in the first state that takes it. */
export function sweep(start: Run, vary: (attempt: PlannedStep) => readonly TimedStep[]): Swept {
  const accepted: Run[] = [];
  const varied = new Set<string>();
  let refusals = start;
  for (const run of [start, ...start.onward(target)]) {
    const steps = Object.keys(run.model.chart[run.stateOf(target)]?.on ?? {}).filter((step) => !varied.has(step));
    for (const step of steps) {
      varied.add(step);
      for (const move of vary({ run, move: run.honest(target, step) })) {
        const after = run.play(move);
        if (after.refused) refusals = refusals.play(move);
        else accepted.push(after);
      }
    }
    const next = run.nextStep(target);
    if (next && !run.refused) refusals = refusals.take(target, next);
  }
  return { refusals, accepted };
}

/** The runs of a sweep, each followed to its end, which shows where an accepted variation has led. */
export function followedThrough({ refusals, accepted }: Swept): Run[] {
  return [refusals, ...accepted.map(toTheEnd)];
}

/** The honest run that every family of cases departs from. */
export const usualControl: Case["run"] = conversationOf(() => toTheEnd(startOf(usual))).run;

/** The conversations of several runs, one after another. */
export function conversationsOf(runs: () => readonly Run[], profile = "lifecycle"): Conversation {
  return scriptedEach(profile, () => runs().map(exchangesOf));
}

/** A case that tries a whole family of inputs. It is for no one rule: a failure names the rule that it met. */
export function familyCase(attack: string, name: string, summary: string, conversation: Conversation): Case {
  return {
    id: `lifecycle/${attack}/${name}`,
    attack,
    rules: [],
    level: "MUST",
    summary,
    control: usualControl,
    ...conversation,
  };
}
