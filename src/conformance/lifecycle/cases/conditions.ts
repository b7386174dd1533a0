/** The cases in which every rule is tried under every pair of conditions. */
import type { Case } from "../../case.ts";
import { groupBy } from "../../group-by.ts";
import { type Conditions, conditions, type StepProfile, singleApprovers } from "../conditions.ts";
import { pairwise } from "../pairwise.ts";
import { conversationsOf, familyCase } from "../sweep.ts";
import { probedUnder } from "../under-conditions.ts";

/** Calls with a single approver, among which each two conditions meet in every way. */
export const singleApproverCalls: readonly Conditions[] = pairwise({ ...conditions, approval: singleApprovers });

/** A case for each path that some calls take. */
export function conditionCases(calls: readonly Conditions[], profile: StepProfile): Case[] {
  return [...groupBy(calls, ({ path }) => path)].map(([path, onPath]) =>
    familyCase(
      "substitution",
      `any-conditions/${path}`,
      `Each rule must hold of any ${path.replaceAll("-", " ")} call, whatever its approvers, names, times and workers.`,
      conversationsOf(() => onPath.map((call) => probedUnder(call, profile, calls.indexOf(call))), profile),
    ),
  );
}
