/** The `quorum` and `signed` profiles, whose messages are those of `lifecycle`. spec/lifecycle-profile.md is their normative text. */
import type { Case, Profile, Script } from "../case.ts";
import { conversationOf } from "../lifecycle/case-from-run.ts";
import { counterexampleCases } from "../lifecycle/cases/counterexamples.ts";
import { answerCases } from "./answer-cases.ts";
import { groupCases } from "./group-cases.ts";
import { quorumRuns } from "./sequences.ts";
import { signatureCases } from "./signature-cases.ts";
import { completed, type Group, ofTheTeam, startUnder } from "./team.ts";

/** A profile's cases, made once. Their control is a group's honest run, and the search's own attacks follow them. */
function casesOf(profile: string, group: Group, make: (control: Script) => Case[]): Profile["cases"] {
  let generated: readonly Case[] | undefined;
  const generate = (): Case[] => {
    const cases = make(conversationOf(() => completed(startUnder(group)), profile).run);
    return [...cases, ...counterexampleCases(cases, profile)];
  };
  return () => (generated ??= generate());
}

/** Groups of approvers and their quorums, judged against the model. */
export const quorumProfile: Profile = {
  name: "quorum",
  cases: casesOf("quorum", ofTheTeam(2), (control) => [...groupCases(control), ...answerCases(control)]),
  sequences: () => quorumRuns.map((run) => conversationOf(run, "quorum").run),
  schemas: {},
};

/** Yeses that each approver must sign, judged against the model. */
export const signedProfile: Profile = {
  name: "signed",
  cases: casesOf("signed", { ...ofTheTeam(2), signed: true }, signatureCases),
  schemas: {},
};
