/** What a Host writes in a call's slots, and how it rebuilds controlled values from them. */

import * as kernel from "../../kernel/index.ts";
import { decodeJson } from "../../protocol/decode.ts";
import type { Result } from "../../protocol/refusals.ts";
import type { EpochSeconds, Principal } from "../../protocol/values.ts";
import type { Slots } from "../../stores/store.ts";
import type { Notes } from "./notes.ts";
import type { Seal } from "./seal.ts";

/** The `proposal` slot. */
export interface Proposal {
  readonly at: EpochSeconds;
  readonly call: kernel.Call;
  readonly decision: kernel.PolicyDecision;
  readonly notes?: Notes | undefined;
}

/** The `answer` slot: the yes, or null if the deadline passed without one. */
export interface Answer {
  readonly at: EpochSeconds;
  readonly yes: kernel.AuthorityEvidence | null;
  /** Whether the person also asked for the standing grant that the question offered. */
  readonly wantsGrant?: boolean | undefined;
}

/** The records from which a call's controlled values are rebuilt. */
export interface Chain {
  readonly seal: Seal;
  /** Their sealed text. */
  readonly slots: Slots;
  readonly proposal: Proposal;
  readonly challenge?: kernel.Challenge | undefined;
  readonly answer?: Answer | undefined;
}

/** The `end` slot, which outlives pruning. Its `reason` has a slot of its own, which does not. */
export type End = { readonly at: EpochSeconds; readonly reason?: string | undefined } & (
  | { readonly kind: "consumed" /** How many seconds the tool was given. */; readonly timeout?: number | undefined }
  | { readonly kind: "denied" | "expired" }
  | { readonly kind: "declined" | "dismissed" /** Who said so. */; readonly by?: string }
  | ({
      readonly kind: "withdrawn" /** The person's subject, or null for the Host. */;
      readonly by: string | null;
    } & Cause)
  | { readonly kind: "stale"; readonly cause: kernel.Staleness }
);

/** Why a call was withdrawn, if not simply to take it back. */
export type Cause =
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
  readonly yeses: readonly Yes[];
}

/** Who said yes, and when. */
export interface Yes {
  readonly by: string;
  readonly at: EpochSeconds;
  readonly wantsGrant?: boolean | undefined;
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

/** Everyone who may answer a call. */
export function approversOf(policy: kernel.Policy): readonly string[] {
  return [policy.approver];
}

/** The yeses that a call has had, the earliest first. */
export function yesesOf({ answer }: Chain): Yes[] {
  return answer?.yes ? [{ by: answer.yes.subject, at: answer.at, wantsGrant: answer.wantsGrant }] : [];
}

export function summaryOf(chain: Chain): Summary {
  const { call, decision } = chain.proposal;
  const { tool, principal, key } = call;
  return { tool, principal, key, approvers: approversOf(decision.policy), yeses: yesesOf(chain) };
}

export function writeProposal({ at, call, decision, notes }: Proposal): string {
  const { scope, registry, policy, verdict, warnings } = decision;
  // The arguments have a line of their own, so that their text is not escaped again.
  const head = JSON.stringify({ at, call, scope, registry, policy, verdict, warnings, notes });
  return `${head}\n${JSON.stringify(decision.arguments.value)}`;
}

export function readProposal(text: string, origin: kernel.Origin): Proposal {
  const split = text.indexOf("\n");
  const { at, call: fields, scope, registry, policy, verdict, warnings, notes } = JSON.parse(text.slice(0, split));
  const call = new kernel.Call(fields);
  const parsed = kernel.Arguments.keeping(decodeJson(text.slice(split + 1)));
  const evaluation = { arguments: parsed, scope, registry, policy };
  return { at, call, notes, decision: kernel.propose(origin, call, evaluation, { escalation: verdict, warnings }) };
}

/** What a Host chooses when it asks: all that steps 2 to 4 take, besides the values of the steps before them. */
export interface Question {
  readonly terms: Omit<kernel.FreezeSubmission, "requirement">;
  readonly challengeId: string;
  readonly issuedAt: EpochSeconds;
  readonly expiresAt: EpochSeconds;
}

/** Steps 2 to 4, on the Host's own values. */
export function challengeOf(decision: kernel.PolicyDecision, question: Question): kernel.Challenge {
  const { terms, challengeId, issuedAt, expiresAt } = question;
  const requirement = accepted(kernel.require(decision, { decision }));
  const prospective = accepted(kernel.freeze(requirement, { ...terms, requirement }));
  return accepted(kernel.challenge(prospective, { prospective, challengeId, expiresAt }, issuedAt));
}

export function writeChallenge({ prospective, challengeId, issuedAt, expiresAt }: kernel.Challenge): string {
  const { requirement: _, ...terms } = prospective;
  return JSON.stringify({ terms, challengeId, issuedAt, expiresAt } satisfies Question);
}

export function writeAnswer({ at, yes, wantsGrant }: Answer): string {
  const times = yes && { presentedAt: yes.presentation.presentedAt, expiresAt: yes.expiresAt };
  return JSON.stringify({ at, yes: times, wantsGrant });
}

export function readAnswer(text: string, challenge: kernel.Challenge, authority: kernel.Authority): Answer {
  const { at, yes: times, wantsGrant } = JSON.parse(text);
  if (times === null) return { at, yes: null };

  // A yes is stored only after these steps have accepted it, and they accept it from nobody else.
  const { principal, policy } = challenge.prospective.requirement.decision;
  const approver = { ...principal, subject: policy.approver };
  const presentation = accepted(
    kernel.present(challenge, shownInFull(challenge, challenge.facts.binding, approver), times.presentedAt),
  );
  const answer = { ...approver, challenge, presentation, authority, response: "affirmative" };
  const yes = accepted(kernel.respond(presentation, { ...answer, expiresAt: times.expiresAt }, at));
  return { at, yes: typeof yes === "string" ? null : yes, wantsGrant };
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
