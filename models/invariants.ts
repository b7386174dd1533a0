/** What must never happen. Each clause is judged on every accepted event of its occasion, against history so far. */
import { aNo, aYes, each, effect, fact, made, type Occasion, runOf, submitted } from "./history.ts";
import {
  all,
  among,
  any,
  before,
  type Condition,
  count,
  happened,
  including,
  live,
  not,
  notAfter,
  now,
  type Operand,
  oneOf,
  type Path,
  plus,
  record,
  retained,
  same,
  stored,
  type Term,
  type Typed,
  termOf,
  unclaimed,
} from "./language/terms.ts";
import type { Of } from "./values.ts";

/** One part of an invariant. */
export interface Clause extends Occasion {
  /** Unique within its invariant. */
  readonly name: string;
  readonly statement: string;
  /** A set of names. The clause must hold for every one of them, which it reads as `each`. */
  readonly forEach?: Term;
  readonly holds: Condition;
}

/** A promise that something can happen: in every state where the premise holds, honest steps lead to a run. */
export interface Progress {
  readonly name: string;
  readonly statement: string;
  /** It reads the store, the live snapshots and the clock, and nothing that one worker retains. */
  readonly premise: Condition;
}

/** One promise of the protocol. */
export interface Invariant {
  readonly number: number;
  readonly id: string;
  readonly title: string;
  readonly statement: string;
  /** What the search and the proof check on each step. Invariant 9 has none. */
  readonly clauses: readonly Clause[];
  /** What the search alone checks, in each state. */
  readonly progress?: Progress;
}

function clause(name: string, occasion: Occasion, statement: string, ...holds: Condition[]): Clause {
  return { name, ...occasion, statement, holds: all(...holds) };
}

function forEach(set: Typed<Of<"names">>, about: Clause): Clause {
  return { ...about, forEach: termOf(set) };
}

/** Where the premise holds, so does the conclusion. */
export function implies(premise: Condition, conclusion: Condition): Condition {
  return any(not(premise), conclusion);
}

function within(start: Operand<number>, moment: Operand<number>, end: Operand<number>): Condition {
  return all(notAfter(start, moment), before(moment, end));
}

const onAuthorize = { on: ["authorize"] };
const onConsume = { on: ["consume"] };
const onExecute = { on: ["execute"] };

const issued = made.authorization;
const { artifact } = issued.eligibility;
const { facts } = artifact.yes.challenge;
const { principal, policy } = issued.decision;
const consumed = made.permit.reference;
const window = stored.challenge.prospective;
const storedYes = stored.answer.yes;

const confirmationAuthority = record("Authority", { host: retained.call.host, role: "confirmation" });

/** Everyone whom the last yes stands for: the signers of its Endorsement, and its own approver. */
export function signersOf(yes: Path<Of<"AuthorityEvidence">>): Typed<Of<"names">> {
  return including(yes.endorsement.signers, yes.subject);
}

/** `each`, a person in a caller's tenant, was shown some facts in full, with an explicit choice. */
export function wasShown(facts: Typed<Of<"PresentationFacts">>, { tenant }: Path<Of<"Principal">>): Condition {
  return happened(fact("Shown", { facts, tenant, subject: each, completeness: "complete", interaction: "explicit" }));
}

/** `each` said yes to some facts, for a caller's session and delegation, through this Host's Confirmation Authority. */
export function saidYes(facts: Typed<Of<"PresentationFacts">>, caller: Path<Of<"Principal">>): Condition {
  const { tenant, session, delegation } = caller;
  const by = record("Principal", { tenant, subject: each, session, delegation });
  return happened(fact("Said", { facts, authority: confirmationAuthority, by, response: "affirmative" }));
}

/** `each` was told that their yes to this call counts. */
export const hasAgreed: Condition = happened(fact("Agreed", { call: retained.call, subject: each }));

/** The keys that signed the yeses that the last one stands for. */
export function keysOf(yes: Path<Of<"AuthorityEvidence">>): Typed<Of<"names">> {
  return including(yes.endorsement.keys, yes.key);
}

/** Where a policy demands signed yeses, this holds. */
export function ifSigned({ signed }: Path<Of<"Policy">>, holds: Condition): Condition {
  return implies(same(signed, "yes"), holds);
}

/** With a key of their own, `each` signed a yes to some facts, in their own name. */
export function signedYes(facts: Typed<Of<"PresentationFacts">>): Condition {
  return happened(fact("Signed", { keyHolder: each, facts, subject: each, response: "affirmative" }));
}

/** `each`, a key, signed a yes to some facts. */
export function keySignedYes(facts: Typed<Of<"PresentationFacts">>): Condition {
  return happened(fact("KeyUsed", { key: each, facts, response: "affirmative" }));
}

const keys = keysOf(artifact.yes);
const signers = signersOf(artifact.yes);

/** The eleven invariants. */
export const invariants: readonly Invariant[] = [
  {
    number: 1,
    id: "bound-evidence",
    title: "Bound evidence",
    statement:
      "A call that needs confirmation gets an Authorization only if enough different approvers agreed to meet its quorum. Each of them was shown that very call in full, and gave an explicit yes through the genuine Authority. Where policy demands signatures, each of them signed that yes, with a different key, even if the Authority lies.",
    clauses: [
      forEach(
        signers,
        clause(
          "shown",
          onAuthorize,
          "Each signer (an approver whose yes is counted) was shown the facts in full, and had an explicit choice.",
          wasShown(facts, principal),
        ),
      ),
      forEach(
        signers,
        clause(
          "said",
          onAuthorize,
          "Each signer said yes to those facts, through this Host's Confirmation Authority.",
          saidYes(facts, principal),
        ),
      ),
      forEach(
        signers,
        clause(
          "approvers",
          onAuthorize,
          "Each signer is an approver that the decision names.",
          among(each, policy.approvers),
        ),
      ),
      clause(
        "quorum",
        onAuthorize,
        "There are at least as many different signers as the quorum.",
        notAfter(policy.quorum, count(signers)),
      ),
      forEach(
        signers,
        clause(
          "signed",
          onAuthorize,
          "Where policy demands signatures, each signer signed a yes to those facts with a key of their own, whatever any Authority reported.",
          ifSigned(policy, signedYes(facts)),
        ),
      ),
      forEach(
        keys,
        clause(
          "keys",
          onAuthorize,
          "Where policy demands signatures, each key in the evidence signed a yes to those facts.",
          ifSigned(policy, keySignedYes(facts)),
        ),
      ),
      clause(
        "differentKeys",
        onAuthorize,
        "Where policy demands signatures, there are at least as many different keys as the quorum.",
        ifSigned(policy, notAfter(policy.quorum, count(keys))),
      ),
      clause(
        "call",
        onAuthorize,
        "Those facts describe the very call that is authorized, which is this lifecycle's.",
        same(facts.prospective.requirement.decision, issued.decision),
        same(issued.decision.consumptionId, retained.call),
      ),
      clause(
        "identity",
        onAuthorize,
        "The Authorization has the identity that those facts bind.",
        same(issued.authorizationId, facts.prospective.authorizationId),
        same(issued.replayId, facts.prospective.replayId),
        same(issued.generation, facts.prospective.generation),
      ),
      clause(
        "chain",
        onAuthorize,
        "The evidence in the Authorization is one unbroken chain, through the stored Challenge and yes.",
        same(artifact.yes, storedYes),
        same(artifact.presentation, storedYes.presentation),
        same(storedYes.challenge, stored.challenge),
        same(storedYes.presentation.challenge, stored.challenge),
      ),
      clause(
        "consumed",
        onConsume,
        "What is consumed is the Authorization that this lifecycle issued, tied to this call's Consumption ID.",
        same(consumed.authorization, retained.authorization),
        same(
          consumed.consumptionBinding,
          record("ConsumptionBinding", { authorization: retained.authorization, consumptionId: retained.call }),
        ),
      ),
    ],
  },
  {
    number: 2,
    id: "what-was-shown",
    title: "What ran is what was shown",
    statement:
      "A call runs with the tool definition, arguments (secret fields aside), scope and principal that were shown.",
    clauses: [
      clause(
        "shown",
        onExecute,
        "If a call needed confirmation, what runs is what a presentation described.",
        implies(same(stored.proposal.verdict, "confirm"), happened(fact("Previewed", { run: effect }))),
      ),
      clause(
        "decided",
        onExecute,
        "On either path, what runs is what the stored decision describes.",
        same(effect, runOf(stored.proposal)),
      ),
    ],
  },
  {
    number: 3,
    id: "at-most-once",
    title: "At most once",
    statement: "One call runs at most once, with any number of workers.",
    clauses: [
      clause(
        "once",
        onExecute,
        "The call has not run before.",
        not(happened(fact("Ran", { call: effect.consumptionId }))),
      ),
    ],
  },
  {
    number: 4,
    id: "nothing-expired",
    title: "Nothing expired is accepted",
    statement: "A worker accepts nothing that, by its own clock, has expired or is not yet valid.",
    clauses: [
      clause(
        "challenge",
        { on: ["present", "respond"] },
        "The Challenge is current when it is presented and answered.",
        within(stored.challenge.issuedAt, now, stored.challenge.expiresAt),
      ),
      clause(
        "presentation",
        { on: ["respond"] },
        "The presentation was made no later than its answer.",
        notAfter(submitted.presentation.binding.presentedAt, now),
      ),
      clause(
        "yes",
        { on: ["confirm", "qualify"] },
        "The yes is current when it is confirmed and qualified.",
        within(storedYes.confirmedAt, now, storedYes.expiresAt),
      ),
      clause(
        "artifact",
        { on: ["qualify"] },
        "The Artifact has not expired when it qualifies.",
        before(now, submitted.artifact.binding.expiresAt),
      ),
      clause(
        "window",
        onAuthorize,
        "The Authorization is issued inside the frozen window, and not before the yes.",
        within(window.windowStart, issued.issuedAt, window.windowEnd),
        notAfter(storedYes.confirmedAt, issued.issuedAt),
      ),
      clause(
        "lifetime",
        onAuthorize,
        "The Authorization lasts no longer than was frozen.",
        notAfter(issued.expiresAt, window.expiresAt),
        notAfter(issued.expiresAt, plus(issued.issuedAt, window.maxLifetime)),
      ),
      clause(
        "authorization",
        { on: ["validate", "consume"] },
        "The Authorization is current when it is validated and consumed.",
        within(retained.authorization.issuedAt, now, retained.authorization.expiresAt),
      ),
    ],
  },
  {
    number: 5,
    id: "no-is-final",
    title: "No is final",
    statement:
      "Once a decline, dismissal or withdrawal has been accepted, that call never runs. A no that comes after consumption is refused as too late.",
    clauses: [
      clause(
        "final",
        onExecute,
        "A call does not run after a decline, dismissal or withdrawal of it was accepted.",
        not(happened(fact("SaidNo", { call: effect.consumptionId }))),
      ),
      clause(
        "late",
        aNo,
        "Once a call is consumed, a decline, dismissal or withdrawal of it is refused.",
        not(happened(fact("Consumed", { call: retained.call }))),
      ),
    ],
  },
  {
    number: 6,
    id: "policy-holds",
    title: "Policy holds",
    statement: "A denied call never runs. A call that needs confirmation never takes the direct path.",
    clauses: [
      clause(
        "denied",
        onExecute,
        "A call does not run if policy has ever denied it.",
        not(happened(fact("Ruled", { call: effect.consumptionId, verdict: "deny" }))),
      ),
      clause(
        "direct",
        { on: ["authorizeDirect"] },
        "The direct path authorizes only a call that policy has allowed, and for which it has never demanded confirmation.",
        happened(fact("Ruled", { call: issued.decision.consumptionId, verdict: "allow" })),
        not(happened(fact("Ruled", { call: issued.decision.consumptionId, verdict: "confirm" }))),
      ),
    ],
  },
  {
    number: 7,
    id: "nothing-stale",
    title: "Nothing stale runs",
    statement: "The registry and policy snapshots read just before consumption are those that were frozen.",
    clauses: [
      clause(
        "snapshots",
        onConsume,
        "At consumption, the live snapshots are those of the stored decision.",
        same(live.registry, stored.proposal.registry),
        same(live.policy, stored.proposal.policy),
      ),
    ],
  },
  {
    number: 8,
    id: "consume-then-execute",
    title: "Consume, then execute",
    statement: "A tool starts only after its call has been consumed.",
    clauses: [
      clause(
        "consumed",
        onExecute,
        "A call that runs has been consumed.",
        happened(fact("Consumed", { call: effect.consumptionId })),
      ),
    ],
  },
  {
    number: 9,
    id: "agent-holds-nothing",
    title: "The agent never holds an approval",
    statement: "The agent never holds an approval, nor anything that it could turn into one.",
    // This is judged on a gate, from outside. The model simply gives the attacker all evidence.
    clauses: [],
  },
  {
    number: 10,
    id: "extensions-only-escalate",
    title: "Extensions only escalate",
    statement:
      "Whatever extensions return, the decision is at least as strict as both their verdict and policy's, and policy alone names the approvers.",
    clauses: [
      clause(
        "stricter",
        { on: ["propose"] },
        "The verdict is no weaker than policy's or the extensions', and the policy snapshot is untouched.",
        implies(
          same(made.decision.verdict, "allow"),
          all(same(live.policy.verdict, "allow"), same(submitted.escalation, "allow")),
        ),
        implies(
          not(same(made.decision.verdict, "deny")),
          all(oneOf(live.policy.verdict, ["allow", "confirm"]), oneOf(submitted.escalation, ["allow", "confirm"])),
        ),
        same(made.decision.policy, live.policy),
      ),
      clause(
        "direct",
        { on: ["authorizeDirect"] },
        "A call that an extension escalated never takes the direct path.",
        same(stored.proposal.verdict, "allow"),
      ),
      clause(
        "again",
        onConsume,
        "At consumption, either the extensions allow the call, or they demand confirmation and the call has its yes.",
        any(
          same(submitted.escalation, "allow"),
          all(same(submitted.escalation, "confirm"), not(same(storedYes, null))),
        ),
      ),
    ],
  },
  {
    number: 11,
    id: "honest-yes-completes",
    title: "An honest yes completes",
    statement:
      "A call that has neither ended nor lapsed can still be run, by any live worker whose snapshots match the stored ones and that is in time. In time means before the Challenge expires or, once there is a yes, before that yes expires. The worker takes honest steps, and may wait or start again; the approvers must have any keys that the call needs. An accepted yes is never lost, and a call ends only for a reason that the protocol allows.",
    progress: {
      name: "completes",
      statement: "A new worker can run any open call whose time is not up and whose snapshots are unchanged.",
      premise: all(
        not(unclaimed("proposal")),
        unclaimed("end"),
        same(live.registry, stored.proposal.registry),
        same(live.policy, stored.proposal.policy),
        // The approvers have enough keys between them.
        ifSigned(live.policy, notAfter(live.policy.quorum, count(live.keys))),
        any(
          unclaimed("challenge"),
          all(unclaimed("answer"), before(now, stored.challenge.expiresAt)),
          before(now, storedYes.expiresAt),
        ),
      ),
    },
    clauses: [
      forEach(
        stored.proposal.policy.approvers,
        clause(
          "counted",
          aYes,
          "The evidence of a yes also names every approver who agreed earlier, so that no yes is lost.",
          implies(hasAgreed, among(each, including(retained.endorsement.signers, submitted.subject))),
        ),
      ),
      clause(
        "withdrawn",
        { on: ["withdraw"] },
        "Only the caller, an approver or the Host withdraws a call.",
        any(
          same(submitted.party, "host"),
          all(
            same(submitted.tenant, retained.call.principal.tenant),
            any(
              same(submitted.subject, retained.call.principal.subject),
              among(submitted.subject, stored.proposal.policy.approvers),
            ),
          ),
        ),
      ),
      clause(
        "lapsed",
        { on: ["lapse"] },
        "A call lapses only past its deadline, and with no yes.",
        notAfter(stored.challenge.expiresAt, now),
        same(storedYes, null),
      ),
      clause(
        "expired",
        { on: ["expire"] },
        "A call expires only if it has lapsed, or if its yes has expired.",
        not(unclaimed("answer")),
        any(same(storedYes, null), notAfter(storedYes.expiresAt, now)),
      ),
      clause(
        "stale",
        { on: ["invalidate"] },
        "A call ends as stale only when a snapshot has changed or an extension objects.",
        not(
          all(
            same(live.registry, stored.proposal.registry),
            same(live.policy, stored.proposal.policy),
            same(submitted.escalation, "allow"),
          ),
        ),
      ),
      clause(
        "ended",
        {
          on: ["respond", "withdraw", "lapse", "expire", "invalidate", "consume"],
          into: ["declined", "dismissed", "withdrawn", "lapsed", "expired", "stale", "consumed"],
        },
        "A call that has ended cannot lapse, or end a second time.",
        unclaimed("end"),
      ),
      clause(
        "denied",
        { on: ["adopt"], into: ["denied"] },
        "A worker treats a call as denied only if its stored decision is a denial.",
        same(stored.proposal.verdict, "deny"),
      ),
    ],
  },
];
