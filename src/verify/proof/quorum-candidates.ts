/** Guesses about the yeses that a call has gathered. They are written out, and trusted no more than the others. */
import { each } from "../../../models/history.ts";
import {
  hasAgreed,
  ifSigned,
  implies,
  keySignedYes,
  keysOf,
  saidYes,
  signedYes,
  signersOf,
  wasShown,
} from "../../../models/invariants.ts";
import {
  all,
  among,
  any,
  before,
  type Condition,
  count,
  not,
  notAfter,
  retained,
  same,
  stored,
  type Typed,
  unclaimed,
} from "../../../models/language/terms.ts";
import type { Of } from "../../../models/values.ts";

const { policy, principal } = stored.proposal;
const { facts } = stored.challenge;
const { yes } = stored.answer;
const { seat } = stored;

const isPresent = (value: Typed<unknown>): Condition => not(same(value, null));

/** What invariant 1 says of each signer. */
function ofEach(signers: Typed<Of<"names">>): Condition[] {
  const promised = [
    among(each, policy.approvers),
    wasShown(facts, principal),
    saidYes(facts, principal),
    ifSigned(policy, signedYes(facts)),
  ];
  return promised.map((promise) => implies(among(each, signers), promise));
}

/** What it says of each key. */
function ofEachKey(keys: Typed<Of<"names">>): Condition {
  return ifSigned(policy, implies(among(each, keys), keySignedYes(facts)));
}

/** Each guess is said of every worker, and of any one person. */
export const quorumCandidates: readonly Condition[] = [
  ...[retained.endorsement, seat].flatMap((endorsement) => [
    ...ofEach(endorsement.signers),
    ofEachKey(endorsement.keys),
    ifSigned(policy, same(count(endorsement.keys), count(endorsement.signers))),
    implies(isPresent(endorsement), before(0, count(endorsement.signers))),
    implies(isPresent(endorsement), before(count(endorsement.signers), policy.quorum)),
    implies(isPresent(endorsement), not(unclaimed("challenge"))),
  ]),

  // A worker holds the Endorsement in the last seat, or one from an earlier seat.
  any(same(retained.endorsement, seat), before(count(retained.endorsement.signers), count(seat.signers))),

  ...[
    ...ofEach(signersOf(yes)),
    notAfter(policy.quorum, count(signersOf(yes))),
    same(yes.endorsement, seat),
    ofEachKey(keysOf(yes)),
    ifSigned(policy, notAfter(policy.quorum, count(keysOf(yes)))),
  ].map((guess) => implies(isPresent(yes), guess)),
  implies(all(hasAgreed, not(isPresent(yes))), among(each, seat.signers)),
];
