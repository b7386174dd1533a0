import { rule } from "../language/rules.ts";
import { type StepDeclaration, to } from "../language/steps.ts";
import { all, any, not, same, stored, unclaimed } from "../language/terms.ts";

const rules = [
  rule("adopt.known", {
    statement: "The store MUST hold a proposal for this call.",
    holds: not(unclaimed("proposal")),
    refusal: "unknown_call",
    attack: "reordering",
  }),
];

const { proposal, challenge } = stored;
const { yes } = stored.answer;

const decided = { decision: proposal };
const asked = {
  ...decided,
  requirement: challenge.prospective.requirement,
  prospective: challenge.prospective,
  facts: challenge.facts,
  challenge,
};
const waiting = { ...asked, endorsement: stored.seat };
const agreed = { ...asked, presentation: yes.presentation, endorsement: yes.endorsement, yes };

const allows = same(proposal.verdict, "allow");
const confirms = same(proposal.verdict, "confirm");
const isAsked = all(confirms, not(unclaimed("challenge")));
const isAnswered = all(isAsked, not(unclaimed("answer")));

// To adopt a record is not to accept it: its times and its end are judged by the steps that follow.
export const adopt: StepDeclaration<Record<never, never>> = {
  summary: "A worker takes up a call from what the store holds, as it does after a restart or after losing a race.",
  fields: {},
  transitions: [
    to("denied", { guard: "storeHoldsDenial", when: not(any(allows, confirms)), rules, retain: decided }),
    to("allowed", { guard: "storeHoldsAllow", when: allows, rules, retain: decided }),
    to("needsConfirmation", {
      guard: "storeHoldsNoQuestion",
      when: all(confirms, unclaimed("challenge")),
      rules,
      retain: decided,
    }),
    to("challenged", {
      guard: "storeHoldsOpenQuestion",
      when: all(isAsked, unclaimed("answer")),
      rules,
      retain: waiting,
    }),
    to("lapsed", { guard: "storeHoldsSilence", when: all(isAnswered, same(yes, null)), rules, retain: asked }),
    to("affirmed", { guard: "storeHoldsYes", when: all(isAnswered, not(same(yes, null))), rules, retain: agreed }),
  ],
};
