/** The closed list of refusal codes, each with what it means. A code says nothing secret. */
export const refusals = {
  // The call itself.
  invalid_json: "The arguments are not JSON.",
  duplicate_key: "An object in the arguments has the same key twice.",
  lone_surrogate: "A name, or a string in the arguments, is not well-formed Unicode.",
  unsafe_number: "A number in the arguments would change when read as a double.",
  too_large: "The arguments are larger than 4 MiB.",
  too_deep: "The arguments are nested more than 100 deep.",
  invalid_arguments: "The arguments do not fit the tool's schema.",
  unknown_tool: "The Host has no tool of that name.",
  too_many_challenges: "The caller already has 1,000 open Challenges.",
  invalid_quorum: "Policy asks for a quorum below 1, or for more yeses than it names different approvers.",

  // Order.
  wrong_state: "The lifecycle does not take this step in its present state.",
  wrong_verdict: "The PolicyDecision's verdict is not the one that this path needs.",

  // Evidence.
  not_genuine: "The value was not made by this Host, or was changed since.",
  decision_mismatch: "The PolicyDecision is not this lifecycle's.",
  requirement_mismatch: "The Requirement is not this lifecycle's.",
  prospective_mismatch: "The ProspectiveAuthorization is not this lifecycle's.",
  challenge_mismatch: "The Challenge is not this lifecycle's.",
  facts_mismatch: "What was shown is not what the Challenge binds.",
  presentation_mismatch: "The PresentationEvidence is not this lifecycle's.",
  yes_mismatch: "The AuthorityEvidence is not this lifecycle's.",
  artifact_mismatch: "The Artifact is not this lifecycle's.",
  eligibility_mismatch: "The Eligibility is not this lifecycle's.",
  authorization_mismatch: "The Authorization is not this lifecycle's.",
  consumption_binding_mismatch: "The ConsumptionBinding is not this lifecycle's.",
  reference_mismatch: "The Reference is not this lifecycle's.",
  terms_mismatch: "An identity or lifetime differs from the one that was frozen.",
  scope_mismatch: "The scope is not exactly the one that was decided.",

  // The person.
  authority_not_genuine: "The Authority is not this Host's.",
  not_confirmation_authority: "The Authority records logins, not confirmations.",
  subject_mismatch: "The person is not an approver, or not the one who was shown the question.",
  tenant_mismatch: "The person belongs to another tenant.",
  session_mismatch: "The answer is for another session.",
  delegation_mismatch: "The answer is for another delegation.",
  incomplete_presentation: "Not every fact was shown.",
  not_explicit_choice: "The person was not offered an explicit yes or no.",
  not_affirmative: "The response is none of `affirmative`, `negative` and `dismissed`.",
  not_a_party: "Only the caller, an approver or the Host may withdraw a call.",
  signature_required: "This call's yeses must be signed, and this one bears no signature by an enrolled key.",
  signature_mismatch: "The signature is not this approver's own, on a yes to this question.",
  key_already_used: "This key has signed another approver's yes to the same call.",
  already_agreed: "This approver's yes is already counted.",

  // Time.
  invalid_lifetime: "A lifetime is empty, or goes outside the period that must contain it.",
  not_yet_valid: "By this worker's clock, the value is not valid yet.",
  challenge_expired: "The Challenge has expired.",
  yes_expired: "The AuthorityEvidence has expired.",
  artifact_expired: "The Artifact has expired.",
  authorization_expired: "The Authorization has expired.",
  not_due: "The call's time is not up.",

  // The world has moved.
  stale_registry: "The tool's definition has changed since the decision.",
  stale_policy: "Policy has changed since the decision.",
  escalated: "An extension denies the call, or demands a confirmation that was never given.",
  not_stale: "The tool and the policy are unchanged, and no extension objects.",

  // The store.
  unknown_call: "The store holds no proposal for this call.",
  already_proposed: "Another worker has stored this call's proposal.",
  already_challenged: "Another worker has stored this call's Challenge.",
  seat_taken: "Another yes was stored first. A worker that adopts the call again can take this one.",
  already_answered: "The call already has its yes, or its deadline was recorded as passed without one.",
  already_ended: "The call has already ended, by consumption or otherwise.",
  too_late: "The call ended before this could take effect.",
} as const;

/** One code of the closed list. */
export type RefusalCode = keyof typeof refusals;

/** A step that was not taken, and why. It has changed nothing. */
export interface Refusal<Code extends RefusalCode = RefusalCode> {
  readonly ok: false;
  readonly refusal: Code;
  /** Where the fault lies, for a developer. It never repeats a value. */
  readonly detail?: string;
}

/** What a step yields, or its refusal. */
export type Result<Value, Code extends RefusalCode = RefusalCode> =
  { readonly ok: true; readonly value: Value } | Refusal<Code>;

/** The result of a step that was taken. */
export function accept<Value>(value: Value): Result<Value, never> {
  return { ok: true, value };
}

/** The result of a step that was not. */
export function refuse<Code extends RefusalCode>(refusal: Code, detail?: string): Refusal<Code> {
  return detail === undefined ? { ok: false, refusal } : { ok: false, refusal, detail };
}
