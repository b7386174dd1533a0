/** The `lifecycle` profile. spec/lifecycle-profile.md is its normative text. */

import { z } from "zod";
import { lifecycleReply, lifecycleResetReply, stepRequest, worldRequest } from "../../protocol/lifecycle-wire.ts";
import { lifecycleAttacks } from "../attacks/index.ts";
import type { Case, Profile } from "../case.ts";
import { conversationOf } from "./case-from-run.ts";
import { adoptionCases } from "./cases/adoption.ts";
import { combinationCases } from "./cases/combinations.ts";
import { conditionCases, singleApproverCalls } from "./cases/conditions.ts";
import { counterexampleCases } from "./cases/counterexamples.ts";
import { forgeryCase } from "./cases/forgeries.ts";
import { identityCases } from "./cases/identities.ts";
import { intakeCases } from "./cases/intake.ts";
import { malformedNameCases } from "./cases/malformed-names.ts";
import { nameCases } from "./cases/names.ts";
import { numberCases } from "./cases/numbers.ts";
import { orderCases, outOfOrderCase } from "./cases/order.ts";
import { roleCase } from "./cases/roles.ts";
import { ruleCases } from "./cases/rules.ts";
import { scaleCase } from "./cases/scale.ts";
import { scopeCases } from "./cases/scopes.ts";
import { secretAndLongerCases } from "./cases/secrets-and-longer-runs.ts";
import { mixedRuns } from "./mixed-sequences.ts";
import { reachableFrom } from "./reachable.ts";
import { escalated } from "./unusual-variants.ts";
import { direct, startOf, supervised, usual, variants } from "./variants.ts";
import { startWith } from "./workers.ts";

let generated: readonly Case[] | undefined;

function generate(): Case[] {
  const fromTheModel = variants.flatMap((variant) => {
    const start = startOf(variant);
    const reachable = reachableFrom(start);
    const states = new Map([...reachable.states].filter(([state]) => variant === usual || state === "allowed"));
    return [...ruleCases(start, variant, reachable), ...orderCases(states)];
  });
  return [
    ...fromTheModel,
    ...counterexampleCases(fromTheModel),
    ...intakeCases(),
    ...secretAndLongerCases(),
    ...nameCases(),
    ...identityCases(),
    ...malformedNameCases(),
    ...numberCases(),
    ...scopeCases(),
    ...adoptionCases(),
    ...combinationCases(),
    ...conditionCases(singleApproverCalls, "lifecycle"),
    roleCase(() => [usual, supervised].map((variant) => startWith(variant, 10)), "lifecycle"),
    outOfOrderCase(() => [direct, escalated].map((variant) => startOf(variant)), "lifecycle"),
    forgeryCase(),
    scaleCase(),
  ];
}

/** The twelve steps, judged against the model. */
export const lifecycleProfile: Profile = {
  name: "lifecycle",
  cases: () => (generated ??= generate()),
  attacks: lifecycleAttacks,
  sequences: () => mixedRuns.map((run) => conversationOf(run).run),
  schemas: {
    "lifecycle-request": z.union([worldRequest, stepRequest]),
    "lifecycle-reply": lifecycleReply,
    "lifecycle-reset-reply": lifecycleResetReply,
  },
};
