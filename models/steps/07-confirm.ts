import { evidence, rule } from "../language/rules.ts";
import { carried, field, type StepDeclaration, submission, to } from "../language/steps.ts";
import { before, now, record, retained } from "../language/terms.ts";
import { yesIsCurrent } from "./repeated-rules.ts";

const fields = {
  presentation: carried("presentation"),
  yes: carried("yes"),
  expiresAt: field("time", "When the Artifact ends", retained.prospective.windowEnd),
};
const submitted = submission(fields);

const rules = [
  ...evidence("confirm", "presentation", "presentation_mismatch"),
  ...evidence("confirm", "yes", "yes_mismatch"),
  ...yesIsCurrent("confirm"),
  rule("confirm.lifetime", {
    statement: "The Artifact MUST expire later than the time at which it is made.",
    holds: before(now, submitted.expiresAt),
    refusal: "invalid_lifetime",
    attack: "expiry",
  }),
];

const artifact = record("Artifact", {
  presentation: submitted.presentation.value,
  yes: submitted.yes.value,
  expiresAt: submitted.expiresAt,
});

export const confirm: StepDeclaration<typeof fields> = {
  number: 7,
  summary: "The Host joins the presentation and its yes into one Artifact.",
  fields,
  transitions: [to("confirmed", { guard: "isOwnCurrentYes", rules, retain: { artifact } })],
};
