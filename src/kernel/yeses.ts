import type { EpochSeconds } from "../protocol/values.ts";
import type { AuthorityEvidence, Endorsement } from "./values.ts";

/** Who said yes, when they were shown the question, and when they answered. */
export interface Yes {
  readonly subject: string;
  readonly presentedAt: EpochSeconds;
  readonly confirmedAt: EpochSeconds;
}

/** Every yes that a piece of evidence stands for, in the order in which they were stored. Its own is the last. */
export function yesesOf(last: AuthorityEvidence | Endorsement | undefined): Yes[] {
  const yeses: Yes[] = [];
  for (let yes = last; yes; yes = yes.kind === "Endorsement" ? (yes.previous ?? undefined) : yes.endorsement) {
    const { subject, presentedAt } = yes.presentation;
    yeses.push({ subject, presentedAt, confirmedAt: yes.confirmedAt });
  }
  return yeses.reverse();
}
