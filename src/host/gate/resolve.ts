/** Saying what became of a call whose outcome is unknown. */
import { z } from "zod";
import { principal } from "../../protocol/values.ts";
import type { Person } from "../lifecycle/indexes.ts";
import { upToDate } from "./expiry.ts";
import type { Host } from "./host.ts";
import { longestReason, type Refused, refusedAs } from "./refused.ts";

/** What someone found out about a call. */
export interface Resolution {
  readonly outcome: "succeeded" | "failed";
  /** Who found out, from the application's own login. */
  readonly by: string | Person;
  /** How they know. The history shows it, and the agent is not told it. */
  readonly note: string;
}

/** What is on record after a resolution, or why it was refused. */
export type ResolveResult = { readonly ok: true; readonly status: Resolution["outcome"] } | Refused;

export const resolution = z.strictObject({
  outcome: z.enum(["succeeded", "failed"]),
  by: z.union([principal.shape.subject, principal.pick({ subject: true }).transform(({ subject }) => subject)]),
  note: z.string().min(1).max(longestReason),
});

/** The call's end stays as it is, so it never runs again. */
export async function resolve(host: Host, id: string, given: z.output<typeof resolution>): Promise<ResolveResult> {
  const { ledger } = host;
  const found = await host.find(id);
  const stored = found && (await upToDate(host, found));
  const chain = stored && ledger.chainOf(stored);
  if (!chain) return stored?.pruned ? refusedAs("too_late", "The call has been pruned.") : refusedAs("unknown_call");
  if (ledger.settlementsOf(stored)[0]?.outcome !== "unknown") {
    return refusedAs("wrong_state", "Only a call whose outcome is unknown can be resolved.");
  }

  const { outcome, by, note } = given;
  if (await ledger.settle(chain, "resolution", { ...given, at: host.now() })) {
    host.announce(chain, { type: "settled", outcome });
    return { ok: true, status: outcome };
  }
  const first = ledger.settlementsOf(await ledger.read(stored.id))[1];
  if (first?.outcome === outcome && first.by === by && first.note === note) return { ok: true, status: outcome };
  return refusedAs("too_late", "The call's outcome has already been resolved. Its history says how.");
}
