/** The `quorum` and `signed` profiles, whose messages are those of `lifecycle`. spec/lifecycle-profile.md is their normative text. */
import type { Case, Profile, Script } from "../case.ts";
import { boundUnder, inspected } from "../encoding/bindings.ts";
import { conversationOf } from "../lifecycle/case-from-run.ts";
import { conditionCases } from "../lifecycle/cases/conditions.ts";
import { counterexampleCases } from "../lifecycle/cases/counterexamples.ts";
import { loneSurrogateCase } from "../lifecycle/cases/malformed-names.ts";
import { outOfOrderCase } from "../lifecycle/cases/order.ts";
import { roleCase } from "../lifecycle/cases/roles.ts";
import type { Conditions, StepProfile } from "../lifecycle/conditions.ts";
import { scriptedEach } from "../lifecycle/exchange.ts";
import { familyCase } from "../lifecycle/sweep.ts";
import { signatureOn } from "../lifecycle/variations/kinds.ts";
import { completed } from "../lifecycle/workers.ts";
import { answerCases } from "./answer-cases.ts";
import { groupCalls, signedCalls } from "./conditions.ts";
import { groupCases } from "./group-cases.ts";
import { groupNameCases, hardLists, signatureNameCases } from "./name-cases.ts";
import { raceCase } from "./race-cases.ts";
import { quorumRuns } from "./sequences.ts";
import { signatureCases } from "./signature-cases.ts";
import { approvedBy, type Group, ofTheTeam, startUnder } from "./team.ts";

/** What a profile's cases are made from. */
interface Source {
  /** Its honest run is the control. */
  readonly group: Group;
  readonly single: (control: Script) => Case[];
  readonly calls: readonly Conditions[];
  /** Cases that try a whole family each. They are made as those of `lifecycle` are, and then renamed. */
  readonly families: () => Case[];
}

function bindingCase(calls: readonly Conditions[], profile: StepProfile): Case {
  const summary =
    "The approvers, each yes and each key must be bound as they are, also by a worker that adopts the call.";
  return familyCase(
    "honest",
    "binding/any-conditions",
    summary,
    scriptedEach(
      profile,
      () => [...boundUnder(calls, profile), ...hardLists(profile === "signed").map((run) => inspected(run))],
      "inspect",
    ),
  );
}

/** A profile's cases, made once. The search's own attacks follow the single cases. */
function casesOf(profile: StepProfile, { group, single, calls, families }: Source): Profile["cases"] {
  let generated: readonly Case[] | undefined;
  const generate = (): Case[] => {
    const control = conversationOf(() => completed(startUnder(group)), profile).run;
    const cases = single(control);
    const renamed = [...families(), ...conditionCases(calls, profile), bindingCase(calls, profile)].map((family) => ({
      ...family,
      id: family.id.replace(/^lifecycle/, profile),
      control,
    }));
    return [...cases, ...counterexampleCases(cases, profile), ...renamed];
  };
  return () => (generated ??= generate());
}

/** Groups of approvers and their quorums, judged against the model. */
export const quorumProfile: Profile = {
  name: "quorum",
  cases: casesOf("quorum", {
    group: ofTheTeam(2),
    single: (control) => [...groupCases(control), ...answerCases(control)],
    calls: groupCalls,
    families: () => [
      ...groupNameCases(),
      roleCase(() => [startUnder(ofTheTeam(2), [], 20)], "quorum"),
      outOfOrderCase(() => [startUnder(ofTheTeam(2))], "quorum"),
      raceCase(),
      loneSurrogateCase("quorum", (name) =>
        [
          [name, "zoe"],
          ["bob", name],
        ].map((approvers) => [approvedBy({ approvers, quorum: 1 }), "propose"]),
      ),
    ],
  }),
  sequences: () => quorumRuns.map((run) => conversationOf(run, "quorum").run),
  schemas: {},
};

/** Yeses that each approver must sign, judged against the model. */
export const signedProfile: Profile = {
  name: "signed",
  cases: casesOf("signed", {
    group: { ...ofTheTeam(2), signed: true },
    single: signatureCases,
    calls: signedCalls,
    families: () => [
      ...signatureNameCases(),
      loneSurrogateCase("signed", (key) =>
        [1, 2].map((quorum) => [
          approvedBy({ ...ofTheTeam(quorum), signed: true }),
          "respond",
          (attempt) => ({ signature: signatureOn(attempt, key) }),
        ]),
      ),
    ],
  }),
  schemas: {},
};
