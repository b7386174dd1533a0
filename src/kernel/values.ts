/** The controlled values, in the order in which the steps make them. Each holds the one before it. */
import type { EpochSeconds, Principal, Scope, Verdict, Warning } from "../protocol/values.ts";
import type { Arguments } from "./arguments.ts";
import type { Controlled } from "./controlled.ts";
import type { Policy } from "./policy.ts";

/** What a worker reads about its call from its registry and its policy, at the moment of a step. */
export interface Snapshots {
  /** Any text that changes when the tool's definition does. */
  readonly registry: string;
  readonly policy: Policy;
}

/** What was decided about one exact EvaluationInput. */
export interface PolicyDecision extends Controlled<"PolicyDecision"> {
  /** The call's one identity. */
  readonly consumptionId: string;
  /** Who calls. */
  readonly principal: Readonly<Principal>;
  /** The tool's name. */
  readonly tool: string;
  /** The arguments as the tool's schema parsed them, defaults filled in. */
  readonly arguments: Arguments;
  /** What the call may touch. */
  readonly scope: Scope;
  /** The registry snapshot: this tool's definition. */
  readonly registry: string;
  /** The policy snapshot, which names the approvers. */
  readonly policy: Policy;
  /** The stricter of policy's verdict and the extensions'. */
  readonly verdict: Verdict;
  /** What the extensions want the approver to see. */
  readonly warnings: readonly Readonly<Warning>[];
}

/** A record that a person must be asked. Nothing can turn it into permission to run. */
export interface Requirement extends Controlled<"Requirement"> {
  /** The decision that demands confirmation. */
  readonly decision: PolicyDecision;
}

/** The one Authorization that a yes can lead to, frozen before anyone is asked. */
export interface ProspectiveAuthorization extends Controlled<"ProspectiveAuthorization"> {
  /** The obligation that it will meet. */
  readonly requirement: Requirement;
  /** The Authorization's identity. */
  readonly authorizationId: string;
  /** Its replay identity. */
  readonly replayId: string;
  /** Its generation. */
  readonly generation: number;
  /** The first second at which it may be issued. */
  readonly windowStart: EpochSeconds;
  /** The first second at which it no longer may. */
  readonly windowEnd: EpochSeconds;
  /** When it ends at the latest. */
  readonly expiresAt: EpochSeconds;
  /** How many seconds it lasts at most, once issued. */
  readonly maxLifetime: number;
}

/** What an approver must be shown. Its binding is the digest of a prompt. */
export interface PresentationFacts extends Controlled<"PresentationFacts"> {
  /** The call and terms from which every shown field derives. */
  readonly prospective: ProspectiveAuthorization;
  /** The deadline shown. */
  readonly expiresAt: EpochSeconds;
}

/** The one question of a call, which each of its approvers may be shown. */
export interface Challenge extends Controlled<"Challenge"> {
  /** What a yes would lead to. */
  readonly prospective: ProspectiveAuthorization;
  /** What must be shown. */
  readonly facts: PresentationFacts;
  /** The question's identity. */
  readonly challengeId: string;
  /** When it was asked. */
  readonly issuedAt: EpochSeconds;
  /** When it can no longer be shown or answered. */
  readonly expiresAt: EpochSeconds;
}

/** The Presenter's report that an approver saw every fact and had an explicit choice. */
export interface PresentationEvidence extends Controlled<"PresentationEvidence"> {
  /** The question. */
  readonly challenge: Challenge;
  /** What was shown. */
  readonly facts: PresentationFacts;
  /** The viewer's tenant. */
  readonly tenant: string;
  /** The viewer. */
  readonly subject: string;
  /** When. */
  readonly presentedAt: EpochSeconds;
}

/** A yes that does not yet make the quorum. It grants nothing, and lasts as long as its call. */
export interface Endorsement extends Controlled<"Endorsement"> {
  /** The presentation that was answered, which names the approver. */
  readonly presentation: PresentationEvidence;
  /** The one in the seat before, or null in the first seat. */
  readonly previous: Endorsement | null;
  /** Everyone who has agreed so far, this approver included, sorted. Their number is the seat's. */
  readonly signers: readonly string[];
  /** The keys that signed those yeses, sorted. It is absent if none was signed. */
  readonly keys?: readonly string[];
  /** When this approver agreed. */
  readonly confirmedAt: EpochSeconds;
}

/** The yes that makes the quorum: the Confirmation Authority's report that an approver explicitly agreed. */
export interface AuthorityEvidence extends Controlled<"AuthorityEvidence"> {
  /** The question. */
  readonly challenge: Challenge;
  /** The presentation that was answered. */
  readonly presentation: PresentationEvidence;
  /** The yeses before this one. It is absent where the quorum is 1. */
  readonly endorsement?: Endorsement;
  /** The approver's tenant. */
  readonly tenant: string;
  /** The approver. */
  readonly subject: string;
  /** The conversation that the answer is for. */
  readonly session: string;
  /** The delegation that it is for. */
  readonly delegation: string | null;
  /** The key that signed this yes. It is absent if the yes was not signed. */
  readonly key?: string;
  /** When the approver agreed. */
  readonly confirmedAt: EpochSeconds;
  /** When the yes ends. */
  readonly expiresAt: EpochSeconds;
}

/** A presentation and its yes, joined. */
export interface Artifact extends Controlled<"Artifact"> {
  /** What was seen. */
  readonly presentation: PresentationEvidence;
  /** What was said. */
  readonly yes: AuthorityEvidence;
  /** When the Artifact ends. */
  readonly expiresAt: EpochSeconds;
}

/** The finding that the evidence held at one moment. It grants nothing. */
export interface Eligibility extends Controlled<"Eligibility"> {
  /** The evidence. */
  readonly artifact: Artifact;
  /** The moment. */
  readonly qualifiedAt: EpochSeconds;
}

/** Evidence that one call may be consumed, within a scope and for a limited time. It is not yet permission to run. */
export interface Authorization extends Controlled<"Authorization"> {
  /** The call, its scope and its snapshots. */
  readonly decision: PolicyDecision;
  /** The confirmation, or null on the direct path. */
  readonly eligibility: Eligibility | null;
  /** Its identity. */
  readonly authorizationId: string;
  /** Its replay identity. */
  readonly replayId: string;
  /** Its generation. */
  readonly generation: number;
  /** When it begins. */
  readonly issuedAt: EpochSeconds;
  /** When it ends. */
  readonly expiresAt: EpochSeconds;
}

/** The tie between a finished Authorization and the key that will be claimed for it. */
export interface ConsumptionBinding extends Controlled<"ConsumptionBinding"> {
  /** The Authorization. */
  readonly authorization: Authorization;
  /** The key. */
  readonly consumptionId: string;
}

/** The finding that an Authorization is valid. It prevents no replay. */
export interface Reference extends Controlled<"Reference"> {
  /** The Authorization. */
  readonly authorization: Authorization;
  /** Its tie to the key. */
  readonly consumptionBinding: ConsumptionBinding;
  /** The scope that the executor will use. */
  readonly scope: Scope;
}

/** The one permission to execute. It never leaves the worker that won the claim. */
export interface Permit extends Controlled<"Permit"> {
  /** What was consumed. */
  readonly reference: Reference;
}
