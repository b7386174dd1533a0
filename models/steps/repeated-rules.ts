/** Rules that more than one step applies. Each step has its own copy, so that each can be removed alone. */
import { type Rule, rule } from "../language/rules.ts";
import {
  before,
  type Condition,
  live,
  notAfter,
  now,
  oneOf,
  retained,
  same,
  type Typed,
  unclaimed,
} from "../language/terms.ts";

export function yesIsCurrent(step: string): Rule[] {
  return [
    rule(`${step}.notEarly`, {
      statement: "The time of the yes MUST NOT be later than this worker's clock.",
      holds: notAfter(retained.yes.confirmedAt, now),
      refusal: "not_yet_valid",
      attack: "expiry",
    }),
    rule(`${step}.notExpired`, {
      statement: "The yes MUST NOT have expired.",
      holds: before(now, retained.yes.expiresAt),
      refusal: "yes_expired",
      attack: "expiry",
    }),
  ];
}

export function authorizationIsCurrent(step: string): Rule[] {
  return [
    rule(`${step}.notEarly`, {
      statement: "The Authorization's time of issue MUST NOT be later than this worker's clock.",
      holds: notAfter(retained.authorization.issuedAt, now),
      refusal: "not_yet_valid",
      attack: "expiry",
    }),
    rule(`${step}.notExpired`, {
      statement: "The Authorization MUST NOT have expired.",
      holds: before(now, retained.authorization.expiresAt),
      refusal: "authorization_expired",
      attack: "expiry",
    }),
  ];
}

export function snapshotsAreCurrent(step: string): Rule[] {
  return [
    rule(`${step}.registry`, {
      statement: "The registry snapshot, read again, MUST be the one in the decision.",
      holds: same(live.registry, retained.decision.registry),
      refusal: "stale_registry",
      attack: "staleness",
    }),
    rule(`${step}.policy`, {
      statement: "The policy snapshot, evaluated again, MUST be the one in the decision.",
      holds: same(live.policy, retained.decision.policy),
      refusal: "stale_policy",
      attack: "staleness",
    }),
  ];
}

/** The extensions ask for nothing, or for the confirmation that this call needs anyway. */
export function isSatisfied(escalation: Typed<string>): Condition {
  return oneOf(escalation, ["allow", retained.decision.verdict]);
}

export function hasNotEnded(step: string): Rule {
  return rule(`${step}.unclaimed`, {
    statement: "The call MUST NOT have ended.",
    holds: unclaimed("end"),
    refusal: "too_late",
    attack: "replay",
  });
}
