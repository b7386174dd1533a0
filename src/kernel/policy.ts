/** The policy snapshot, and what it says about who must agree. */
import type { Verdict } from "../protocol/values.ts";

/** What policy says about one call. Its approvers are subjects within the call's tenant. */
export type Policy = {
  readonly verdict: Verdict;
  /** Whether each approver must sign their yes. */
  readonly signed?: true | undefined;
} & (
  | { readonly approver: string; readonly approvers?: undefined; readonly quorum?: undefined }
  | { readonly approver?: undefined; readonly approvers: readonly string[]; readonly quorum: number }
);

/** The subjects who may answer. In a decision's policy they are sorted, and all different. */
export function approversOf(policy: Policy): readonly string[] {
  return policy.approvers === undefined ? [policy.approver] : policy.approvers;
}

/** How many of them must say yes. */
export function quorumOf(policy: Policy): number {
  return policy.approvers === undefined ? 1 : policy.quorum;
}

/** Whether the quorum asks for at least one yes, and for no more than there are different approvers. */
export function hasAttainableQuorum(policy: Policy): boolean {
  const quorum = quorumOf(policy);
  return Number.isInteger(quorum) && 1 <= quorum && quorum <= new Set(approversOf(policy)).size;
}

/** A frozen copy, in the one form that a binding covers. A group of one, with a quorum of 1, is a single approver. */
export function canonicalPolicy(policy: Policy): Policy {
  const { verdict } = policy;
  const [approvers, quorum] = [nameSet(approversOf(policy)), quorumOf(policy)];
  const [approver] = approvers;
  const isSingle = approver !== undefined && approvers.length === 1 && quorum === 1;
  return Object.freeze({
    verdict,
    ...(isSingle ? { approver } : { approvers, quorum }),
    ...(policy.signed && { signed: true }),
  });
}

/** Whether policy still says what it said. The order of a list of approvers is no part of that. */
export function isSamePolicy(live: Policy, decided: Policy): boolean {
  const [now, then] = [nameSet(approversOf(live)), nameSet(approversOf(decided))];
  const areSamePeople = now.length === then.length && now.every((subject, index) => subject === then[index]);
  const asksTheSame = quorumOf(live) === quorumOf(decided) && !live.signed === !decided.signed;
  return live.verdict === decided.verdict && asksTheSame && areSamePeople;
}

/** A frozen list of names, without repeats, sorted by their UTF-16 code units. */
export function nameSet(names: readonly string[]): readonly string[] {
  return Object.freeze(names.length < 2 ? [...names] : [...new Set(names)].sort());
}
