/** The signature on a yes: what the person must sign, and what the kernel is told of it. */
import { attempt } from "../../extensions/attempt.ts";
import type { Signature } from "../../kernel/index.ts";
import type { Assertion } from "../../receipts/format.ts";
import { challengesOf } from "../../receipts/statement.ts";
import type { Person } from "../lifecycle/indexes.ts";
import type { Chain } from "../lifecycle/records.ts";
import type { Host } from "./host.ts";
import { type Refused, refusedAs } from "./refused.ts";
import { shownOf } from "./shown.ts";

/** What a gate needs in order to take signed yeses. `passkeys()`, from `countersign-protocol/passkeys`, makes one. */
export interface SignatureCheck {
  /** Checks what a browser sent against this person's keys. `key` is the same for one public key under any name. */
  check(
    by: Person,
    challenge: string,
    submitted: unknown,
  ): Promise<{ readonly key: string; readonly signature: Assertion } | { readonly fault: string }>;
}

/** The WebAuthn challenge with which an approver says yes to a call that demands signatures. */
export function challengeFor(host: Host, chain: Chain, approver: string): string {
  return challengesOf(host.name, host.summary(chain).id, shownOf(host, chain))(approver);
}

/** Checks the signature that came with a yes. Whether the yes needs one is for the step `respond` to judge. */
export async function checkSignature(
  host: Host,
  chain: Chain,
  by: Person,
  submitted: unknown,
): Promise<(Signature & { readonly assertion: Assertion }) | Refused> {
  const { passkeys } = host;
  if (!chain.challenge || !chain.proposal.decision.policy.signed)
    return refusedAs("signature_mismatch", "This question asks for no signature.");
  if (!passkeys) throw new TypeError("expected the option `passkeys` on a gate that takes signed yeses");

  const checked = await attempt(
    () => passkeys.check(by, challengeFor(host, chain, by.subject), submitted),
    host.policyTimeout,
  );
  if (!checked.ok) {
    host.report({ type: "fault", message: `the directory of passkeys ${checked.fault}`, cause: checked.cause }, chain);
    return refusedAs("unavailable", "The signature cannot be checked just now. Try again.");
  }
  if ("fault" in checked.value)
    return refusedAs("signature_mismatch", `The signature does not count: ${checked.value.fault}.`);
  const { key, signature: assertion } = checked.value;
  const { subject } = by;
  return {
    key,
    keyHolder: subject,
    digest: chain.challenge.facts.binding,
    subject,
    response: "affirmative",
    assertion,
  };
}
