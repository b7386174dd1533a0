import { rule } from "../language/rules.ts";
import { field, type StepDeclaration, submission, to } from "../language/steps.ts";
import { all, not } from "../language/terms.ts";
import { hasNotEnded, isSatisfied, snapshotsAreCurrent } from "./repeated-rules.ts";

const fields = { escalation: field("name", "The extensions' verdict, asked for again", "allow") };
const submitted = submission(fields);

const consumable = all(...snapshotsAreCurrent("consume").map(({ holds }) => holds), isSatisfied(submitted.escalation));

const rules = [
  rule("invalidate.changed", {
    statement: "A call MUST NOT end as stale unless a snapshot has changed, or the extensions now object to it.",
    holds: not(consumable),
    refusal: "not_stale",
    attack: "staleness",
  }),
  hasNotEnded("invalidate"),
];

export const invalidate: StepDeclaration<typeof fields> = {
  summary: "The call ends because the tool, the policy or an extension's verdict has changed since its decision.",
  fields,
  transitions: [to("stale", { guard: "decisionIsStale", rules, claim: { end: "stale" } })],
};
