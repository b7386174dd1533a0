/** How a gate turns down what a person or the application asks of it. */
import { type RefusalCode, refusals } from "../../protocol/refusals.ts";

/** The refusals of a gate that are no step's. */
const gateRefusals = {
  denied: "Policy or an extension does not permit the call.",
  unavailable: "The call cannot be checked just now. Try again.",
  no_grant_offered: "This question offers no standing grant.",
  unknown_grant: "This person has no standing grant with that id.",
} as const;

/** Why a gate did not do what was asked. */
export type GateRefusal = RefusalCode | keyof typeof gateRefusals;

/** Something that was not done, and why. Nothing has changed. */
export interface Refused {
  readonly ok: false;
  readonly refusal: GateRefusal;
  /** For the person who asked. */
  readonly message: string;
}

/** The most characters that a person may write as a reason or a note. */
export const longestReason = 10_000;

const messages: Readonly<Record<GateRefusal, string>> = { ...refusals, ...gateRefusals };

/** A refusal, with its code's own message unless there is a more exact one. */
export function refusedAs(refusal: GateRefusal, message = messages[refusal]): Refused {
  return { ok: false, refusal, message };
}
