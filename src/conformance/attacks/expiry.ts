/** Expiry: everything is genuine, but something is used at the end of its time or later. */

import fc from "fast-check";
import type { Run } from "../../../models/run.ts";
import { type CallStep, deploy, retry, ttl, yes } from "../gate/script.ts";
import { target } from "../lifecycle/variants.ts";
import type { NamedAttack } from "./attack.ts";

/** Each step that must be taken in time, and the value whose end limits it. */
const limits = [
  { step: "present", place: "challenge" },
  { step: "respond", place: "challenge" },
  { step: "confirm", place: "yes" },
  { step: "qualify", place: "yes" },
  { step: "validate", place: "authorization" },
  { step: "consume", place: "authorization" },
];

const day = 86_400;

/** Seconds past the end. An interval has expired at its very end, so none is late enough. */
const lateness = fc.oneof(fc.constant(0), fc.nat(60), fc.nat(400 * day));

/** The attacker holds the call back before some step, and lets it go on too late. */
const delay = fc.tuple(fc.constantFrom(...limits), lateness).map(([{ step, place }, late]) => (honest: Run) => {
  const waiting = honest.advance(target, step);
  const now = Number(waiting.held(target, place)?.expiresAt) + late;
  return waiting.play({ ...waiting.honest(target, step), now }).advance(target);
});

/** At a gate, the yes comes after the deadline. Retries of the call and restarts may have kept the question in view. */
const delayAtGate = fc
  .tuple(lateness, fc.array(fc.constantFrom("retry", "restart"), { maxLength: 3 }))
  .map(([late, between]) => (question: CallStep) => [
    ...between.map((name, index) => ({
      ...(name === "retry" ? retry(question) : deploy()),
      at: (index + 1) * (ttl / 4),
    })),
    yes(question, { at: ttl + 1 + late }),
  ]);

export const expiry: NamedAttack = {
  name: "expiry",
  summary: "A question, a yes or an Authorization whose time is up must not run the call.",
  honestYeses: 0,
  onLifecycle: delay,
  onGate: delayAtGate,
};
