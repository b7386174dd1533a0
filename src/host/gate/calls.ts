/** Where stored calls stand: one call, or a list of them by status. */
import { z } from "zod";
import type { EpochSeconds } from "../../protocol/values.ts";
import type { Cursor, StoredCall } from "../../stores/store.ts";
import { lastEdit } from "../edits/link.ts";
import {
  type CallStatus,
  callsWith,
  listedStatuses,
  type Standing,
  standingAfter,
  standingOf,
} from "../lifecycle/indexes.ts";
import type { Chain } from "../lifecycle/records.ts";
import type { CallSummary } from "./events.ts";
import { upToDate } from "./expiry.ts";
import type { Host } from "./host.ts";
import { type AgentCall, identify } from "./identify.ts";
import {
  defaultPageSize,
  eachUsable,
  type Paging,
  paging,
  readCursor,
  readPage,
  resealAll,
  writeCursor,
} from "./pages.ts";
import { sweep } from "./prune.ts";

/** Which calls to list. Without a status they come one status after another. */
export interface CallFilter extends Paging {
  readonly status?: CallStatus | undefined;
  readonly tenant?: string | undefined;
  /** Leaves out the calls whose `at` is earlier. */
  readonly from?: EpochSeconds | undefined;
}

/** A call in a list. */
export interface ListedCall extends CallSummary {
  readonly status: CallStatus;
  /** When its time is up, if it is waiting, ready or running. Otherwise, when it came to this status. */
  readonly at: EpochSeconds;
  /** Whether it was left to a background worker. */
  readonly background: boolean;
}

/** Calls of one status, the earliest `at` first. If there may be more, `next` gives them. */
export interface CallPage {
  readonly calls: ListedCall[];
  readonly next?: string;
}

/** A stored call's id and status. */
export interface FoundCall {
  readonly id: string;
  readonly status: CallStatus | "pruned";
}

export const callFilter = paging.extend({
  status: z.enum(listedStatuses).optional(),
  tenant: z.string().min(1).optional(),
  from: z.int().optional(),
});

/** The statuses from which time alone leads to each of these. */
const reachedFrom = {
  unknown: ["running"],
  expired: ["confirmation_required", "ready"],
  withdrawn: ["confirmation_required", "ready"],
} as const;

/** Where a list goes on. */
interface ListPosition {
  readonly status: CallStatus;
  readonly after?: Cursor | undefined;
}

export async function listCalls(host: Host, filter: CallFilter): Promise<CallPage> {
  const { tenant, limit = defaultPageSize } = filter;
  const list = JSON.stringify(["calls", filter.status, tenant]);
  const start = filter.after === undefined ? undefined : readCursor<ListPosition>(host, list, filter.after);
  if (!start) await resealAll(host);
  const statuses = filter.status
    ? [filter.status]
    : listedStatuses.slice(start ? listedStatuses.indexOf(start.status) : 0);

  const calls: ListedCall[] = [];
  for (const status of statuses) {
    if (calls.length === limit) return { calls, next: writeCursor(host, list, { status } satisfies ListPosition) };
    const after = status === start?.status ? start.after : undefined;
    if (!after && (status === "unknown" || status === "expired" || status === "withdrawn")) {
      await sweep(host, reachedFrom[status], tenant);
    }
    const isTimed = status === "confirmation_required" || status === "ready" || status === "running";
    const from = isTimed ? Math.max(host.now() + 1, filter.from ?? -Infinity) : filter.from;
    const page = await readPage(host, callsWith(host.name, status, tenant), {
      from,
      after,
      limit: limit - calls.length,
    });
    for (const call of await eachUsable(host, page.calls, (stored) => listed(host, stored))) {
      // An index is not sealed, so it only says where to look.
      if (call?.status === status && (tenant === undefined || tenant === call.principal.tenant)) calls.push(call);
    }
    if (page.next) return { calls, next: writeCursor(host, list, { status, after: page.next } satisfies ListPosition) };
  }
  return { calls };
}

/** The call that an agent's call leads to, through any edits. It never proposes one. */
export async function findCall(host: Host, given: AgentCall): Promise<FoundCall | undefined> {
  const identified = identify(host, given);
  if (!identified.ok) return undefined;
  const stored = await upToDate(host, await lastEdit(host, identified.value.call.consumptionId));
  const id = host.idOf(stored);
  const status = statusOf(host, stored);
  return id && status ? { id, status } : undefined;
}

/** A stored call's status by its records. A call that the store has never heard of has none. */
export function statusOf(host: Host, stored: StoredCall): FoundCall["status"] | undefined {
  const status = standing(host, stored)?.status;
  return stored.pruned && status === "running" ? "pruned" : status;
}

/** Whether a call was left to a background worker, itself or through the call of which it is an edit. */
export function isBackground(host: Host, stored: StoredCall, { proposal }: Chain): boolean {
  return host.ledger.contentOf(stored, "background") !== undefined || proposal.notes?.edit?.background === true;
}

export function listed(host: Host, stored: StoredCall): ListedCall | undefined {
  const chain = host.ledger.chainOf(stored);
  const stands = standing(host, stored);
  return chain && stands && { ...host.summary(chain), ...stands, background: isBackground(host, stored, chain) };
}

function standing({ ledger }: Host, stored: StoredCall): Standing | undefined {
  const end = ledger.endOf(stored);
  if (end) return standingAfter(end, ledger.settlementsOf(stored).at(-1));
  const chain = ledger.chainOf(stored);
  return chain && standingOf(chain);
}
