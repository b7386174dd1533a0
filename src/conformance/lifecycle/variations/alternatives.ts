/** What else each plain field of a step might hold. The model decides which of these are accepted. */
import { alice, otherHost, others, payment } from "../../../../models/fixtures.ts";
import { scope } from "../../../../models/tools.ts";
import { nobody, type Value } from "../../../../models/values.ts";
import { json } from "../wire-values.ts";

/** Values that a lenient reader would take for the word, and that are not it. */
function nearly(word: string): Record<string, Value> {
  return {
    true: json(true),
    one: 1,
    null: null,
    empty: "",
    "upper-case": word.toUpperCase(),
    padded: `${word} `,
    "in-a-list": json([word]),
  };
}

/** By field, the values that send a step down another branch, where other rules apply. */
export const branches: Readonly<Record<string, readonly string[]>> = {
  response: ["negative", "dismissed"],
  party: ["host"],
  escalation: ["confirm", "deny"],
};

/** By field, what else it might hold, each value under the name that it gives to a case. */
export const alternatives: Readonly<Record<string, Readonly<Record<string, Value>>>> = {
  escalation: { confirm: "confirm", deny: "deny", allow: "allow", ...nearly("allow") },
  warnings: { given: "unusual amount" },
  authorizationId: { other: "authorization-2" },
  replayId: { other: "replay-2" },
  challengeId: { other: "challenge-2" },
  tenant: { other: others.tenant, "upper-case": "ACME" },
  subject: { other: others.subject, "upper-case": "ALICE", caller: alice.subject, supervisor: "carol" },
  session: { other: others.session },
  delegation: { other: others.delegation, none: null },
  completeness: { partial: "partial", ...nearly("complete") },
  interaction: { implied: "implied", ...nearly("explicit") },
  authority: {
    login: { kind: "Authority", host: payment.host, role: "authentication" },
    "other-host": { kind: "Authority", host: otherHost, role: "confirmation" },
    "look-alike": { kind: "Authority", host: nobody, role: "confirmation" },
  },
  response: {
    negative: "negative",
    dismissed: "dismissed",
    yes: "yes",
    timeout: "timeout",
    authenticated: "authenticated",
    "non-affirmative": "non-affirmative",
    false: json(false),
    "in-an-object": json({ affirmative: true }),
    ...nearly("affirmative"),
  },
  scope: {
    "more-resources": scope("pay_invoice", "invoice/1042+invoice/1043"),
    "other-resource": scope("pay_invoice", "invoice/1043"),
    "no-resource": scope("pay_invoice", ""),
    "more-capabilities": scope("pay_invoice+read_invoice", "invoice/1042"),
    "of-a-payment": scope("pay_invoice", "invoice/1042"),
    "of-a-reading": scope("read_invoice", "invoice/1042"),
    "no-capability": scope("", "invoice/1042"),
  },
  outcome: { failed: "failed", unknown: "unknown" },
  party: { host: "host" },
};
