/** What a person can do to a call: answer it, or take it back. */
import { z } from "zod";
import * as kernel from "../../kernel/index.ts";
import { principal } from "../../protocol/values.ts";
import type { Assertion } from "../../receipts/format.ts";
import { makeGrant, revokeAfterNo, revokeOwnGrant } from "../grants/grants.ts";
import { endingOf, type Person } from "../lifecycle/indexes.ts";
import type { Withdrawal } from "../lifecycle/lifecycle.ts";
import { longestYes } from "../lifecycle/notes.ts";
import { type Chain, type End, shownInFull, yesesOf } from "../lifecycle/records.ts";
import type { Response } from "./events.ts";
import { announceEnd, hasGrown, upToDate } from "./expiry.ts";
import type { Found, Host } from "./host.ts";
import { awaitsAnswer } from "./prompts.ts";
import { longestReason, type Refused, refusedAs } from "./refused.ts";
import { checkSignature } from "./signatures.ts";

/** A person's answer to a prompt. Any other member is an error. */
export interface Answer {
  /** The prompt's id. */
  readonly id: string;
  /** The digest of the prompt that was shown, with every field. */
  readonly digest: string;
  /** Who answers, from the application's own login and never from the request. */
  readonly by: Person;
  /** Only exactly `affirmative` approves. Anything but these three is refused, and the question stays open. */
  readonly response: Response;
  /** With a no or a dismissal: why. The agent is given these words. */
  readonly reason?: string | undefined;
  /** With a yes: also make the standing grant that the prompt offers. */
  readonly grant?: boolean | undefined;
  /** With a yes to a prompt that has a `challenge`: the passkey's assertion of that challenge. */
  readonly signature?: Assertion | undefined;
}

/** What is on record after an answer or a withdrawal, or why it was refused. */
export type AnswerResult =
  | {
      readonly ok: true;
      /** `endorsed` is a yes that needs more before the call can run. */
      readonly status: "affirmed" | "endorsed" | "declined" | "dismissed" | "withdrawn";
      /** The id of the standing grant, if this answer has made one. */
      readonly grant?: string;
    }
  | Refused;

export const person = principal.pick({ tenant: true, subject: true });

/** The members by which a person names a prompt. What comes from their request is judged later, and never throws. */
export const promptReference = z.strictObject({ id: z.custom<string>(), digest: z.custom<string>(), by: person });

// A form sends an empty field as an empty string.
const reason = z
  .string()
  .transform((text) => (text.trim() ? text.toWellFormed() : undefined))
  .optional();

export const withdrawal = z.strictObject({ id: z.custom<string>(), by: person, reason });

export const answer = promptReference
  .extend({
    response: z.custom<Response>(),
    reason,
    grant: z.boolean().optional(),
    signature: z.custom<Assertion>().optional(),
  })
  .refine(({ response, reason }) => response !== "affirmative" || reason === undefined, "expected no reason with a yes")
  .refine(
    ({ response, grant, signature }) => !isNo(response) || !(grant || signature),
    "expected no grant and no signature with a no",
  );

export async function respond(host: Host, given: Answer): Promise<AnswerResult> {
  // A yes counts only if its claim wins, so it needs no read if this worker has just shown the question.
  const recalled = given.response === "affirmative" ? host.recall(given.id) : undefined;
  const first = recalled && awaitsAnswer(recalled.stored) ? await answerOpenQuestion(host, recalled, given) : undefined;
  if (first?.ok) return first;

  return onRecord(host, given.id, given.by, async (found) => {
    // Even where it is too late for this call, a no is in time for those that a grant would allow.
    if (revokesGrants(host, found, given)) await revokeAfterNo(host, found.chain, given.by);
    if (!awaitsAnswer(found.stored)) return answerClosedQuestion(host, found, given);
    const result = await answerOpenQuestion(host, found, given);
    const isRepeat = !result.ok && result.refusal === "already_agreed";
    return isRepeat ? (checkRepeatedYes(found.chain, given) ?? endorsed) : result;
  });
}

export function withdraw(host: Host, id: string, by: kernel.Withdrawer, reason?: string): Promise<AnswerResult> {
  return onRecord(host, id, by, async (found) => {
    // Only a party learns what became of the call.
    const isTheirs = kernel.withdraw(found.chain.proposal.decision, by);
    if (!isTheirs.ok) return refusedAs(isTheirs.refusal);
    if (isTooLong(reason)) return reasonTooLong;
    const end = host.ledger.endOf(found.stored);
    if (!end) return takeBack(host, found, by, { reason });
    return end.kind === "withdrawn" && !end.cause ? repeated(end.kind, end, reason) : tooLate(end);
  });
}

/** Judges a request against the stored call, and again for as long as other workers' claims come first. */
export async function onRecord<Accepted extends { readonly ok?: true }>(
  host: Host,
  id: string,
  by: kernel.Withdrawer,
  judge: (found: Found) => Promise<Accepted | Refused>,
): Promise<Accepted | Refused> {
  for (let stored = await host.find(id); ; ) {
    const chain = stored && host.ledger.chainOf(stored);
    const result =
      stored && chain ? await judge({ stored, chain }) : refusedAs(stored?.pruned ? "too_late" : "unknown_call");
    if (result.ok !== false) return result;

    const { refusal } = result;
    const mayHaveLost = stored && stored.slots.end === undefined && racesLost.has(refusal);
    const latest = mayHaveLost ? await host.find(id) : undefined;
    if (stored && latest && hasGrown(stored, latest)) {
      stored = latest;
      continue;
    }
    if (by !== "host") host.report({ type: "refused", refusal, by }, chain);
    return result;
  }
}

const racesLost = new Set<string>(["seat_taken", "already_answered", "too_late", "challenge_expired"]);

/** Whether this is an approver's no to a prompt that offered a grant, other than a repeat of the one on record. */
function revokesGrants(host: Host, { stored, chain }: Found, given: Answer): boolean {
  if (given.response !== "negative" || !chain.proposal.notes?.offer) return false;
  if (checkPrompt(chain, given) || isTooLong(given.reason)) return false;
  const end = host.ledger.endOf(stored);
  return end?.kind !== "declined" || end.by !== given.by.subject;
}

/** Steps 5 and 6. */
async function answerOpenQuestion(host: Host, { stored, chain }: Found, given: Answer): Promise<AnswerResult> {
  const { digest, by, response, reason, grant: wantsGrant } = given;
  const { challenge, proposal } = chain;
  if (!challenge) return refusedAs("wrong_state");
  const notes = host.notesOf(proposal);
  // The directory of keys can be slow, so it is asked before the clock is read, and only about an approver.
  const signature =
    given.signature === undefined
      ? undefined
      : (checkPrompt(chain, given) ?? (await checkSignature(host, chain, by, given.signature)));
  if (signature && "refusal" in signature) return signature;
  // However far behind this worker's clock is, a no ends the call.
  // A yes is not dated before the one that it follows, unless this clock is far behind that one's.
  const now = isNo(response)
    ? Math.max(host.now(), challenge.issuedAt)
    : Math.max(host.nowAfter(challenge.issuedAt), host.nowAfter(yesesOf(chain).at(-1)?.at ?? challenge.issuedAt));

  const lifecycle = await host.adopt(stored, chain);
  const presentation = lifecycle.present(shownInFull(challenge, digest, by), now);
  if (!presentation.ok) {
    // A worker whose clock is behind could still accept a yes, so a no that comes too late closes the question.
    if (presentation.refusal === "challenge_expired" && isNo(response)) await upToDate(host, stored);
    return refusedAs(presentation.refusal);
  }
  if (wantsGrant && !notes?.offer) return refusedAs("no_grant_offered");
  if (isTooLong(reason)) return reasonTooLong;

  const { session, delegation } = proposal.call.principal;
  const evidence = { challenge, presentation: presentation.value, authority: host.ledger.authority };
  const expiresAt = Math.min(now + longestYes(notes?.lifetimes ?? { ttl: host.ttl }), challenge.prospective.windowEnd);
  const said = await lifecycle.respond(
    { session, delegation, response, expiresAt, reason, wantsGrant, signature, ...by, ...evidence },
    now,
  );
  if (!said.ok) return refusedAs(said.refusal);

  host.announce(lifecycle.chain, { type: "answered", by, response });
  if (said.value.kind === "AuthorityEvidence") return affirmed(host, lifecycle.chain);
  if (said.value.kind === "Endorsement") return endorsed;
  announceEnd(host, lifecycle, said.value);
  return { ok: true, status: response === "negative" ? "declined" : "dismissed" };
}

/** A repeat, a change of mind, or an answer that comes too late. It ends a call only by the step `withdraw`. */
async function answerClosedQuestion(host: Host, found: Found, given: Answer): Promise<AnswerResult> {
  const { by, response, reason } = given;
  const { chain } = found;
  const misdirected = checkPrompt(chain, given);
  if (misdirected) return misdirected;
  if (response !== "affirmative" && !isNo(response)) return refusedAs("not_affirmative");
  if (chain.answer?.yes === null) return refusedAs("challenge_expired");

  if (response === "affirmative") {
    const end = host.ledger.endOf(await upToDate(host, found.stored));
    if (end && end.kind !== "consumed") return tooLate(end);
    return checkRepeatedYes(chain, given) ?? affirmed(host, chain);
  }

  if (isTooLong(reason)) return reasonTooLong;
  const end = host.ledger.endOf(found.stored);
  const wasNo = end?.kind === "declined" || end?.kind === "dismissed" || (end?.kind === "withdrawn" && !end.cause);
  if (end && wasNo) return repeated(end.kind, end, reason);
  if (end) return tooLate(end);
  const withdrawn = await takeBack(host, found, by, { reason });
  if (withdrawn.ok) host.announce(chain, { type: "answered", by, response });
  return withdrawn;
}

/** Refuses a yes that is not the very one on record for this person. */
function checkRepeatedYes(chain: Chain, { by, grant }: Answer): Refused | undefined {
  const yes = yesesOf(chain).find((each) => each.by === by.subject);
  if (!yes) return refusedAs("already_answered", "Enough approvers have already said yes.");
  return grant && !yes.wantsGrant ? refusedAs("already_answered", "This yes is on record without a grant.") : undefined;
}

/** Refuses anyone but an approver, and any prompt but this call's. Neither depends on the time. */
export function checkPrompt({ challenge }: Chain, { digest, by }: Pick<Answer, "digest" | "by">): Refused | undefined {
  if (!challenge) return refusedAs("wrong_state");
  const shown = kernel.present(challenge, shownInFull(challenge, digest, by), challenge.issuedAt);
  return shown.ok ? undefined : refusedAs(shown.refusal);
}

/** Ends a call by the step `withdraw`. */
export async function takeBack(
  host: Host,
  { stored, chain }: Found,
  by: kernel.Withdrawer,
  why?: Withdrawal,
): Promise<AnswerResult> {
  // Otherwise the agent could send the call again, and it would run under the grant that came with its yes.
  if (by !== "host" && !why?.cause) await revokeOwnGrant(host, chain, by);
  const lifecycle = await host.adopt(stored, chain);
  const end = await lifecycle.withdraw(by, host.now(), why);
  // The one state with no end that takes no withdrawal is `lapsed`.
  if (!end.ok) return refusedAs(end.refusal === "wrong_state" ? "too_late" : end.refusal);
  announceEnd(host, lifecycle, end.value);
  return { ok: true, status: "withdrawn" };
}

/** A repeat of a yes comes here too, and so makes a grant that a worker's death left unmade. */
async function affirmed(host: Host, chain: Chain): Promise<AnswerResult> {
  const grant = await makeGrant(host, chain);
  return grant === undefined ? { ok: true, status: "affirmed" } : { ok: true, status: "affirmed", grant };
}

/** A no to a call that has been stopped already is told what is on record, unless that would drop its reason. */
function repeated(status: "declined" | "dismissed" | "withdrawn", end: End, reason: string | undefined): AnswerResult {
  if (reason === undefined || reason === end.reason) return { ok: true, status };
  return refusedAs("too_late", "The call had already been stopped, so this reason was not recorded.");
}

/** Says whether the call ran, since that is what the person needs to know. */
export function tooLate(end: End): Refused {
  if (end.kind === "consumed") return refusedAs("too_late", "The call had already been started.");
  return refusedAs("too_late", `The call had already ended without running: its status is ${endingOf(end)}.`);
}

function isNo(response: unknown): response is "negative" | "dismissed" {
  return response === "negative" || response === "dismissed";
}

function isTooLong(reason: string | undefined): boolean {
  return reason !== undefined && reason.length > longestReason;
}

const endorsed: AnswerResult = Object.freeze({ ok: true, status: "endorsed" });

const reasonTooLong = refusedAs("too_large", "The reason is longer than 10,000 characters.");
