/** A Host's signed account of the calls that have ended. See spec/receipts.md. */
import { sign } from "node:crypto";
import { z } from "zod";
import { closedToExtensions } from "../../extensions/reentry.ts";
import { canonicalJson } from "../../protocol/canonical.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import { type HostKey, type KeySet, receiptType } from "../../receipts/format.ts";
import type { StoredCall } from "../../stores/store.ts";
import { upToDate } from "../gate/expiry.ts";
import type { Host } from "../gate/host.ts";
import { allPages, resealAll } from "../gate/pages.ts";
import { sweep } from "../gate/prune.ts";
import { shownOf } from "../gate/shown.ts";
import { callsWith, endingOf, finishedStatuses, timedStatuses } from "../lifecycle/indexes.ts";
import { yesesOf } from "../lifecycle/records.ts";
import { signingKey } from "./keys.ts";

/** Which calls to export: those that came to their present status from one time, and before another. */
export interface Period {
  readonly from?: EpochSeconds | undefined;
  readonly before?: EpochSeconds | undefined;
  readonly tenant?: string | undefined;
}

const time = z.int().max(1e11, "expected epoch seconds, and not milliseconds").optional();

export const period = z.strictObject({ from: time, before: time, tenant: z.string().min(1).optional() });

export function publicKeys({ name, secrets }: Host): KeySet<HostKey> {
  return { keys: secrets.map((secret) => signingKey(name, secret).jwk) };
}

export async function receiptFor(host: Host, id: string): Promise<string | undefined> {
  const found = await host.find(id);
  return found && receiptOf(host, await upToDate(host, found))?.receipt;
}

/** One line of JSON for each call. A record that cannot be read stops the export, which must not seem complete. */
export async function* exportReceipts(host: Host, { from, before, tenant }: Period): AsyncGenerator<string> {
  await closedToExtensions(resealAll)(host);
  await sweep(host, timedStatuses, tenant);
  // An unknown outcome can be resolved meanwhile, and the call then moves to a list that is still to come.
  for (const status of ["unknown", ...finishedStatuses] as const) {
    for await (const calls of allPages(host, callsWith(host.name, status, tenant), { from, before })) {
      for (const stored of calls) {
        const made = receiptOf(host, stored, tenant);
        if (made) yield `${JSON.stringify(made)}\n`;
      }
    }
  }
}

function receiptOf(host: Host, stored: StoredCall, tenant?: string): { id: string; receipt: string } | undefined {
  const { ledger } = host;
  const chain = ledger.chainOf(stored);
  const end = chain && ledger.endOf(stored);
  if (!end) return undefined;
  const { at: proposedAt, decision, notes } = chain.proposal;
  // An index is not sealed, so it only says where to look.
  if (tenant !== undefined && decision.principal.tenant !== tenant) return undefined;

  const { id } = host.summary(chain);
  const settlement = ledger.settlementsOf(stored).at(-1);
  const payload = {
    version: 1,
    host: host.name,
    id,
    proposedAt,
    verdict: decision.verdict,
    shown: shownOf(host, chain),
    grant: notes?.grant && { label: notes.grant.label, by: notes.grant.by },
    yeses: yesesOf(chain).map(({ by, at, signature }) => ({ by, at, signature: signature?.assertion })),
    end: {
      status: end.kind === "consumed" ? end.kind : endingOf(end),
      at: end.at,
      by: ("by" in end && end.by) || undefined,
    },
    outcome: settlement && { status: settlement.outcome, at: settlement.at, resolvedBy: settlement.by },
  };
  const { privateKey, jwk } = signingKey(host.name, ledger.origin.secret);
  const signed = `${encode({ alg: "EdDSA", kid: jwk.kid, typ: receiptType })}.${encode(payload)}`;
  return { id, receipt: `${signed}.${sign(null, Buffer.from(signed), privateKey).toString("base64url")}` };
}

function encode(part: object): string {
  // The copy has no undefined member, which canonical JSON cannot hold.
  return Buffer.from(canonicalJson(JSON.parse(JSON.stringify(part)))).toString("base64url");
}
