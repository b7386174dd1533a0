/**
 * Standing grants. A grant is a change of policy that approvers make, and never a yes. The store keeps one as it keeps
 * a call: its terms in the slot `grant`, each use in a numbered slot, and its revocation as its `end`. So a use is
 * never counted twice, and none can follow the revocation.
 */
import { hash } from "node:crypto";
import { approversOf, type Call, isSamePolicy, type Policy, type Withdrawer } from "../../kernel/index.ts";
import { labelled } from "../../kernel/secret.ts";
import type { EpochSeconds, Principal } from "../../protocol/values.ts";
import type { StoredCall } from "../../stores/store.ts";
import type { ParsedCall } from "../gate/evaluate.ts";
import type { Host } from "../gate/host.ts";
import { allPages, eachUsable } from "../gate/pages.ts";
import { type Refused, refusedAs } from "../gate/refused.ts";
import { claimSealed } from "../lifecycle/claim.ts";
import type { Person } from "../lifecycle/indexes.ts";
import type { UsedGrant } from "../lifecycle/notes.ts";
import { type Chain, yesesOf } from "../lifecycle/records.ts";
import { Seal } from "../lifecycle/seal.ts";

/** A standing grant that is in force. Its strings are unescaped, and the label can hold the agent's words. */
export interface Grant {
  readonly id: string;
  readonly tool: string;
  /** Which of the tool's calls it allows, as the prompt showed it. */
  readonly label: string;
  /** Whose calls it allows, in which conversation. */
  readonly principal: Readonly<Principal>;
  /** Who made it. */
  readonly by: readonly string[];
  readonly expiresAt: EpochSeconds;
  readonly usesLeft: number;
}

/** A grant is over after a revocation, whether or not it was before. */
export type RevokeResult = { readonly ok: true; readonly status: "revoked" } | Refused;

/** The `grant` slot. */
interface GrantRecord extends Omit<Grant, "id" | "usesLeft"> {
  readonly definition: string;
  readonly policy: Policy;
  readonly uses: number;
}

/** A grant as it was read. */
export interface StoredGrant {
  readonly stored: StoredCall;
  readonly seal: Seal;
  readonly terms: GrantRecord;
}

const indexes = {
  open: (host: Host): string => JSON.stringify(["grants", host.name]),
  ended: (host: Host): string => JSON.stringify(["endedGrants", host.name]),
  ofPerson: (host: Host, { tenant, subject }: Person): string =>
    JSON.stringify(["grantsOf", host.name, tenant, subject]),
  forCalls: (host: Host, { principal, tool }: Pick<Call, "principal" | "tool">): string =>
    JSON.stringify(["grantsFor", host.name, callerOf(principal), tool]),
};

/** Makes the grant that a call offered, if everyone whose yes counted asked for it, and gives its id. It can be repeated. */
export async function makeGrant(host: Host, chain: Chain): Promise<string | undefined> {
  const { notes, call, decision } = chain.proposal;
  const yeses = yesesOf(chain);
  if (!notes?.offer || !chain.answer || !yeses.every(({ wantsGrant }) => wantsGrant)) return undefined;
  const { tool, principal } = call;
  const { label, ttl, uses } = notes.offer;
  const expiresAt = chain.answer.at + ttl;
  const by = yeses.map((yes) => yes.by);
  const terms: GrantRecord = {
    tool,
    label,
    principal,
    by,
    expiresAt,
    uses,
    definition: notes.definition,
    policy: decision.policy,
  };

  const seal = sealOfGrant(host, chain);
  const people = partiesTo(terms).map((subject) => indexes.ofPerson(host, { tenant: principal.tenant, subject }));
  const claimed = await claimSealed(host.ledger.store, {
    id: seal.id,
    slots: { grant: seal.close("grant", JSON.stringify(terms)) },
    listing: { indexes: [indexes.open(host), indexes.forCalls(host, call), ...people], at: expiresAt },
  });
  const id = host.ids.of(seal.id, seal.secret);
  if (claimed.won) host.announce(chain, { type: "granted", grant: id, expiresAt });
  return claimed.won || claimed.call.slots.end === undefined ? id : undefined;
}

/** A grant that covers a new call: one of the same principal, definition and label, by the approvers that policy names. */
export async function findGrant(
  host: Host,
  { call, registered }: ParsedCall,
  label: string,
  policy: Policy,
): Promise<StoredGrant | undefined> {
  return (await matching(host, call, label)).find(
    (grant) =>
      grant.terms.definition === registered.definition &&
      isSamePolicy(grant.terms.policy, policy) &&
      (usesLeft(grant) > 0 || isUsedBy(grant, call)),
  );
}

/** Takes one of a grant's uses for a call, unless it has one. There is none if the grant is used up or revoked. */
export async function useGrant(host: Host, found: StoredGrant, call: Call): Promise<UsedGrant | undefined> {
  const { seal, terms } = found;
  for (let grant = found; !isUsedBy(grant, call); ) {
    if (grant.stored.slots.end !== undefined || usesLeft(grant) === 0) return undefined;
    const slot = `use${usesOf(grant) + 1}`;
    const claimed = await claimSealed(host.ledger.store, {
      id: seal.id,
      slots: { [slot]: markOf(grant, call) },
    });
    if (claimed.won) break;
    if (claimed.call.slots[slot] === undefined) return undefined;
    grant = { ...grant, stored: claimed.call };
  }
  return { id: seal.id, label: terms.label, by: terms.by, policy: terms.policy };
}

/** Whether a grant is neither revoked nor expired. A call that has its use needs no more than that. */
export async function isInForce(host: Host, id: string): Promise<boolean> {
  const grant = readGrant(host, await host.ledger.store.read(id));
  return grant !== undefined && isLive(host, grant);
}

/** A no revokes the grants that would allow such a call, and the one that a yes to the same call may be making. */
export async function revokeAfterNo(host: Host, chain: Chain, by: Person): Promise<void> {
  const { notes, call } = chain.proposal;
  if (!notes?.offer) return;
  await revokeOwnGrant(host, chain, by);
  for (const { seal } of await matching(host, call, notes.offer.label)) await end(host, seal, by);
}

/** Revokes the grant that a yes to this call has made, or may be making. */
export async function revokeOwnGrant(host: Host, chain: Chain, by: Person): Promise<void> {
  if (chain.proposal.notes?.offer) await end(host, sealOfGrant(host, chain), by);
}

export async function grantsOf(host: Host, person: Person): Promise<Grant[]> {
  const theirs = (await liveUnder(host, indexes.ofPerson(host, person))).filter((grant) => isParty(person, grant));
  return theirs.flatMap((grant) => {
    const { tool, label, principal, by, expiresAt } = grant.terms;
    const id = host.ids.of(grant.seal.id, grant.seal.secret);
    return usesLeft(grant) > 0 ? { id, tool, label, principal, by, expiresAt, usesLeft: usesLeft(grant) } : [];
  });
}

export async function revoke(host: Host, id: string, by: Withdrawer): Promise<RevokeResult> {
  const stored = await host.find(id);
  const grant = stored && readGrant(host, stored);
  if (!grant || (by !== "host" && !isParty(by, grant))) return refusedAs("unknown_grant");
  await end(host, grant.seal, by);
  return { ok: true, status: "revoked" };
}

/** Ends the grants that have expired, and drops the terms of those that ended before a time. */
export async function pruneGrants(host: Host, before: EpochSeconds): Promise<void> {
  for await (const page of allPages(host, indexes.open(host), { before: host.now() + 1 })) {
    await eachUsable(host, page, async (stored) => {
      const grant = readGrant(host, stored);
      if (grant && !isLive(host, grant)) await end(host, grant.seal, "host");
    });
  }
  await host.ledger.store.prune(indexes.ended(host), before);
}

async function end(host: Host, seal: Seal, by: Withdrawer): Promise<void> {
  const at = host.now();
  const content = JSON.stringify({ kind: "withdrawn", at, by: by === "host" ? null : by.subject });
  const listing = { indexes: [indexes.ended(host)], at };
  await claimSealed(host.ledger.store, { id: seal.id, slots: { end: seal.close("end", content) }, listing });
}

/** An index is not sealed, so it only says where to look. */
async function matching(host: Host, call: Call, label: string): Promise<StoredGrant[]> {
  return (await liveUnder(host, indexes.forCalls(host, call))).filter(
    ({ terms }) =>
      terms.tool === call.tool && terms.label === label && callerOf(terms.principal) === callerOf(call.principal),
  );
}

async function liveUnder(host: Host, index: string): Promise<StoredGrant[]> {
  const live: StoredGrant[] = [];
  for await (const page of allPages(host, index, { from: host.now() + 1 })) {
    for (const grant of await eachUsable(host, page, (stored) => readGrant(host, stored))) {
      if (grant && isLive(host, grant)) live.push(grant);
    }
  }
  return live;
}

function readGrant({ ledger }: Host, stored: StoredCall): StoredGrant | undefined {
  const text = stored.slots.grant;
  if (text === undefined) return undefined;
  const seal = ledger.sealOf(stored, "grant");
  return { stored, seal, terms: JSON.parse(seal.open("grant", text)) };
}

/** A call can lead to one grant, whose id follows from the call's. */
function sealOfGrant(host: Host, { seal }: Chain): Seal {
  return new Seal(host.name, seal.secret, hash("sha256", labelled("Grant", seal.id)));
}

function isLive(host: Host, { stored, terms }: StoredGrant): boolean {
  return stored.slots.end === undefined && host.now() < terms.expiresAt;
}

/** Uses are numbered from 1 with no gap, so their count is found by bisection. */
function usesOf({ stored, terms }: StoredGrant): number {
  let [least, most] = [0, terms.uses];
  while (least < most) {
    const middle = Math.ceil((least + most) / 2);
    if (stored.slots[`use${middle}`] === undefined) most = middle - 1;
    else least = middle;
  }
  return least;
}

function usesLeft(grant: StoredGrant): number {
  return grant.terms.uses - usesOf(grant);
}

/** What a use's slot holds. Only the Host can make it, and a call finds its own without opening the others. */
function markOf({ seal }: StoredGrant, { consumptionId }: Call): string {
  return seal.secret.mac(labelled("GrantUse", JSON.stringify([seal.id, consumptionId])));
}

function isUsedBy(grant: StoredGrant, call: Call): boolean {
  return Object.values(grant.stored.slots).includes(markOf(grant, call));
}

function partiesTo({ principal, policy }: GrantRecord): string[] {
  return [...new Set([principal.subject, ...approversOf(policy)])];
}

function isParty({ tenant, subject }: Person, { terms }: StoredGrant): boolean {
  return tenant === terms.principal.tenant && partiesTo(terms).includes(subject);
}

function callerOf({ tenant, subject, session, delegation }: Principal): string {
  return JSON.stringify([tenant, subject, session, delegation]);
}
