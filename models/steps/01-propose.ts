import { rule } from "../language/rules.ts";
import { field, type StepDeclaration, submission, to } from "../language/steps.ts";
import {
  all,
  count,
  live,
  not,
  notAfter,
  oneOf,
  record,
  retained,
  same,
  type Typed,
  unclaimed,
} from "../language/terms.ts";
import type { Of } from "../values.ts";

const fields = {
  escalation: field("name", "The extensions' verdict. Anything but `allow` and `confirm` denies", "allow"),
  warnings: field("name", "The extensions' warnings: a list, written here as its JSON text", "[]"),
};
const submitted = submission(fields);

const rules = [
  rule("propose.quorum", {
    statement: "The quorum MUST be at least 1, and no more than the number of different approvers.",
    holds: all(notAfter(1, live.policy.quorum), notAfter(live.policy.quorum, count(live.policy.approvers))),
    refusal: "invalid_quorum",
    attack: "non-affirmative",
  }),
  rule("propose.undecided", {
    statement: "The store MUST NOT already hold a decision for this call.",
    holds: unclaimed("proposal"),
    refusal: "already_proposed",
    attack: "replay",
  }),
];

// Each side can only make the verdict stricter, and whatever is not understood denies.
const permitted = all(
  oneOf(live.policy.verdict, ["allow", "confirm"]),
  oneOf(submitted.escalation, ["allow", "confirm"]),
);
const bothAllow = all(same(live.policy.verdict, "allow"), same(submitted.escalation, "allow"));

function decision(verdict: string): Typed<Of<"PolicyDecision">> {
  return record("PolicyDecision", {
    consumptionId: retained.call,
    principal: retained.call.principal,
    tool: retained.call.tool,
    arguments: retained.call.arguments,
    scope: live.scope,
    registry: live.registry,
    policy: live.policy,
    verdict,
    warnings: submitted.warnings,
  });
}

const [allow, confirm, deny] = [decision("allow"), decision("confirm"), decision("deny")];

export const propose: StepDeclaration<typeof fields> = {
  number: 1,
  summary: "Policy decides about one exact call, and extensions may make the decision stricter.",
  fields,
  transitions: [
    to("allowed", {
      guard: "policyAndExtensionsAllow",
      when: bothAllow,
      rules,
      retain: { decision: allow },
      claim: { proposal: allow },
    }),
    to("needsConfirmation", {
      guard: "confirmationIsDemanded",
      when: all(permitted, not(bothAllow)),
      rules,
      retain: { decision: confirm },
      claim: { proposal: confirm },
    }),
    to("denied", {
      guard: "policyOrExtensionsDeny",
      when: not(permitted),
      rules,
      retain: { decision: deny },
      claim: { proposal: deny, end: "denied" },
    }),
  ],
};
