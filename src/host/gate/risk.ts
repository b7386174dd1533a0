/** What policy can say of a call. */
import { z } from "zod";
import { required } from "../../extensions/required.ts";
import type { Policy } from "../../kernel/index.ts";
import { type Verdict, verdict } from "../../protocol/values.ts";
import type { Lifetimes } from "../lifecycle/notes.ts";

/**
 * A verdict, or a verdict with its terms. The approver is the calling subject, unless others are named.
 *
 * The terms are fixed when the call is proposed, and its prompt shows them. An empty list, a quorum that cannot be met,
 * or an approver that a look-up left `undefined`, is a `TypeError` at start-up. From a risk function it makes the call
 * `unavailable`, with a `fault` event that says why.
 */
export type Risk =
  | Verdict
  | {
      readonly verdict: Verdict;
      /** The one subject, of the caller's tenant, who answers. */
      readonly approver?: string;
      /** In place of `approver`: up to 100 subjects, any of whom may answer. A no from any of them ends the call. */
      readonly approvers?: readonly string[];
      /** How many different `approvers` must say yes. By default, one. */
      readonly quorum?: number;
      /** For how many seconds the question stays open, in place of the gate's `ttl`. */
      readonly ttl?: number;
      /** For how many seconds the last yes is good. By default an hour, but no longer than five minutes after the deadline. */
      readonly yesTtl?: number;
      /** Whether each yes must be signed by a passkey. */
      readonly signed?: boolean;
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

const mostApprovers = 100;

// An approver or a quorum that a look-up left undefined is an error, and never means the caller, or one.
const terms = z
  .strictObject({
    verdict,
    approver: name.exactOptional(),
    approvers: z
      .array(name)
      .min(1, "expected at least one approver")
      .max(mostApprovers, `expected at most ${mostApprovers} approvers`)
      .exactOptional(),
    quorum: z.int().min(1, "expected a quorum of at least 1").exactOptional(),
    ttl: seconds.optional(),
    yesTtl: seconds.optional(),
    signed: z.boolean().exactOptional(),
  })
  .superRefine((given, context) => {
    const { approver, approvers, quorum } = given;
    const different = new Set(approvers).size;
    if (Object.keys(given).length === 1)
      context.addIssue("expected an approver, a lifetime or `signed` beside the verdict");
    if (approver !== undefined && approvers) context.addIssue("expected `approver` or `approvers`, and not both");
    if (quorum === undefined) return;
    if (!approvers) context.addIssue("expected `approvers` beside the quorum");
    else if (quorum > different && different > 0)
      context.addIssue(`expected a quorum of at most ${different}, the number of different approvers, got ${quorum}`);
  });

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
    policy: {
      verdict: said.verdict,
      approvers: said.approvers ?? [said.approver ?? caller],
      quorum: said.quorum ?? 1,
      ...(said.signed && { signed: true }),
    },
    lifetimes: { ttl: said.ttl ?? ttl, yesTtl: said.yesTtl },
  };
}
