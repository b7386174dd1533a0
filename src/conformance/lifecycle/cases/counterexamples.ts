/** For each rule, the shortest attack that the search found when that rule was taken out of the model. */
import { Run } from "../../../../models/run.ts";
import { profileOf } from "../../../../models/world.ts";
import { worldNamed } from "../../../../models/worlds.ts";
import { attacks } from "../../../verify/purposes/purposes.ts";
import { deserialize } from "../../../verify/trace/serialize.ts";
import type { Case } from "../../case.ts";
import { oracle } from "../../oracle.ts";
import { conversationOf } from "../case-from-run.ts";
import { invariantNumber } from "../finding.ts";

/**
 * Each attack runs as far as the whole model lets it: what would follow needs evidence that is never made.
 *
 * @param others are the cases among which each attack finds its control, an honest run of the step that must stop it.
 */
export function counterexampleCases(others: readonly Case[], profile = "lifecycle"): Case[] {
  const own = attacks.filter(({ world }) => profileOf(worldNamed(world)) === profile);
  return own.map(({ without: [removed], invariant, world, script }) => {
    const [step] = removed.split(".");
    const rule = oracle.rules.find(({ id }) => id === removed);
    const attack = rule?.attack ?? "";
    return {
      id: `${profile}/${attack}/${removed}/breaks-${invariant}`,
      attack,
      rules: [removed],
      invariant: invariantNumber(invariant),
      level: "MUST",
      summary: `The shortest run that breaks ${invariant} without ${removed} must be stopped.`,
      refusals: rule && [rule.refusal],
      control: others.find(({ id }) => id.startsWith(`${profile}/honest/${step}/`))?.run,
      ...conversationOf(
        () =>
          script.reduce(
            (run, line) => (run.refused ? run : deserialize(run, [line])),
            Run.start(oracle, worldNamed(world)),
          ),
        profile,
      ),
    };
  });
}
