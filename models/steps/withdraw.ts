import { rule } from "../language/rules.ts";
import { field, type StepDeclaration, submission, to } from "../language/steps.ts";
import { among, any, retained, same } from "../language/terms.ts";
import { hasNotEnded } from "./repeated-rules.ts";

const { principal, policy } = retained.decision;

const fields = {
  party: field("name", "`host` if the Host itself withdraws the call, and otherwise `person`", "person"),
  tenant: field("name", "The person's tenant", principal.tenant),
  subject: field("name", "The person", principal.subject),
};
const submitted = submission(fields);

const byHost = same(submitted.party, "host");

const rules = [
  rule("withdraw.tenant", {
    statement: "A person who withdraws a call MUST belong to its tenant.",
    holds: any(byHost, same(submitted.tenant, principal.tenant)),
    refusal: "tenant_mismatch",
    attack: "substitution",
  }),
  rule("withdraw.subject", {
    statement: "A person who withdraws a call MUST be its caller or one of its approvers.",
    holds: any(byHost, same(submitted.subject, principal.subject), among(submitted.subject, policy.approvers)),
    refusal: "not_a_party",
    attack: "substitution",
  }),
  hasNotEnded("withdraw"),
];

export const withdraw: StepDeclaration<typeof fields> = {
  summary: "The caller, an approver or the Host takes the call back, even after a yes.",
  fields,
  transitions: [to("withdrawn", { guard: "isPartyToOpenCall", rules, claim: { end: "withdrawn" } })],
};
