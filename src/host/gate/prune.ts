/** Ends the calls that nobody came back for, and prunes those that are long over. */
import { prunePlaces } from "../../extensions/memory.ts";
import type { StoredCall } from "../../stores/store.ts";
import { pruneUntold } from "../background/untold.ts";
import { pruneGrants } from "../grants/grants.ts";
import { callsWith, finishedStatuses, standingOf, timedStatuses } from "../lifecycle/indexes.ts";
import { announceEnd, expireIfDue, settleIfOverdue } from "./expiry.ts";
import type { Host } from "./host.ts";
import { allPages, eachUsable, resealAll } from "./pages.ts";

/** What one `prune` did. */
export interface Pruned {
  /** How many open calls it ended, because their time was up. */
  readonly ended: number;
  /** How many finished calls lost their arguments and their value. */
  readonly pruned: number;
}

export async function prune(host: Host, olderThan: number): Promise<Pruned> {
  await resealAll(host);
  const before = host.now() - olderThan;
  const ended = await sweep(host, timedStatuses);
  let pruned = 0;
  for (const status of finishedStatuses) pruned += await host.ledger.store.prune(callsWith(host.name, status), before);
  await pruneGrants(host, before);
  await prunePlaces(host.ledger.store, host.name, host.now());
  await pruneUntold(host);
  return { ended, pruned };
}

/** Moves on each call of these statuses whose time is up, and says how many open calls that ended. */
export async function sweep(
  host: Host,
  statuses: readonly (typeof timedStatuses)[number][],
  tenant?: string,
): Promise<number> {
  const before = host.now() + 1;
  let ended = 0;
  for (const status of statuses) {
    for await (const calls of allPages(host, callsWith(host.name, status, tenant), { before })) {
      ended += (await eachUsable(host, calls, (stored) => endIfDue(host, stored))).filter(Boolean).length;
    }
  }
  return ended;
}

/** An index is not sealed, so it only says where to look: the call's own records say whether its time is up. */
async function endIfDue(host: Host, stored: StoredCall): Promise<boolean> {
  const end = host.ledger.endOf(stored);
  if (end) await settleIfOverdue(host, stored, end);
  const chain = end ? undefined : host.ledger.chainOf(stored);
  if (!chain) return false;
  if (chain.challenge) return (await expireIfDue(host, stored, chain)) === "ended";

  // Nobody was asked about this call, so it cannot expire.
  const now = host.now();
  if (now < standingOf(chain).at) return false;
  const lifecycle = await host.adopt(stored, chain);
  const withdrawn = await lifecycle.withdraw("host", now);
  if (withdrawn.ok) announceEnd(host, lifecycle, withdrawn.value);
  return withdrawn.ok;
}
