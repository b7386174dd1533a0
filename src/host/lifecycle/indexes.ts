/** The store's indexes that a Host keeps. Each names the Host, so that several can share a store. */

import { approversOf, type PolicyDecision } from "../../kernel/index.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import type { Listing } from "../../stores/store.ts";
import { defaultTtl, longestLife } from "./notes.ts";
import type { Chain, End, Settlement } from "./records.ts";

/** A person: a subject within a tenant. */
export interface Person {
  readonly tenant: string;
  readonly subject: string;
}

/** The statuses that a call leaves by itself, once its time is up. */
export const timedStatuses = ["confirmation_required", "ready", "running"] as const;

/** The ways in which a call can end without running. */
export const endings = ["denied", "declined", "dismissed", "withdrawn", "edited", "expired", "stale"] as const;

/** The statuses of calls that may be pruned. A call whose outcome is `unknown` waits for someone to resolve it. */
export const finishedStatuses = ["succeeded", "failed", ...endings] as const;

/** Every status under which calls are listed. */
export const listedStatuses = [...timedStatuses, "unknown", ...finishedStatuses] as const;

/** Where a stored call stands. */
export type CallStatus = (typeof listedStatuses)[number];

/** How a call ended without running. */
export type Ending = (typeof endings)[number];

/** Every claim names two of these indexes, and a store finds a string much sooner if it has met that very one before. */
const statusIndexes = new Map<string | undefined, { host: string; names: { [Status in CallStatus]?: string } }>();
const mostTenants = 1000;

/** The calls of one status, by the time that {@link standingOf} gives. */
export function callsWith(host: string, status: CallStatus, tenant?: string): string {
  let known = statusIndexes.get(tenant);
  if (known?.host !== host) {
    if (statusIndexes.size === mostTenants) statusIndexes.clear();
    known = { host, names: {} };
    statusIndexes.set(tenant, known);
  }
  known.names[status] ??= JSON.stringify(["calls", host, status, tenant]);
  return known.names[status];
}

/** The open Challenges that a person's agents have caused, by the time at which they can no longer run. */
function askedBy(host: string, { tenant, subject }: Person): string {
  return JSON.stringify(["askedBy", host, tenant, subject]);
}

/** The open Challenges that a person is to answer, by deadline. */
export function askedOf(host: string, { tenant, subject }: Person): string {
  return JSON.stringify(["askedOf", host, tenant, subject]);
}

/** The calls that a person was asked about and that no longer await an answer, by the time that is their standing's. */
export function formerlyAskedOf(host: string, { tenant, subject }: Person): string {
  return JSON.stringify(["formerlyAskedOf", host, tenant, subject]);
}

/** A call's status by its records alone. `at` is when its time is up, or else when it finished. */
export interface Standing {
  readonly status: CallStatus;
  readonly at: EpochSeconds;
}

/** Where a call stands that has no end. */
export function standingOf({ proposal, challenge, answer }: Chain): Standing {
  if (answer?.yes) return { status: "ready", at: answer.yes.expiresAt };
  const status = proposal.decision.verdict === "allow" ? "ready" : "confirmation_required";
  const lifetimes = proposal.notes?.lifetimes ?? { ttl: defaultTtl };
  return { status, at: challenge?.expiresAt ?? proposal.at + longestLife(lifetimes) };
}

/** Where a call stands that has an end, and perhaps an outcome. */
export function standingAfter(end: End, settlement?: Settlement): Standing {
  if (settlement) return { status: settlement.outcome, at: settlement.at };
  // `at` is rounded down, so the tool's time may last into the second in which it seems to end.
  if (end.kind === "consumed") return { status: "running", at: end.at + Math.ceil(end.timeout ?? 0) + 1 };
  return { status: endingOf(end), at: end.at };
}

/** How an end is reported. A withdrawal that has a cause goes by that cause. */
export function endingOf(end: Exclude<End, { kind: "consumed" }>): Ending {
  return (end.kind === "withdrawn" && end.cause) || end.kind;
}

/** The indexes by person that list a call at one time or another, if it is asked about. */
export interface PersonalIndexes {
  readonly askedBy: string;
  readonly askedOf: readonly string[];
  readonly formerlyAskedOf: readonly string[];
}

export function personalIndexesOf(host: string, { principal, policy }: PolicyDecision): PersonalIndexes {
  const approvers = approversOf(policy).map((subject) => ({ tenant: principal.tenant, subject }));
  return {
    askedBy: askedBy(host, principal),
    askedOf: approvers.map((person) => askedOf(host, person)),
    formerlyAskedOf: approvers.map((person) => formerlyAskedOf(host, person)),
  };
}

/** Every index that lists a call. */
export function listingOf(host: string, chain: Chain, { status, at }: Standing = standingOf(chain)): Listing {
  const { personal, proposal, answer } = chain;
  const indexes = [callsWith(host, status), callsWith(host, status, proposal.call.principal.tenant)];
  if (!personal) return { indexes, at };
  const isOpen = status === "confirmation_required" || status === "ready";
  if (isOpen) indexes.push(personal.askedBy);
  indexes.push(...(isOpen && !answer ? personal.askedOf : personal.formerlyAskedOf));
  return { indexes, at };
}
