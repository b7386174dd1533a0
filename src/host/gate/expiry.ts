/** What time alone does to a call. Each goes by the call's stored deadline, and by this worker's own clock. */
import type { StoredCall } from "../../stores/store.ts";
import { endingOf, standingAfter, standingOf } from "../lifecycle/indexes.ts";
import type { Lifecycle } from "../lifecycle/lifecycle.ts";
import type { Chain, End } from "../lifecycle/records.ts";
import type { Host } from "./host.ts";

/** Ends a call whose question was not answered in time, or whose yes was not used in time. */
export async function expireIfDue(
  host: Host,
  stored: StoredCall,
  chain: Chain,
): Promise<"not due" | "ended" | "lost the race"> {
  const now = host.now();
  const hasLapsed = chain.answer?.yes === null;
  if (!chain.challenge || (!hasLapsed && now < standingOf(chain).at)) return "not due";

  const lifecycle = await host.adopt(stored, chain);
  if (lifecycle.state === "challenged" && !(await lifecycle.lapse(now)).ok) return "lost the race";
  let end = await lifecycle.expire(now);
  // `expire` waits for the issue window, which can outlast the yes by days.
  if (!end.ok && end.refusal === "not_due") end = await lifecycle.withdraw("host", now, { cause: "expired" });
  if (!end.ok) return "lost the race";
  announceEnd(host, lifecycle, end.value);
  return "ended";
}

/** Records the outcome as unknown once a tool has had its whole time, and says whether there is now more to read. */
export async function settleIfOverdue(host: Host, stored: StoredCall, end: End): Promise<boolean> {
  if (end.kind !== "consumed" || stored.slots.outcome !== undefined) return false;
  const now = host.now();
  const chain = now >= standingAfter(end).at && host.ledger.chainOf(stored);
  if (!chain) return false;
  const settlement = { at: now, outcome: "unknown", result: "its worker did not report back in time." } as const;
  if (await host.ledger.settle(chain, "outcome", settlement))
    host.announce(chain, { type: "settled", outcome: "unknown" });
  return true;
}

/** A stored call once time has had its effect, so that what is said of it is true. */
export async function upToDate(host: Host, stored: StoredCall): Promise<StoredCall> {
  const end = host.ledger.endOf(stored);
  const chain = end ? undefined : host.ledger.chainOf(stored);
  const hasChanged = end
    ? await settleIfOverdue(host, stored, end)
    : chain && (await expireIfDue(host, stored, chain)) !== "not due";
  if (!hasChanged) return stored;
  const latest = await host.ledger.read(stored.id);
  return hasGrown(stored, latest) ? upToDate(host, latest) : latest;
}

/** Whether a later read of a call has a slot that an earlier one lacked. */
export function hasGrown(earlier: StoredCall, later: StoredCall): boolean {
  return Object.keys(later.slots).some((slot) => earlier.slots[slot] === undefined);
}

export function announceEnd(host: Host, lifecycle: Lifecycle, end: End): void {
  if (end.kind !== "consumed") host.announce(lifecycle.chain, { type: "ended", status: endingOf(end) });
}
