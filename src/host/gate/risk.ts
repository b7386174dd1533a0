/** What policy can say of a call. */
import { z } from "zod";
import { required } from "../../extensions/required.ts";
import type { Policy } from "../../kernel/index.ts";
import { type Verdict, verdict } from "../../protocol/values.ts";
import type { Lifetimes } from "../lifecycle/notes.ts";

/** A verdict, or a verdict with its terms. The approver is the calling subject, unless others are named. */
export type Risk =
  | Verdict
  | {
      readonly verdict: Verdict;
      /** The one subject, of the caller's tenant, who answers. */
      readonly approver?: string;
      /** For how many seconds the question stays open, in place of the gate's `ttl`. */
      readonly ttl?: number;
      /** For how many seconds the last yes is good. By default an hour, but no longer than five minutes after the deadline. */
      readonly yesTtl?: number;
    };

/** A {@link Risk}, with all that it leaves unsaid filled in. */
export interface Rating {
  readonly policy: Policy;
  readonly lifetimes: Lifetimes;
}

export const name = z
  .string()
  .min(1)
  .refine((text) => text.isWellFormed(), "expected Unicode text");

export const seconds = z
  .int()
  .positive()
  .max(2 ** 31);

// An approver that a look-up left undefined is an error, and never means the caller.
const terms = z
  .strictObject({ verdict, approver: name.exactOptional(), ttl: seconds.optional(), yesTtl: seconds.optional() })
  .refine((given) => Object.keys(given).length > 1, "expected an approver or a lifetime beside the verdict");

/**
 * Reads what policy said of a call by this subject.
 *
 * @param what Names the source in an error.
 * @throws TypeError that says why it is no {@link Risk}.
 */
export function ratingOf(what: string, risk: unknown, caller: string, ttl: number): Rating {
  const said: z.output<typeof terms> =
    typeof risk === "object" ? required(what, terms, risk) : { verdict: required(what, verdict, risk) };
  return {
    policy: { verdict: said.verdict, approver: said.approver ?? caller },
    lifetimes: { ttl: said.ttl ?? ttl, yesTtl: said.yesTtl },
  };
}
