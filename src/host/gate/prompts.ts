/** The questions that wait for an answer. */
import type { EpochSeconds } from "../../protocol/values.ts";
import type { StoredCall } from "../../stores/store.ts";
import { askedOf, type Person } from "../lifecycle/indexes.ts";
import type { Chain } from "../lifecycle/ledger.ts";
import { fieldsOf } from "../presentation/fields.ts";
import type { Prompt } from "../presentation/prompt.ts";
import { toolOf } from "../tools/registry.ts";
import type { Host } from "./host.ts";
import { type AgentCall, identify } from "./identify.ts";
import { verified } from "./upkeep.ts";

export async function pending(host: Host, person: Person): Promise<Prompt[]> {
  const listed = await host.ledger.store.list(askedOf(host.name, person));
  const now = host.now();
  const open = listed.flatMap((stored) => (awaitsAnswer(stored) && promptOf(host, verified(host, stored), now)) || []);
  // An index is not signed, so it only says where to look.
  const theirs = open.filter(
    ({ principal, approver }) => principal.tenant === person.tenant && approver === person.subject,
  );
  // The store breaks ties by Consumption ID, and even their order must not be shown.
  return theirs.sort((left, right) => left.expiresAt - right.expiresAt || (left.id < right.id ? -1 : 1));
}

export async function promptFor(host: Host, given: AgentCall): Promise<Prompt | undefined> {
  const identity = identify(host, given);
  if (!identity.ok) return undefined;
  const stored = await host.ledger.store.read(identity.value.call.consumptionId);
  return awaitsAnswer(stored) ? promptOf(host, host.ledger.chainOf(stored), host.now()) : undefined;
}

/** Whether nothing has taken the place of a call's answer, or ended it. */
export function awaitsAnswer({ answer, end }: StoredCall): boolean {
  return answer === undefined && end === undefined;
}

function promptOf(host: Host, chain: Chain | undefined, now: EpochSeconds): Prompt | undefined {
  if (!chain?.challenge || now >= chain.challenge.value.expiresAt) return undefined;
  const { facts } = chain.challenge.value;
  const { decision } = facts.prospective.requirement;
  const registered = toolOf(host.tools, decision);
  if (!registered) return undefined;
  return {
    id: host.summary(chain).id,
    digest: facts.binding,
    title: registered.listing.description,
    tool: decision.tool,
    principal: decision.principal,
    approver: decision.policy.approver,
    scope: decision.scope,
    fields: fieldsOf(registered.described, decision.arguments.value),
    warnings: decision.warnings,
    expiresAt: facts.expiresAt,
  };
}
