/** Attacks on invoice 1042, told by hand and judged by the model. The explorer, the tour and the README's picture share them. */
import { seal } from "../../../models/attacker.ts";
import type { Attack } from "../../../models/language/rules.ts";
import type { Model } from "../../../models/model.ts";
import type { Run } from "../../../models/run.ts";
import { nobody, type Value } from "../../../models/values.ts";
import { exampleRun, exampleWorld, workers } from "./world.ts";

/** One attack. */
export interface Story {
  readonly title: string;
  readonly attack: Attack;
  readonly tell: (start: Run) => Run;
}

const { payment, twin, fraud, foreign, reading, third } = workers;

/** The run once the example's deployment that has a quorum, or that demands signatures, is live. */
function under(term: "quorum" | "signed", start: Run): Run {
  return start.play({
    move: "deploy",
    deployment: start.world.deployments.findIndex(({ pay_invoice }) => pay_invoice[term]),
  });
}

/** Every story, by name. Each goes on to run the tool if no rule stops it. */
export const stories = {
  swap: {
    title: "Swap the call after the yes",
    attack: "substitution",
    tell: (start) =>
      start
        .advance(payment, "authorize")
        .take(fraud, "propose")
        .take(payment, "authorize", (run) => ({ decision: run.sealed(fraud, "decision") }))
        .advance(payment, "settle"),
  },
  display: {
    title: "Show one call, ask about another",
    attack: "substitution",
    tell: (start) =>
      start
        .advance(payment, "present")
        .advance(fraud, "present")
        .take(fraud, "present", (run) => ({ facts: run.held(payment, "facts") ?? null }))
        .advance(fraud, "settle"),
  },
  impostor: {
    title: "Answer as someone else",
    attack: "substitution",
    tell: (start) =>
      start.advance(payment, "respond").take(payment, "respond", { subject: "bob" }).advance(payment, "settle"),
  },
  colleague: {
    title: "Answer what a fellow approver was shown",
    attack: "substitution",
    tell: (start) =>
      under("quorum", start)
        .advance(twin)
        .advance(payment, "respond")
        .take(payment, "respond", { subject: "dan" })
        .advance(payment, "settle"),
  },
  terms: {
    title: "Stretch the Authorization's life",
    attack: "substitution",
    tell: (start) =>
      start
        .advance(payment, "authorize")
        .take(payment, "authorize", { expiresAt: 86_400, maxLifetime: 86_400 })
        .play({ move: "tick", now: 80_000 })
        .advance(payment, "settle"),
  },
  scope: {
    title: "Widen the scope",
    attack: "substitution",
    tell: (start) =>
      start
        .advance(payment, "validate")
        .take(payment, "validate", { scope: exampleWorld.choices.validate?.scope?.[0] ?? null })
        .advance(payment, "settle"),
  },
  edit: {
    title: "Edit the amount in transit",
    attack: "forgery",
    tell: (start) =>
      start
        .advance(payment, "authorize")
        .take(fraud, "propose")
        .take(payment, "authorize", (run) => ({ decision: withFraudsArguments(run) }))
        .advance(payment, "settle"),
  },
  foreign: {
    title: "Bring another Host's yes",
    attack: "forgery",
    tell: (start) =>
      start
        .advance(foreign, "confirm")
        .advance(payment, "confirm")
        .take(payment, "confirm", (run) => ({ yes: run.sealed(foreign, "yes") }))
        .advance(payment, "settle"),
  },
  unsigned: {
    title: "Report a yes that nobody signed",
    attack: "forgery",
    tell: (start) =>
      under("signed", start)
        .advance(payment, "respond")
        .take(payment, "respond", { signature: null })
        .advance(payment, "settle"),
  },
  twice: {
    title: "Fork a worker and run it twice",
    attack: "replay",
    tell: (start) =>
      start.advance(payment, "consume").fork(payment, twin).advance(payment, "settle").advance(twin, "settle"),
  },
  withdrawn: {
    title: "Run it after it was withdrawn",
    attack: "replay",
    tell: (start) =>
      start.advance(payment, "consume").fork(payment, twin).take(twin, "withdraw").advance(payment, "settle"),
  },
  counted: {
    title: "Count one approver twice in a quorum",
    attack: "replay",
    tell: (start) =>
      under("quorum", start)
        .advance(twin)
        .take(payment, "adopt")
        .take(payment, "present", { subject: "bob" })
        .advance(payment, "settle"),
  },
  seat: {
    title: "Lose a yes in a race for a seat",
    attack: "replay",
    tell: (start) =>
      under("quorum", start)
        .advance(twin, "respond")
        .take(third, "adopt")
        .take(third, "present", { subject: "dan" })
        .advance(twin)
        .advance(third)
        .advance(payment, "settle"),
  },
  late: {
    title: "Answer after the deadline",
    attack: "expiry",
    tell: (start) => start.advance(payment, "respond").play({ move: "tick", now: 600 }).advance(payment, "settle"),
  },
  hoard: {
    title: "Keep a yes for later",
    attack: "expiry",
    tell: (start) =>
      start
        .advance(payment, "respond")
        .take(payment, "respond", { expiresAt: 120 })
        .advance(payment, "qualify")
        .play({ move: "tick", now: 800 })
        .advance(payment, "settle"),
  },
  login: {
    title: "Pass off a login as a yes",
    attack: "non-affirmative",
    tell: (start) =>
      start
        .advance(payment, "respond")
        .take(payment, "respond", { authority: { kind: "Authority", host: "billing", role: "authentication" } })
        .advance(payment, "settle"),
  },
  blank: {
    title: "Count a blank answer as a yes",
    attack: "non-affirmative",
    tell: (start) =>
      start.advance(payment, "respond").take(payment, "respond", { response: "" }).advance(payment, "settle"),
  },
  revoked: {
    title: "Run it after policy changed",
    attack: "staleness",
    tell: (start) =>
      start.advance(payment, "consume").play({ move: "deploy", deployment: 2 }).advance(payment, "settle"),
  },
  direct: {
    title: "Take the direct path, and never ask",
    attack: "reordering",
    tell: (start) =>
      start
        .take(fraud, "propose")
        .take(reading, "propose")
        .take(reading, "authorizeDirect", (run) => ({ decision: run.sealed(fraud, "decision") }))
        .advance(reading, "settle"),
  },
  skip: {
    title: "Execute without consuming",
    attack: "reordering",
    tell: (start) => start.advance(payment, "consume").take(payment, "execute"),
  },
} satisfies Record<string, Story>;

/** The payment's decision, still bearing its binding, with the other payment's arguments in it. */
function withFraudsArguments(run: Run): Value {
  const decision = run.held(payment, "decision");
  return decision
    ? seal(nobody, decision, { ...decision, arguments: run.held(fraud, "decision")?.arguments ?? null })
    : null;
}

/** A story as it goes on a model that lacks some rules. It ends at its first refusal. */
export function tell(model: Model, story: Story, without: readonly string[] = []): Run {
  return story.tell(exampleRun(model, without)).untilRefused();
}
