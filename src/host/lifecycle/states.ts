/** The states of a lifecycle, and what it retains in each. */
import type * as kernel from "../../kernel/index.ts";
import type { Chain, End } from "./records.ts";

/** The places in which a lifecycle retains controlled values. */
interface Places {
  decision: kernel.PolicyDecision;
  requirement: kernel.Requirement;
  prospective: kernel.ProspectiveAuthorization;
  facts: kernel.PresentationFacts;
  challenge: kernel.Challenge;
  presentation: kernel.PresentationEvidence;
  endorsement: kernel.Endorsement;
  yes: kernel.AuthorityEvidence;
  artifact: kernel.Artifact;
  eligibility: kernel.Eligibility;
  authorization: kernel.Authorization;
  consumptionBinding: kernel.ConsumptionBinding;
  reference: kernel.Reference;
  permit: kernel.Permit;
}

/** The controlled values that a lifecycle has made so far. */
export type Retained = Readonly<Partial<Places>>;

/** What steps 2 to 12 yield. */
export type Made = Places[Exclude<keyof Places, "decision" | "facts" | "endorsement">];

/** The last value retained in each state from which a call can still be withdrawn, or go stale. */
interface WhileOpen {
  allowed: kernel.PolicyDecision;
  needsConfirmation: kernel.PolicyDecision;
  required: kernel.Requirement;
  frozen: kernel.ProspectiveAuthorization;
  challenged: kernel.Challenge;
  presented: kernel.PresentationEvidence;
  affirmed: kernel.AuthorityEvidence;
  confirmed: kernel.Artifact;
  eligible: kernel.Eligibility;
  authorized: kernel.Authorization;
  bound: kernel.ConsumptionBinding;
  validated: kernel.Reference;
}

type Closed =
  | "running"
  | kernel.Outcome
  | "endorsed"
  | "lapsed"
  | "denied"
  | "declined"
  | "dismissed"
  | "withdrawn"
  | "expired"
  | "stale";
type Last = WhileOpen & { consumed: kernel.Permit; running: kernel.Permit };

/** A state of the protocol's statechart. */
export type State = "idle" | keyof Last | Closed;

/** A state, the last value retained, and the stored records behind it. That value holds all the earlier ones. */
export type Position<Among extends State = State> = Among extends "idle"
  ? { readonly state: Among; readonly last?: undefined }
  : {
      readonly state: Among;
      readonly chain: Chain;
      readonly last: Among extends keyof Last ? Last[Among] : Made | kernel.PolicyDecision;
    };

const stateAfter = {
  Requirement: "required",
  ProspectiveAuthorization: "frozen",
  Challenge: "challenged",
  PresentationEvidence: "presented",
  AuthorityEvidence: "affirmed",
  Artifact: "confirmed",
  Eligibility: "eligible",
  Authorization: "authorized",
  ConsumptionBinding: "bound",
  Reference: "validated",
  Permit: "consumed",
} as const satisfies {
  [Value in Made as Value["kind"]]: { [Name in keyof Last]: Last[Name] extends Value ? Name : never }[keyof Last];
};

const openStates = new Set<State>(["allowed", "needsConfirmation", ...Object.values(stateAfter)]);
openStates.delete("consumed");

/** Whether the call can still be withdrawn or go stale, and another worker may hold a copy. */
export function isOpen(position: Position): position is Position<keyof WhileOpen> {
  return openStates.has(position.state);
}

/** Where a lifecycle stands once a step has made a value. */
export function after(chain: Chain, last: Made): Position {
  // The table is checked to pair each kind with its state, but the compiler does not carry that to a look-up.
  return { state: stateAfter[last.kind], chain, last } as Position;
}

/** Where a lifecycle stands once its call has ended without running. */
export function ended(
  { chain, last }: Exclude<Position, { state: "idle" }>,
  state: Exclude<End["kind"], "consumed">,
): Position {
  // Every one of these states keeps whatever was retained last; the compiler will not try so many combinations.
  return { state, chain, last } as Position;
}

/** Where a worker stands that starts from a stored chain. Its times and its end are for later steps to judge. */
export function adopted(chain: Chain): Position {
  const { decision } = chain.proposal;
  const { challenge, answer } = chain;
  if (decision.verdict === "deny") return { state: "denied", chain, last: decision };
  if (decision.verdict === "allow") return { state: "allowed", chain, last: decision };
  if (!challenge) return { state: "needsConfirmation", chain, last: decision };
  if (!answer) return { state: "challenged", chain, last: challenge };
  if (!answer.yes) return { state: "lapsed", chain, last: challenge };
  return { state: "affirmed", chain, last: answer.yes };
}

/** Every value in the chain that ends with this one, by its place. */
export function placesOf(last: Position["last"]): Retained {
  switch (last?.kind) {
    case undefined:
      return {};
    case "PolicyDecision":
      return { decision: last };
    case "Requirement":
      return { decision: last.decision, requirement: last };
    case "ProspectiveAuthorization":
      return { ...placesOf(last.requirement), prospective: last };
    case "Challenge":
      return { ...placesOf(last.prospective), facts: last.facts, challenge: last };
    case "PresentationEvidence":
      return { ...placesOf(last.challenge), presentation: last };
    case "AuthorityEvidence":
      return { ...placesOf(last.presentation), yes: last };
    case "Artifact":
      return { ...placesOf(last.yes), artifact: last };
    case "Eligibility":
      return { ...placesOf(last.artifact), eligibility: last };
    case "Authorization":
      return { ...placesOf(last.eligibility ?? last.decision), authorization: last };
    case "ConsumptionBinding":
      return { ...placesOf(last.authorization), consumptionBinding: last };
    case "Reference":
      return { ...placesOf(last.consumptionBinding), reference: last };
    case "Permit":
      return { ...placesOf(last.reference), permit: last };
  }
}
