/** Asking a person, and what the agent is told meanwhile. */
import { hash, randomUUID } from "node:crypto";
import { z } from "zod";
import { approversOf } from "../../kernel/index.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import type { Lifecycle } from "../lifecycle/lifecycle.ts";
import { longestLife, type Notes } from "../lifecycle/notes.ts";
import { accepted, type Chain, type QuestionTerms } from "../lifecycle/records.ts";
import { paramsOf } from "../presentation/layout.ts";
import { lookUp, type ParsedCall } from "./evaluate.ts";
import { termsUntil } from "./execution.ts";
import type { Host } from "./host.ts";
import type { CallRequest } from "./request.ts";
import { type CheckResult, told } from "./results.ts";

/** The terms of a question that is asked now. */
export function newQuestion({ lifetimes, details, offer, edit }: Notes, now: EpochSeconds): QuestionTerms {
  const windowEnd = now + longestLife(lifetimes);
  const terms = { windowStart: now, windowEnd, ...termsUntil(windowEnd) };
  // A prompt's digest covers the frozen terms, and through this id it covers what the gate shows beside the facts.
  const alsoShown = (details || offer || edit) && JSON.stringify([terms.authorizationId, details, offer, edit?.by]);
  if (alsoShown) terms.authorizationId = hash("sha256", alsoShown);
  return { terms, challengeId: randomUUID(), issuedAt: now, expiresAt: now + lifetimes.ttl };
}

/** Steps 2 to 4, for a proposal that was stored without its Challenge. It says whether this worker was the first. */
export async function askLate(host: Host, lifecycle: Lifecycle, notes: Notes): Promise<boolean> {
  const { terms, challengeId, issuedAt, expiresAt } = newQuestion(notes, host.now());
  const requirement = accepted(lifecycle.require({ decision: lifecycle.chain.proposal.decision }));
  const prospective = accepted(lifecycle.freeze({ ...terms, requirement }));
  const { ok } = await lifecycle.challenge({ prospective, challengeId, expiresAt }, issuedAt);
  if (ok) announceQuestion(host, lifecycle.chain);
  return ok;
}

/** One event for each approver. */
export function announceQuestion(host: Host, chain: Chain): void {
  if (!chain.challenge) return;
  const { expiresAt } = chain.challenge;
  for (const approver of approversOf(chain.proposal.decision.policy)) {
    host.announce(chain, { type: "asked", approver, expiresAt });
  }
}

/** The call as the model may see it while it waits. */
export async function waiting(request: CallRequest, subject: ParsedCall, chain: Chain): Promise<CheckResult> {
  const { call, registered, parsed } = subject;
  const { tool } = registered;
  const preview =
    tool.preview &&
    (await lookUp(request, subject, {
      source: "the preview",
      ask: () => tool.preview?.(registered.toShow(parsed)),
      read: (said) => z.string().parse(said),
    }));
  if (request.background) {
    // This comes last, so that a call whose caller gave up is never left to a worker.
    request.signal?.throwIfAborted();
    await request.host.ledger.mark(chain, "background");
  }
  const { status, message } = told("confirmation_required");
  return {
    status,
    command: call.tool,
    params: paramsOf(registered.layoutOf(parsed), parsed.value),
    preview: preview && "value" in preview ? preview.value : tool.description,
    message,
  };
}
