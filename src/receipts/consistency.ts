import type { Receipt } from "./format.ts";

/** The first way in which a receipt describes something that the protocol forbids, if there is one. */
export function contradictionIn({ verdict, shown, grant, yeses, end, outcome }: Receipt): string | undefined {
  const { question } = shown;
  const hasRun = end.status === "consumed";
  if (outcome && !hasRun) return "it has an outcome, but was not consumed";
  if ((verdict === "deny") !== (end.status === "denied")) return "its verdict and its end disagree about a denial";
  if (grant && verdict !== "allow") return "it names a standing grant, but was not allowed";
  if (!question) {
    if (yeses.length > 0) return "it has a yes, but nobody was asked";
    return hasRun && verdict === "confirm" ? "it needed confirmation, and was consumed with nobody asked" : undefined;
  }

  const { approvers, quorum, askedAt, expiresAt, yesTtl, signed } = question;
  const invited = new Set(approvers);
  if (verdict !== "confirm") return "it has a question, but needed no confirmation";
  if (quorum > invited.size) return "its quorum is larger than its list of approvers";
  if (new Set(yeses.map(({ by }) => by)).size < yeses.length) return "one person's yes is counted twice";
  if (yeses.length > quorum) return "it has more yeses than its quorum";
  for (const { by, at, signature } of yeses) {
    if (!invited.has(by)) return "a yes is from someone who was not an approver";
    if (at < askedAt || at >= expiresAt) return "a yes was given while the question was not open";
    if (Boolean(signature) !== Boolean(signed))
      return signed ? "a yes lacks its signature" : "a yes has a signature that was not asked for";
  }
  if (!hasRun) return undefined;
  const last = yeses[quorum - 1];
  if (!last) return "it was consumed with fewer yeses than its quorum";
  return end.at < last.at || end.at >= last.at + yesTtl ? "it was consumed while its last yes was not good" : undefined;
}
