/**
 * The ghost history: what really happened, as a set of facts. No rule can read it. Invariants read it, so that they
 * never rest on a guard's own conclusion.
 */
import {
  compose,
  live,
  type Operands,
  type Path,
  pathFrom,
  type Retained,
  record,
  retained,
  type Term,
  type Typed,
  termOf,
} from "./language/terms.ts";
import type { Each, Of, RecordOf, Shape } from "./values.ts";

/** The kinds of fact. */
export const factShapes = {
  Ruled: {
    summary: "Policy gave a verdict on a call.",
    fields: { call: ["Call", "The call"], verdict: ["name", "The verdict"] },
  },
  Shown: {
    summary: "A person was shown some facts.",
    fields: {
      facts: ["PresentationFacts", "What was shown"],
      tenant: ["name", "The viewer's tenant"],
      subject: ["name", "The viewer"],
      completeness: ["name", "How much of it"],
      interaction: ["name", "With what choice"],
    },
  },
  Previewed: {
    summary: "The facts that a person was shown described this run.",
    fields: { run: ["Run", "The run"] },
  },
  Said: {
    summary: "A person answered a presentation.",
    fields: {
      facts: ["PresentationFacts", "What that presentation showed"],
      authority: ["Authority", "Who vouched for the answer"],
      by: ["Principal", "Who answered, for which session and delegation"],
      response: ["name", "The answer"],
    },
  },
  Signed: {
    summary: "A statement was signed with a key that is enrolled for a person. This rests on no Authority's word.",
    fields: {
      keyHolder: ["name", "That person"],
      facts: ["PresentationFacts", "The facts that the statement is about"],
      subject: ["name", "The approver that it names"],
      response: ["name", "Its response"],
    },
  },
  KeyUsed: {
    summary: "A key signed a response to some facts.",
    fields: { key: ["name", "The key"], facts: ["PresentationFacts", "The facts"], response: ["name", "The response"] },
  },
  Agreed: {
    summary: "A person was told that their yes counts.",
    fields: { call: ["Call", "The call"], subject: ["name", "The person"] },
  },
  SaidNo: { summary: "A no was accepted.", fields: { call: ["Call", "The call"] } },
  Consumed: { summary: "A worker was given a Permit.", fields: { call: ["Call", "The call"] } },
  Ran: { summary: "A tool started.", fields: { call: ["Call", "The call"] } },
} as const satisfies Record<string, Shape>;

type FactKind = keyof typeof factShapes;

/** A fact, built from its fields. */
export function fact<Kind extends FactKind>(
  kind: Kind,
  fields: Operands<RecordOf<Kind, (typeof factShapes)[Kind]["fields"]>>,
): Typed<unknown> {
  return compose(kind, fields);
}

/** The accepted events that something is about: those of some steps, and if `into` is given, those that lead there. */
export interface Occasion {
  readonly on: readonly string[];
  readonly into?: readonly string[];
}

/** Whether a transition is one of those meant. */
export function isOccasion(
  { on, into }: Occasion,
  transition: { readonly event: string; readonly to: string },
): boolean {
  return on.includes(transition.event) && (into?.includes(transition.to) ?? true);
}

/** A fact that enters history on some occasion. */
export interface Observation extends Occasion {
  readonly fact: Term;
}

/** The submitted fields that history and the invariants read, of whichever step. */
export const submitted: Path<
  Each<{
    facts: "PresentationFacts";
    presentation: "SealedPresentationEvidence";
    artifact: "SealedArtifact";
    authority: "Authority";
    party: "name";
    tenant: "name";
    subject: "name";
    session: "name";
    delegation: "name";
    completeness: "name";
    interaction: "name";
    response: "name";
    signature: "Signature";
    escalation: "name";
  }>
> = pathFrom("submitted");

/** What the lifecycle retains after the step. */
export const made: Path<Retained> = pathFrom("made");

/** What the step ran. */
export const effect: Path<Of<"Run">> = pathFrom("effect");

/** In a clause about a set, the name that it is being judged for. */
export const each: Path<string> = pathFrom("each");

/** The run that a decision describes. */
export function runOf(decision: Path<Of<"PolicyDecision">>): Typed<Of<"Run">> {
  const { consumptionId, principal, tool, registry, scope } = decision;
  return record("Run", { consumptionId, principal, tool, registry, arguments: decision.arguments, scope });
}

/** The occasions on which a no is accepted. */
export const aNo: Occasion = { on: ["respond", "withdraw"], into: ["declined", "dismissed", "withdrawn"] };

/** The occasions on which a yes is accepted. */
export const aYes: Occasion = { on: ["respond"], into: ["endorsed", "affirmed"] };

function observe(occasion: Occasion, observed: Typed<unknown>): Observation {
  return { ...occasion, fact: termOf(observed) };
}

const { facts, authority, tenant, subject, session, delegation, completeness, interaction, response } = submitted;

const { signature } = submitted;

/** How history is written. */
export const observations: readonly Observation[] = [
  observe({ on: ["propose"] }, fact("Ruled", { call: retained.call, verdict: live.policy.verdict })),
  observe({ on: ["present"] }, fact("Shown", { facts, tenant, subject, completeness, interaction })),
  observe({ on: ["present"] }, fact("Previewed", { run: runOf(facts.prospective.requirement.decision) })),
  observe(
    { on: ["respond"] },
    fact("Said", {
      // The person answered the presentation that took place, whatever a forged copy of it says.
      facts: submitted.presentation.binding.facts,
      authority,
      by: record("Principal", { tenant, subject, session, delegation }),
      response,
    }),
  ),
  observe(
    aYes,
    fact("Signed", {
      keyHolder: signature.keyHolder,
      facts: signature.facts,
      subject: signature.subject,
      response: signature.response,
    }),
  ),
  observe(aYes, fact("KeyUsed", { key: signature.key, facts: signature.facts, response: signature.response })),
  observe(aYes, fact("Agreed", { call: retained.call, subject })),
  observe(aNo, fact("SaidNo", { call: retained.call })),
  observe({ on: ["consume"] }, fact("Consumed", { call: retained.call })),
  observe({ on: ["execute"] }, fact("Ran", { call: effect.consumptionId })),
];
