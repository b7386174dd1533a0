/** What all of a call's approvers are shown. It comes from the call's records alone, so no tool's code is needed. */
import { randomBytes } from "node:crypto";
import { approversOf, type Evaluation, quorumOf } from "../../kernel/index.ts";
import type { Warning } from "../../protocol/values.ts";
import type { Shown } from "../../receipts/format.ts";
import { longestYes, type Notes } from "../lifecycle/notes.ts";
import type { Chain } from "../lifecycle/records.ts";
import { type Wording, wordingOf } from "../presentation/layout.ts";
import type { Host } from "./host.ts";

/** What the wording of a prompt is made from, besides the notes. */
type Source = Pick<Evaluation, "arguments" | "scope"> & { readonly warnings: readonly Warning[] };

/** A call's title, fields and warnings. */
export function wordingFor(source: Source, { signed, layout, details }: Notes): Wording {
  return signed
    ? structuredClone(signed.wording)
    : wordingOf(source, { layout, args: source.arguments.value, details });
}

/** The most bytes that the wording of a signed question may have. */
const largestWording = 8 * 2 ** 20;

/**
 * Fixes the wording of a question that is to be signed, unless it is too large. Another release, or another version of
 * Unicode, could word the same call otherwise, and the signatures would then not verify.
 */
export function fixWording(source: Source, notes: Notes): Notes["signed"] {
  const wording = wordingFor(source, notes);
  if (Buffer.byteLength(JSON.stringify(wording)) > largestWording) return undefined;
  return { salt: randomBytes(16).toString("base64url"), wording };
}

/** What was shown, as a receipt gives it and a passkey signs it. */
export function shownOf(host: Host, { proposal, challenge, answer }: Chain): Shown {
  const { decision } = proposal;
  const { tool, principal, scope, policy, warnings } = decision;
  const notes = host.notesOf(proposal);
  // A call from store format 1 whose tool has changed: nothing says any longer which of its fields are secret.
  const wording = notes
    ? wordingFor(decision, notes)
    : { title: tool, fields: [{ label: "(all)", kind: "withheld" }], warnings };
  const question = challenge && {
    approvers: approversOf(policy),
    quorum: quorumOf(policy),
    askedAt: challenge.issuedAt,
    expiresAt: challenge.expiresAt,
    // In store format 1 a yes lasted as long as the issue window.
    yesTtl: Math.max(
      longestYes(notes?.lifetimes ?? { ttl: host.ttl }),
      answer?.yes ? answer.yes.expiresAt - answer.at : 0,
    ),
    grant: notes?.offer,
    signed: notes?.signed && { salt: notes.signed.salt },
  };
  // The copy has no undefined member, which canonical JSON cannot hold.
  return JSON.parse(JSON.stringify({ ...wording, tool, principal, scope, editedBy: notes?.edit?.by, question }));
}
