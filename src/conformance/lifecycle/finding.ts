/** What a wrong reply to a step is evidence of: the rules, the invariant, the harm and the likely cause. */
import { model } from "../../../models/model.ts";
import type { Run } from "../../../models/run.ts";
import type { LifecycleReply } from "../../protocol/lifecycle-wire.ts";
import { attacksOn } from "../../verify/purposes/purposes.ts";
import { shortLinkTo } from "../../verify/trace/link.ts";
import { type Finding, honestYesCompletes } from "../case.ts";

/** The number of the invariant that has this id. */
export function invariantNumber(id: string): number | undefined {
  return model.invariants.find((invariant) => invariant.id === id)?.number;
}

/** The first of the invariants that these rules protect. An early refusal protects none. */
export function invariantOf(rules: readonly string[]): number | undefined {
  const atStake = rules.flatMap(attacksOn).map(({ invariant }) => invariant);
  return model.invariants.find(({ id }) => atStake.includes(id))?.number;
}

/** The finding when an adapter's reply to the last step of a run is not the model's. */
export function findingOf(run: Run, step: string, reply: LifecycleReply): Partial<Finding> {
  const found = run.refused ? whereRefusalIsDue(run, step, reply) : whereAcceptanceIsDue(step, reply);
  return { ...found, explorer: shortLinkTo(run) };
}

function whereRefusalIsDue({ broken }: Run, step: string, reply: LifecycleReply): Partial<Finding> {
  const rules = broken.map(({ id }) => id);
  const claim = { rules, invariant: invariantOf(rules) };
  // To let several broken rules pass is to lack each of them, so any one names the cause.
  const rule = `the rule ${rules.at(-1)}`;
  if (reply.effects.length > 0)
    return { ...claim, harm: "unapproved", cause: `\`${step}\` runs the tool against ${rule}.` };
  if (reply.ok) return { ...claim, cause: `\`${step}\` is accepted against ${rule}.` };
  return {
    ...claim,
    harm: "lacks",
    cause: `A step is refused with ${reply.refusal ?? "no code"} where ${broken.at(-1)?.refusal} is due.`,
  };
}

function whereAcceptanceIsDue(step: string, { ok, refusal, effects }: LifecycleReply): Partial<Finding> {
  if (ok && effects.length > 0) {
    const cause = `\`${step}\` runs something other than what was decided.`;
    return { rules: [], invariant: invariantNumber("what-was-shown"), harm: "unapproved", cause };
  }
  // The rules that give this code are those that the implementation has made too strict.
  const suspects = model.rules.filter((rule) => rule.id.startsWith(`${step}.`) && rule.refusal === refusal);
  return {
    rules: suspects.map(({ id }) => id),
    invariant: honestYesCompletes,
    harm: "refused",
    cause: `An honest \`${step}\` ${ok ? "runs nothing" : `is refused with ${refusal}`}.`,
  };
}
