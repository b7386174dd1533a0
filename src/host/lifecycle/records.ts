/** What a Host writes in a call's slots, and how it rebuilds controlled values from them. */

import * as kernel from "../../kernel/index.ts";
import { decodeJson } from "../../protocol/decode.ts";
import type { Json } from "../../protocol/json.ts";
import type { Result } from "../../protocol/refusals.ts";
import type { EpochSeconds, Principal } from "../../protocol/values.ts";
import type { Slots } from "../../stores/store.ts";
import type { PersonalIndexes } from "./indexes.ts";
import type { Notes } from "./notes.ts";
import { damaged, type Seal } from "./seal.ts";

/** The `proposal` slot. */
export interface Proposal {
  readonly at: EpochSeconds;
  readonly call: kernel.Call;
  readonly decision: kernel.PolicyDecision;
  readonly notes?: Notes | undefined;
}

/** The key that signed a yes, and the signature as it came, for whoever wants to check it again. */
export interface KeptSignature {
  readonly key: string;
  readonly assertion?: Json | undefined;
}

/** What is kept with a yes, beside its evidence. */
interface BesideYes {
  /** Whether the person also asked for the standing grant that the question offered. */
  readonly wantsGrant?: boolean | undefined;
  readonly signature?: KeptSignature | undefined;
}

/** A slot `seat1`, `seat2` and so on: a yes that falls short of the quorum. */
export interface Seat extends BesideYes {
  readonly endorsement: kernel.Endorsement;
}

/** The `answer` slot: the yes that makes the quorum, or null if the deadline passed without one. */
export interface AnswerRecord extends BesideYes {
  readonly at: EpochSeconds;
  readonly yes: kernel.AuthorityEvidence | null;
}

/** The records from which a call's controlled values are rebuilt. */
export interface Chain {
  readonly seal: Seal;
  /** Their sealed text. */
  readonly slots: Slots;
  readonly proposal: Proposal;
  readonly challenge?: kernel.Challenge | undefined;
  /** It has these once it has its Challenge. */
  readonly personal?: PersonalIndexes | undefined;
  readonly seats: readonly Seat[];
  readonly answer?: AnswerRecord | undefined;
}

/** The `end` slot, which outlives pruning. Its `reason` has a slot of its own, which does not. */
export type End = { readonly at: EpochSeconds; readonly reason?: string | undefined } & (
  | { readonly kind: "consumed" /** How many seconds the tool was given. */; readonly timeout?: number | undefined }
  | { readonly kind: "denied" | "expired" }
  | { readonly kind: "declined" | "dismissed" /** Who said so. */; readonly by?: string }
  | ({
      readonly kind: "withdrawn" /** The person's subject, or null for the Host. */;
      readonly by: string | null;
    } & WithdrawalCause)
  | { readonly kind: "stale"; readonly cause: kernel.Staleness }
);

/** Why a call was withdrawn, if not simply to take it back. */
export type WithdrawalCause =
  | { readonly cause?: undefined }
  /** Its yes ran out before the issue window closed. */
  | { readonly cause: "expired" }
  /** An approver replaced it with the call that has this Consumption ID. */
  | { readonly cause: "edited"; readonly editedTo: string };

/** Whose call it was and who agreed to it. It is kept with the end, and so outlives pruning. */
export interface Summary {
  readonly tool: string;
  readonly principal: Readonly<Principal>;
  readonly key: string;
  readonly approvers: readonly string[];
  readonly quorum: number;
  readonly yeses: readonly Yes[];
}

/** Who said yes, and when. */
export interface Yes extends BesideYes {
  readonly by: string;
  readonly at: EpochSeconds;
}

/** The `outcome` slot, or the `resolution` that follows an outcome of `unknown`. */
export interface Settlement {
  readonly at: EpochSeconds;
  readonly outcome: kernel.Outcome;
  /** The tool's value as JSON text, or what went wrong. */
  readonly result?: string | undefined;
  /** The value that a tool failed with, as JSON text. */
  readonly value?: string | undefined;
  /** Why no value is on record, if the tool gave one. */
  readonly unrecorded?: "not JSON" | "too large" | undefined;
  /** Who resolved the outcome, if the tool did not report it itself, and what they wrote. */
  readonly by?: string | undefined;
  readonly note?: string | undefined;
}

/** The yeses that a call has had, the earliest first. */
export function yesesOf({ seats, answer }: Chain): Yes[] {
  const records = [...seats, answer];
  const last = answer?.yes ?? seats.at(-1)?.endorsement;
  return kernel.yesesOf(last).map(({ subject, confirmedAt }, index) => ({
    by: subject,
    at: confirmedAt,
    wantsGrant: records[index]?.wantsGrant,
    signature: records[index]?.signature,
  }));
}

export function summaryOf(chain: Chain): Summary {
  const {
    call: { tool, principal, key },
    decision: { policy },
  } = chain.proposal;
  return {
    tool,
    principal,
    key,
    approvers: kernel.approversOf(policy),
    quorum: kernel.quorumOf(policy),
    yeses: yesesOf(chain).map(({ by, at, wantsGrant }) => ({ by, at, wantsGrant })),
  };
}

export function writeProposal({ at, call, decision, notes }: Proposal): string {
  const { scope, registry, policy, verdict, warnings } = decision;
  // The arguments have a line of their own, so that their text is not escaped again.
  const head = JSON.stringify({ at, call, scope, registry, policy, verdict, warnings, notes });
  return `${head}\n${JSON.stringify(decision.arguments.value)}`;
}

export function readProposal(text: string, origin: kernel.Origin): Proposal {
  const split = text.indexOf("\n");
  const { at, call: fields, scope, registry, policy, verdict, warnings, notes } = decodeJson(text.slice(0, split));
  const call = new kernel.Call(fields);
  const parsed = kernel.Arguments.keeping(decodeJson(text.slice(split + 1)));
  const evaluation = { arguments: parsed, scope, registry, policy };
  return { at, call, notes, decision: kernel.propose(origin, call, evaluation, { escalation: verdict, warnings }) };
}

/** What a Host chooses when it asks: all that steps 2 to 4 take, besides the values of the steps before them. */
export interface QuestionTerms {
  readonly terms: Omit<kernel.FreezeSubmission, "requirement">;
  readonly challengeId: string;
  readonly issuedAt: EpochSeconds;
  readonly expiresAt: EpochSeconds;
}

/** Steps 2 to 4, on the Host's own values. */
export function challengeOf(decision: kernel.PolicyDecision, question: QuestionTerms): kernel.Challenge {
  const { terms, challengeId, issuedAt, expiresAt } = question;
  const requirement = accepted(kernel.require(decision, { decision }));
  const prospective = accepted(kernel.freeze(requirement, { requirement, ...terms }));
  return accepted(kernel.challenge(prospective, { prospective, challengeId, expiresAt }, issuedAt));
}

export function writeChallenge({ prospective, challengeId, issuedAt, expiresAt }: kernel.Challenge): string {
  const { authorizationId, replayId, generation, windowStart, windowEnd, maxLifetime } = prospective;
  const terms = {
    authorizationId,
    replayId,
    generation,
    windowStart,
    windowEnd,
    expiresAt: prospective.expiresAt,
    maxLifetime,
  };
  return JSON.stringify({ terms, challengeId, issuedAt, expiresAt } satisfies QuestionTerms);
}

/** What is stored of a yes. In store format 1 it does not say who gave it, because only one person could. */
interface StoredYes {
  readonly by?: string;
  readonly presentedAt: EpochSeconds;
  /** Only the last yes ends. */
  readonly expiresAt?: EpochSeconds;
  /** The binding of the Endorsement that the last yes follows. A seat's seal covers the seat before it instead. */
  readonly follows?: string | undefined;
}

export function writeSeat({ endorsement: { presentation, confirmedAt }, wantsGrant, signature }: Seat): string {
  const yes: StoredYes = { by: presentation.subject, presentedAt: presentation.presentedAt };
  return JSON.stringify({ at: confirmedAt, yes, wantsGrant, signature });
}

export function readSeat(text: string, chain: Chain, authority: kernel.Authority): Seat {
  const { at, yes, wantsGrant, signature } = JSON.parse(text);
  const endorsement = yesAgain(chain, { ...yes, at, signature }, authority);
  if (endorsement?.kind !== "Endorsement") throw damaged(`seat${chain.seats.length + 1}`, "is one too many");
  return { endorsement, wantsGrant, signature };
}

export function writeAnswer({ at, yes, wantsGrant, signature }: AnswerRecord): string {
  const stored: StoredYes | null = yes && {
    by: yes.subject,
    presentedAt: yes.presentation.presentedAt,
    expiresAt: yes.expiresAt,
    follows: yes.endorsement?.binding,
  };
  return JSON.stringify({ at, yes: stored, wantsGrant, signature });
}

export function readAnswer(text: string, chain: Chain, authority: kernel.Authority): AnswerRecord {
  const { at, yes: stored, wantsGrant, signature } = JSON.parse(text);
  if (stored === null) return { at, yes: null };
  const followsLastSeat = stored.follows === chain.seats.at(-1)?.endorsement.binding;
  const yes = followsLastSeat ? yesAgain(chain, { ...stored, at, signature }, authority) : undefined;
  if (yes?.kind !== "AuthorityEvidence") throw damaged("answer", "does not follow the seats that are stored");
  return { at, yes, wantsGrant, signature };
}

/** Steps 5 and 6, for a yes that they accepted before it was stored. */
function yesAgain(
  { challenge, proposal, seats }: Chain,
  { by, presentedAt, expiresAt, at, signature }: StoredYes & Omit<Yes, "by">,
  authority: kernel.Authority,
): kernel.AuthorityEvidence | kernel.Endorsement | undefined {
  if (!challenge) throw damaged("challenge", "is missing");
  const { principal, policy } = proposal.decision;
  const subject = by ?? policy.approver ?? "";
  const approver = { ...principal, subject };
  const presentation = accepted(
    kernel.present(challenge, shownInFull(challenge, challenge.facts.binding, approver), presentedAt),
  );
  const answer = {
    ...approver,
    challenge,
    presentation,
    authority,
    response: "affirmative",
    expiresAt: expiresAt ?? challenge.expiresAt,
    signature: signature && {
      key: signature.key,
      keyHolder: subject,
      digest: challenge.facts.binding,
      subject,
      response: "affirmative",
    },
  };
  const made = accepted(kernel.respond(presentation, answer, at, seats.at(-1)?.endorsement));
  return typeof made === "string" ? undefined : made;
}

/** A Presenter's report that a person was shown all the facts of a digest, with an explicit choice. */
export function shownInFull(
  challenge: kernel.Challenge,
  digest: string,
  { tenant, subject }: { readonly tenant: string; readonly subject: string },
): kernel.PresentSubmission {
  return { challenge, digest, tenant, subject, completeness: "complete", interaction: "explicit" };
}

/** The value of a step that cannot be refused: it was taken before, or its inputs are the Host's own. */
export function accepted<Value>(result: Result<Value>): Value {
  if (!result.ok) throw new Error(`expected a step on the Host's own values to be accepted, got ${result.refusal}`);
  return result.value;
}
