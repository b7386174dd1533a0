/** A worker that adopts a call has only what the store kept. Every rule must hold for it as for the worker that began. */
import { calledBy, payment } from "../../../../models/fixtures.ts";
import type { Run } from "../../../../models/run.ts";
import type { Case } from "../../case.ts";
import { hardTexts } from "../../hard-texts.ts";
import { conversationsOf, familyCase, sweep } from "../sweep.ts";
import { escalated, handedOver, inTurn, renamed } from "../unusual-variants.ts";
import { direct, late, supervised, usual, type Variant } from "../variants.ts";
import { otherDeployments, otherFields } from "../variations/fields.ts";
import { aroundLimits } from "../variations/limits.ts";

/** By the name of its case, the step before which the call is adopted. The first is before any record but the decision. */
const points = { decision: "require", challenge: "present", yes: "confirm" };

function adoptedRun(variant: Variant, before: string): Run {
  return sweep(handedOver(variant, before), (attempt) =>
    [...aroundLimits(attempt), ...otherFields(attempt), ...otherDeployments(attempt)].map(({ move }) => move),
  ).refusals;
}

/** The cases for what is adopted. */
export function adoptionCases(): Case[] {
  const undelegated = { ...usual, call: calledBy(payment, { delegation: null }) };
  const variants = [late, supervised, escalated, undelegated];
  const everyText = (variant: Variant, before: string): Run[] =>
    hardTexts.map(
      (_, first) => sweep(handedOver(renamed(variant, inTurn(hardTexts, first)), before), () => []).refusals,
    );
  return [
    ...Object.entries(points).map(([name, before]) =>
      familyCase(
        "substitution",
        `adopted/${name}`,
        `A worker that adopts a stored ${name} must refuse all that the first worker would, and then complete the call.`,
        conversationsOf(() => [
          ...variants.map((variant) => adoptedRun(variant, before)),
          ...(name === "decision" ? [adoptedRun(direct, "authorizeDirect")] : []),
        ]),
      ),
    ),
    familyCase(
      "honest",
      "adopted/any-text",
      "Any text, in any name or argument, must come back from the store unchanged and run unchanged.",
      conversationsOf(() => [...everyText(usual, "confirm"), ...everyText(direct, "authorizeDirect")]),
    ),
  ];
}
