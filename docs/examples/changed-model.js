import { among, createModel, field, model, not, retained, rule, submission, to } from "countersign-protocol/model";

// Four eyes: before a call is consumed, a second person reviews it.
const fields = { reviewer: field("name", "The second person", "carol") };
const secondPerson = rule("review.secondPerson", {
  statement: "The reviewer MUST NOT be an approver.",
  holds: not(among(submission(fields).reviewer, retained.decision.policy.approvers)),
  refusal: "subject_mismatch",
  attack: "substitution",
});

const { validated } = model.chart;
const { consume, validate, ...ends } = validated.on;

export default createModel({
  ...model,
  steps: { ...model.steps, review: { summary: "A second person looks at the call.", fields } },
  chart: {
    ...model.chart,
    validated: { ...validated, on: { validate, review: [to("reviewed", { rules: [secondPerson] })], ...ends } },
    reviewed: { description: "Two people have seen the call.", tags: ["open"], on: { consume, ...ends } },
  },
});
