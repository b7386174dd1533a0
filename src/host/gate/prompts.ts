/** The questions that wait for an answer. They are shown from their records alone, so no tool's code is needed. */

import { approversOf } from "../../kernel/index.ts";
import type { Cursor, StoredCall } from "../../stores/store.ts";
import { lastEdit } from "../edits/link.ts";
import { askedOf, type Person } from "../lifecycle/indexes.ts";
import { longestYes } from "../lifecycle/notes.ts";
import { type Chain, yesesOf } from "../lifecycle/records.ts";
import type { Prompt } from "../presentation/prompt.ts";
import type { Host } from "./host.ts";
import { type AgentCall, identify } from "./identify.ts";
import { allPages, defaultPageSize, eachUsable, type Paging, readCursor, readPage, writeCursor } from "./pages.ts";
import { wordingFor } from "./shown.ts";
import { challengeFor } from "./signatures.ts";

/** Prompts, the earliest deadline first. If they are one page and there may be more, `next` gives those. */
export type Prompts = Prompt[] & { readonly next?: string };

/** How many bytes of stored questions are given at once, if no page is asked for. */
const mostAtOnce = 32 * 2 ** 20;

export async function pending(host: Host, person: Person, { limit, after }: Paging): Promise<Prompts> {
  const index = askedOf(host.name, person);
  const from = host.now() + 1;
  if (limit === undefined && after === undefined) {
    const calls: StoredCall[] = [];
    let bytes = 0;
    for await (const page of allPages(host, index, { from })) {
      for (const { slots } of page) bytes += slots.proposal?.length ?? 0;
      if (bytes > mostAtOnce) {
        throw new RangeError("this person's open questions hold more than 32 MiB: ask for pages, with { limit }");
      }
      calls.push(...page);
    }
    return promptsFor(host, person, calls);
  }

  const cursor = after === undefined ? undefined : readCursor<Cursor>(host, index, after);
  const page = await readPage(host, index, { from, after: cursor, limit: limit ?? defaultPageSize });
  const prompts = await promptsFor(host, person, page.calls);
  return page.next ? Object.assign(prompts, { next: writeCursor(host, index, page.next) }) : prompts;
}

async function promptsFor(host: Host, { tenant, subject }: Person, calls: readonly StoredCall[]): Promise<Prompt[]> {
  const chains = await eachUsable(host, calls, (stored) => awaitedChain(host, stored));
  const prompts: Prompt[] = [];
  for (const chain of chains) {
    // An index is not sealed, so it only says where to look.
    const isTheirs = chain?.proposal.call.principal.tenant === tenant && yetToAnswer(chain).includes(subject);
    const prompt = isTheirs && openPrompt(host, chain, subject);
    if (prompt) prompts.push(prompt);
  }
  return prompts;
}

/** The open question of an agent's call, or of the edit that has taken its place. */
export async function promptFor(host: Host, given: AgentCall): Promise<Prompt | undefined> {
  const identified = identify(host, given);
  if (!identified.ok) return undefined;
  const chain = awaitedChain(host, await lastEdit(host, identified.value.call.consumptionId));
  return chain && openPrompt(host, chain, identified.value.call.principal.subject);
}

/** Whether nothing has taken the place of a call's answer, or ended it. */
export function awaitsAnswer({ slots }: StoredCall): boolean {
  return slots.answer === undefined && slots.end === undefined;
}

/** The chain of a call that awaits its answer. */
export function awaitedChain(host: Host, stored: StoredCall): Chain | undefined {
  const chain = stored.slots.end === undefined ? host.ledger.chainOf(stored) : undefined;
  return chain?.answer ? undefined : chain;
}

/** The prompt of a call that awaits its answer, unless the deadline has passed. */
export function openPrompt(host: Host, chain: Chain, viewer: string): Prompt | undefined {
  return chain.challenge && host.now() < chain.challenge.expiresAt ? promptOf(host, chain, viewer) : undefined;
}

/**
 * The prompt of a call that was asked about.
 *
 * @param viewer Whom it is for, if they are yet to answer. Otherwise it is for the first approver who is.
 */
export function promptOf(host: Host, chain: Chain, viewer: string): Prompt | undefined {
  const { challenge, proposal } = chain;
  const notes = host.notesOf(proposal);
  if (!challenge || !notes) return undefined;
  const { tool, principal, scope, policy } = proposal.decision;
  const awaited = yetToAnswer(chain);
  const approver = awaited.includes(viewer) ? viewer : (awaited[0] ?? viewer);
  return {
    id: host.summary(chain).id,
    digest: challenge.facts.binding,
    tool,
    principal,
    approver,
    ...(policy.approvers && {
      approvers: [...policy.approvers],
      quorum: policy.quorum,
      agreed: yesesOf(chain).map(({ by }) => by),
    }),
    scope,
    ...wordingFor(proposal.decision, notes),
    expiresAt: challenge.expiresAt,
    yesTtl: longestYes(notes.lifetimes),
    ...(notes.edit && { editedBy: notes.edit.by }),
    ...(notes.offer && { grant: { ...notes.offer } }),
    ...(notes.signed && { challenge: challengeFor(host, chain, approver) }),
  };
}

function yetToAnswer(chain: Chain): readonly string[] {
  const agreed = new Set(yesesOf(chain).map(({ by }) => by));
  return approversOf(chain.proposal.decision.policy).filter((approver) => !agreed.has(approver));
}
