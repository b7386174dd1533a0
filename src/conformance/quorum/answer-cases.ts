/** Every yes of a quorum is held to the rules of a single one. These cases vary each yes as `lifecycle` varies that one. */
import type { Case, Script } from "../case.ts";
import { groupBy } from "../group-by.ts";
import { target } from "../lifecycle/variants.ts";
import { otherEvidence } from "../lifecycle/variations/evidence.ts";
import { otherFields } from "../lifecycle/variations/fields.ts";
import { aroundLimits } from "../lifecycle/variations/limits.ts";
import { tried } from "../lifecycle/variations/variation.ts";
import { honest, refused } from "./case.ts";
import { agreedBy, ofTheTeam, shownTo, startUnder } from "./team.ts";

/** Who has agreed before each of three yeses. */
const earlier = { first: [], second: ["bob"], last: ["bob", "carol"] } as const;

/** For each of three yeses, the first variation that breaks each rule alone, and each that is accepted at a limit. */
export function answerCases(control: Script): Case[] {
  return Object.entries(earlier).flatMap(([place, signers]) => {
    const run = shownTo(agreedBy(startUnder(ofTheTeam(3)), ...signers), "dan");
    const attempt = { run, move: run.honest(target, "respond") };
    const variations = [...aroundLimits(attempt), ...otherFields(attempt), ...otherEvidence(attempt)].map(
      (variation) => ({
        name: `${variation.label}.${place}-yes`,
        words: `\`respond\` ${variation.words}, as the ${place} of three yeses,`,
        limitOf: variation.limitOf,
        after: tried(variation),
      }),
    );
    const accepted = variations.filter(({ after, limitOf }) => limitOf && !after.refused);
    const byRule = groupBy(
      variations.filter(({ after }) => after.broken.length === 1),
      ({ after }) => after.broken[0]?.id,
    );
    return [
      ...accepted.map(({ name, words, limitOf, after }) =>
        honest(`${limitOf}/${name}`, `${words} must be accepted.`, after),
      ),
      ...[...byRule.values()].map(([{ name, words, after }]) => refused(name, words, after, control)),
    ];
  });
}
