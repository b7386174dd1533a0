import { evidence, rule } from "../language/rules.ts";
import { carried, field, type StepDeclaration, submission, to } from "../language/steps.ts";
import { before, notAfter, now, record, retained, unclaimed } from "../language/terms.ts";
import { hasNotEnded } from "./repeated-rules.ts";

const fields = {
  prospective: carried("prospective"),
  challengeId: field("name", "The question's identity"),
  expiresAt: field("time", "The deadline for an answer"),
};
const submitted = submission(fields);

const rules = [
  ...evidence("challenge", "prospective", "prospective_mismatch"),
  rule("challenge.lifetime", {
    statement: "The deadline MUST lie in the future.",
    holds: before(now, submitted.expiresAt),
    refusal: "invalid_lifetime",
    attack: "expiry",
  }),
  rule("challenge.windowEnd", {
    statement: "The deadline MUST NOT lie after the end of the issue window.",
    holds: notAfter(submitted.expiresAt, retained.prospective.windowEnd),
    refusal: "invalid_lifetime",
    attack: "expiry",
  }),
  hasNotEnded("challenge"),
  rule("challenge.unasked", {
    statement: "The store MUST NOT already hold a Challenge for this call.",
    holds: unclaimed("challenge"),
    refusal: "already_challenged",
    attack: "replay",
  }),
];

const facts = record("PresentationFacts", { prospective: submitted.prospective.value, expiresAt: submitted.expiresAt });
const question = record("Challenge", {
  prospective: submitted.prospective.value,
  facts,
  challengeId: submitted.challengeId,
  issuedAt: now,
  expiresAt: submitted.expiresAt,
});

export const challenge: StepDeclaration<typeof fields> = {
  number: 4,
  summary: "The Host derives what must be shown, and stores the question.",
  fields,
  transitions: [
    to("challenged", {
      guard: "isFirstQuestionInWindow",
      rules,
      retain: { facts, challenge: question },
      claim: { challenge: question },
    }),
  ],
};
