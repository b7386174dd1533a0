/** The `quorum` profile. spec/lifecycle-profile.md is its normative text. */
import type { Case, Profile } from "../case.ts";
import { conversationOf } from "../lifecycle/case-from-run.ts";
import { counterexampleCases } from "../lifecycle/cases/counterexamples.ts";
import { answerCases } from "./answer-cases.ts";
import { groupCases } from "./group-cases.ts";
import { quorumRuns } from "./sequences.ts";
import { completed, ofTheTeam, startUnder } from "./team.ts";

let generated: readonly Case[] | undefined;

function generate(): Case[] {
  const control = conversationOf(() => completed(startUnder(ofTheTeam(2))), "quorum").run;
  const cases = [...groupCases(control), ...answerCases(control)];
  return [...cases, ...counterexampleCases(cases, "quorum")];
}

/** Groups of approvers and their quorums, judged against the model. Its messages are those of `lifecycle`. */
export const quorumProfile: Profile = {
  name: "quorum",
  cases: () => (generated ??= generate()),
  sequences: () => quorumRuns.map((run) => conversationOf(run, "quorum").run),
  schemas: {},
};
