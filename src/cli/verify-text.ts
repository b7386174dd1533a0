/** A verified receipt, for a terminal. Its Host may be hostile, so it goes through the same renderer as a prompt. */
import type { Field } from "../host/presentation/prompt.ts";
import { callSections, line, timeOf } from "../host/presentation/sections.ts";
import { renderSections } from "../host/presentation/text.ts";
import { quote } from "../protocol/escape.ts";
import type { Receipt } from "../receipts/format.ts";
import type { Verification } from "../receipts/verify.ts";

type Verified = Extract<Verification, { ok: true }>;

export function describeReceipt(verified: Verified, columns: number | undefined): string {
  const { host, id, shown } = verified.receipt;
  const sections = [
    ...callSections(shown),
    { heading: "Who agreed", fields: approval(verified) },
    { heading: "What became of it", fields: ending(verified.receipt) },
    { heading: "Receipt", fields: [line("Signed by Host", quote(host)), line("Call", quote(id))] },
  ];
  return renderSections(`VALID: ${shown.title}`, sections, columns);
}

const evidence = {
  verified: "signed by their passkey",
  "not checked": "with a signature that was NOT checked",
  none: "on the Host's word",
};

function approval({ receipt: { shown, grant, yeses, verdict }, passkeys }: Verified): Field[] {
  if (grant)
    return [
      line("Nobody", `it was allowed under a grant by ${grant.by.map(quote).join(", ")} for ${quote(grant.label)}`),
    ];
  const { question } = shown;
  if (!question) return [line("Nobody", verdict === "allow" ? "policy allowed it" : "nobody was asked")];
  return [
    line(
      "Needed",
      `${question.quorum} of ${question.approvers.map(quote).join(", ")}, before ${timeOf(question.expiresAt)}`,
    ),
    ...yeses.map(({ by, at }) => line("Yes", `${quote(by)} at ${timeOf(at)}, ${evidence[passkeys]}`)),
    ...(yeses.length === 0 ? [line("Yes", "nobody")] : []),
  ];
}

function ending({ proposedAt, end, outcome }: Receipt): Field[] {
  const proposed = line("Proposed", timeOf(proposedAt));
  if (end.status !== "consumed") {
    return [
      proposed,
      line("Did not run", `${end.status}${end.by === undefined ? "" : ` by ${quote(end.by)}`} at ${timeOf(end.at)}`),
    ];
  }
  const found = outcome?.resolvedBy === undefined ? "" : `, as ${quote(outcome.resolvedBy)} found`;
  const result = outcome ? `${outcome.status} at ${timeOf(outcome.at)}${found}` : "none yet: it was still running";
  return [proposed, line("Cleared to run", timeOf(end.at)), line("Outcome", result)];
}
