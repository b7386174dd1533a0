import { rule } from "../language/rules.ts";
import { type StepDeclaration, to } from "../language/steps.ts";
import { all, not, notAfter, now, record, retained, same, unclaimed } from "../language/terms.ts";
import { hasNotEnded } from "./repeated-rules.ts";

// Workers' clocks disagree, so one may see the deadline pass while another accepts a yes.
// Both claim the same slot, and only one of them wins.
export const lapse: StepDeclaration<Record<never, never>> = {
  summary:
    "The deadline has passed with no yes. The Host records that in the `answer` slot, so that no worker can accept one later.",
  fields: {},
  transitions: [
    to("lapsed", {
      guard: "deadlinePassedInSilence",
      rules: [
        rule("lapse.due", {
          statement: "A Challenge MUST NOT lapse before it expires.",
          holds: notAfter(retained.challenge.expiresAt, now),
          refusal: "not_due",
          attack: "expiry",
        }),
        hasNotEnded("lapse"),
        rule("lapse.unanswered", {
          statement: "The call MUST NOT already have the yes that makes its quorum, and MUST NOT have lapsed.",
          holds: unclaimed("answer"),
          refusal: "already_answered",
          attack: "replay",
        }),
      ],
      claim: { answer: record("Answer", { yes: null }) },
    }),
  ],
};

const unended = hasNotEnded("expire");
const claim = { end: "expired" };

export const expire: StepDeclaration<Record<never, never>> = {
  summary: "The call ends because its time is up: it has lapsed, or its yes was not used within the issue window.",
  fields: {},
  transitions: [
    to("expired", {
      guard: "windowHasEnded",
      rules: [
        rule("expire.due", {
          statement: "A call MUST NOT expire unless it has lapsed, or its issue window has ended.",
          holds: all(not(same(retained.prospective, null)), notAfter(retained.prospective.windowEnd, now)),
          refusal: "not_due",
          attack: "expiry",
        }),
        unended,
      ],
      claim,
    }),
  ],
};

/** `expire`, from `lapsed`: no yes can exist, so there is nothing to wait for. */
export const expireAtOnce: typeof expire = {
  ...expire,
  transitions: [to("expired", { guard: "callHasNotEnded", rules: [unended], claim })],
};
