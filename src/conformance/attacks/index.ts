/** The four named attacks, as cases that `conform` runs on any adapter. */

import type { RandomCase } from "../case.ts";
import { generatedScript } from "../gate/run-script.ts";
import { converse } from "../lifecycle/exchange.ts";
import { exchangesOf } from "../lifecycle/requests.ts";
import { attackedRuns, attackedScripts, type NamedAttack, reachedItsTarget } from "./attack.ts";
import { expiry } from "./expiry.ts";
import { nonAffirmative } from "./non-affirmative.ts";
import { replay } from "./replay.ts";
import { substitution } from "./substitution.ts";

/** The attacks, in the order in which a report lists them. */
export const namedAttacks: readonly NamedAttack[] = [substitution, replay, expiry, nonAffirmative];

function casesOf(
  profile: string,
  sequences: (attack: NamedAttack) => ReturnType<RandomCase["sequences"]>,
): RandomCase[] {
  return namedAttacks.map((attack) => ({
    id: `${profile}/${attack.name}/random`,
    attack: attack.name,
    rules: [],
    level: "MUST",
    summary: attack.summary,
    sequences: () => sequences(attack),
  }));
}

/** The adapter must answer each step as the model does, which keeps the property. */
export function lifecycleAttacks(): RandomCase[] {
  return casesOf("lifecycle", (attack) =>
    attackedRuns(attack).map((run) =>
      converse("lifecycle", () => {
        const exchanges = exchangesOf(run);
        return exchanges.map((each) => ({ ...each, isTarget: each === exchanges.at(-1) && reachedItsTarget(run) }));
      }),
    ),
  );
}

/** The model judges every run of a tool that the gate reports, which keeps the property. */
export function gateAttacks(): RandomCase[] {
  return casesOf("gate", (attack) => attackedScripts(attack).map((steps) => generatedScript("gate", steps)));
}
