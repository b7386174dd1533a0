/**
 * The values of the protocol, and what each one binds.
 *
 * Here they are symbolic: a binding is the identity of what it covers, so a value simply contains the one before it.
 */

/** A record's fields, each with its sort and its meaning. A sort is `name`, `names`, `integer`, `time` or a record's kind. */
export interface Shape {
  readonly summary: string;
  readonly fields: Readonly<Record<string, readonly [sort: string, meaning: string]>>;
}

/** Records that anyone can write down. */
const plain = {
  Principal: {
    summary: "On whose behalf the agent calls.",
    fields: {
      tenant: ["name", "The organization"],
      subject: ["name", "The person within it"],
      session: ["name", "The agent's conversation"],
      delegation: ["name", "The grant under which the agent acts"],
    },
  },
  Call: {
    summary: "One call. Its Consumption ID is the identity of these fields.",
    fields: {
      host: ["name", "The Host's stable name"],
      principal: ["Principal", "Who calls"],
      key: ["name", "Where the call stands in its conversation, supplied by the runtime"],
      tool: ["name", "The tool's name"],
      arguments: ["name", "The canonical arguments, as sent"],
    },
  },
  Policy: {
    summary: "The policy snapshot: what policy says about one call.",
    fields: {
      verdict: ["name", "`allow`, `confirm` or `deny`"],
      approvers: ["names", "The subjects who may answer, within the call's tenant"],
      quorum: ["integer", "How many of them must say yes"],
      signed: ["name", "`yes` if each of them must sign their yes, and otherwise `no`"],
    },
  },
  Scope: {
    summary: "What a call may touch.",
    fields: {
      capabilities: ["name", "The capabilities that the tool declares"],
      resources: ["name", "The resources that it derives from its arguments"],
    },
  },
  Authority: {
    summary: "A part of a Host that vouches for what a person did.",
    fields: {
      host: ["name", "The Host that established it"],
      role: ["name", "`confirmation` or `authentication`"],
    },
  },
  Signature: {
    summary: "What the Host's own check finds in a signature that verifies under an enrolled key.",
    fields: {
      key: ["name", "That key"],
      keyHolder: ["name", "The subject for whom it is enrolled"],
      facts: [
        "PresentationFacts",
        "The facts that the signed statement is about: the Host, the call, what was shown and the deadline",
      ],
      subject: ["name", "The approver that the statement names"],
      response: ["name", "The response in it"],
    },
  },
  Answer: {
    summary: "What a call's `answer` slot holds: its yes, or a record that none came in time.",
    fields: { yes: ["AuthorityEvidence", "The yes, or nothing if the deadline passed without one"] },
  },
  Run: {
    summary: "One execution of a tool.",
    fields: {
      consumptionId: ["Call", "The call"],
      principal: ["Principal", "For whom it runs"],
      tool: ["name", "The tool's name"],
      registry: ["name", "The tool's definition"],
      arguments: ["name", "What the tool is given"],
      scope: ["Scope", "What it may touch"],
    },
  },
} as const satisfies Record<string, Shape>;

/** Records that only a step of the lifecycle can make, in the order in which they are made. */
export const controlled = {
  PolicyDecision: {
    summary:
      "What was decided about one exact call. The first six fields describe the call, and are together its EvaluationInput.",
    fields: {
      consumptionId: ["Call", "The call's one identity"],
      principal: ["Principal", "Who calls"],
      tool: ["name", "The tool's name"],
      arguments: ["name", "The arguments as the tool's schema parsed them, defaults filled in"],
      scope: ["Scope", "What the call may touch"],
      registry: ["name", "The registry snapshot: this tool's definition"],
      policy: ["Policy", "The policy snapshot, which names the approvers"],
      verdict: ["name", "The stricter of policy's verdict and the extensions'"],
      warnings: ["name", "What the extensions want the approver to see"],
    },
  },
  Requirement: {
    summary: "A record that a person must be asked. Nothing can turn it into permission to run.",
    fields: { decision: ["PolicyDecision", "The decision that demands confirmation"] },
  },
  ProspectiveAuthorization: {
    summary: "The one Authorization that a yes can lead to, frozen before anyone is asked.",
    fields: {
      requirement: ["Requirement", "The obligation that it will meet"],
      authorizationId: ["name", "The Authorization's identity"],
      replayId: [
        "name",
        "Its replay identity, which the Host chooses. It is only compared: the Consumption ID is what is claimed",
      ],
      generation: ["integer", "Its generation: a number that the Host chooses, such as 1. It is only compared"],
      windowStart: ["time", "The first second at which it may be issued"],
      windowEnd: ["time", "The first second at which it no longer may"],
      expiresAt: ["time", "When it ends at the latest"],
      maxLifetime: ["integer", "How many seconds it lasts at most, once issued"],
    },
  },
  PresentationFacts: {
    summary: "What an approver must be shown. Its binding is the digest of a prompt.",
    fields: {
      prospective: ["ProspectiveAuthorization", "The call and terms from which every shown field derives"],
      expiresAt: ["time", "The deadline shown"],
    },
  },
  Challenge: {
    summary: "The one question of a call, which each of its approvers may be shown.",
    fields: {
      prospective: ["ProspectiveAuthorization", "What a yes would lead to"],
      facts: ["PresentationFacts", "What must be shown"],
      challengeId: ["name", "The question's identity"],
      issuedAt: ["time", "When it was asked"],
      expiresAt: ["time", "When it can no longer be shown or answered"],
    },
  },
  PresentationEvidence: {
    summary: "The Presenter's report that an approver saw every fact and had an explicit choice.",
    fields: {
      challenge: ["Challenge", "The question"],
      facts: ["PresentationFacts", "What was shown"],
      tenant: ["name", "The viewer's tenant"],
      subject: ["name", "The viewer"],
      presentedAt: ["time", "When"],
    },
  },
  Endorsement: {
    summary: "A yes that does not yet make the quorum. It grants nothing, and lasts as long as its call.",
    fields: {
      presentation: ["PresentationEvidence", "The presentation that was answered, which names the approver"],
      previous: ["Endorsement", "The Endorsement before this one, or nothing for the first"],
      signers: [
        "names",
        "Everyone who has agreed so far, this approver included. Their count is the number of its seat",
      ],
      keys: ["names", "The keys that signed those yeses, or nothing if none was signed"],
      confirmedAt: ["time", "When this approver agreed"],
    },
  },
  AuthorityEvidence: {
    summary: "The yes that makes the quorum: the Confirmation Authority's report that an approver explicitly agreed.",
    fields: {
      challenge: ["Challenge", "The question"],
      presentation: ["PresentationEvidence", "The presentation that was answered"],
      endorsement: ["Endorsement", "The yeses before this one, or nothing where the quorum is 1"],
      tenant: ["name", "The approver's tenant"],
      subject: ["name", "The approver"],
      session: ["name", "The conversation that the answer is for"],
      delegation: ["name", "The delegation that it is for"],
      key: ["name", "The key that signed this yes, or nothing if it was not signed"],
      confirmedAt: ["time", "When the approver agreed"],
      expiresAt: ["time", "When the yes ends"],
    },
  },
  Artifact: {
    summary: "A presentation and its yes, joined.",
    fields: {
      presentation: ["PresentationEvidence", "What was seen"],
      yes: ["AuthorityEvidence", "What was said"],
      expiresAt: ["time", "When the Artifact ends"],
    },
  },
  Eligibility: {
    summary: "A record that the evidence was valid at one moment. It grants nothing.",
    fields: {
      artifact: ["Artifact", "The evidence"],
      qualifiedAt: ["time", "The moment"],
    },
  },
  Authorization: {
    summary:
      "Evidence that one call may be consumed, within a scope and for a limited time. It is not yet permission to run.",
    fields: {
      decision: ["PolicyDecision", "The call, its scope and its snapshots"],
      eligibility: ["Eligibility", "The confirmation, or nothing on the direct path"],
      authorizationId: ["name", "Its identity"],
      replayId: ["name", "Its replay identity"],
      generation: ["integer", "Its generation"],
      issuedAt: ["time", "When it begins"],
      expiresAt: ["time", "When it ends"],
    },
  },
  ConsumptionBinding: {
    summary: "The tie between a finished Authorization and the Consumption ID that will be claimed for it.",
    fields: {
      authorization: ["Authorization", "The Authorization"],
      consumptionId: ["Call", "The call's one identity"],
    },
  },
  Reference: {
    summary: "A record that an Authorization was found valid. It does not stop a second use: only `consume` does.",
    fields: {
      authorization: ["Authorization", "The Authorization"],
      consumptionBinding: ["ConsumptionBinding", "Its tie to the Consumption ID"],
      scope: ["Scope", "The scope that the executor will use"],
    },
  },
  Permit: {
    summary: "The one permission to execute. It never leaves the worker that won the claim.",
    fields: { reference: ["Reference", "What was consumed"] },
  },
} as const satisfies Record<string, Shape>;

/** The kind of a value that only a step can make. */
export type ControlledKind = keyof typeof controlled;

/** Where a lifecycle retains each controlled value. Every place is written once. */
export const places = {
  decision: "PolicyDecision",
  requirement: "Requirement",
  prospective: "ProspectiveAuthorization",
  facts: "PresentationFacts",
  challenge: "Challenge",
  presentation: "PresentationEvidence",
  endorsement: "Endorsement",
  yes: "AuthorityEvidence",
  artifact: "Artifact",
  eligibility: "Eligibility",
  authorization: "Authorization",
  consumptionBinding: "ConsumptionBinding",
  reference: "Reference",
  permit: "Permit",
} as const satisfies Record<string, ControlledKind>;

/** The sorts of what the store holds for one call. Every slot goes to whoever claims it first. */
export const slots = {
  proposal: "PolicyDecision",
  challenge: "Challenge",
  /** Stands for the slots `seat1`, `seat2` and so on, and reads as the last of them that is claimed. */
  seat: "Endorsement",
  answer: "Answer",
  end: "name",
  outcome: "name",
} as const;

/**
 * The sorts of what a worker reads from its registry and its policy, at the moment of a step. `keys` are those that the
 * approvers could sign with. No rule reads them: they only say when a call can still be completed.
 */
export const readings = { registry: "name", policy: "Policy", scope: "Scope", keys: "names" } as const;

/** The `sealedBy` of a forgery, and the `host` of a look-alike Authority. No Host has this name. */
export const nobody = "nobody";

function sealedShape(kind: string): [string, Shape] {
  const fields: Shape["fields"] = {
    sealedBy: ["name", "The Host that made it, or nobody"],
    binding: [kind, "The value whose binding it carries"],
    value: [kind, "What its fields say"],
  };
  return [`Sealed${kind}`, { summary: `Something submitted as a ${kind}.`, fields }];
}

/** The sort inside a sealed one. Any other sort stays as it is. */
export function unsealed(sort: string): string {
  return sort.startsWith("Sealed") ? sort.slice("Sealed".length) : sort;
}

const declared = { ...plain, ...controlled };

/** Every kind of record that a step reads or makes. */
export const shapes: Readonly<Record<string, Shape>> = {
  ...declared,
  ...Object.fromEntries(Object.keys(controlled).map(sealedShape)),
};

/**
 * A controlled value as it comes back from a hostile carrier. In a genuine one, `value` is `binding`.
 * A forgery keeps the binding of a genuine value and changes a field.
 */
export type Sealed<Kind extends ControlledKind = ControlledKind> = {
  readonly kind: `Sealed${Kind}`;
  readonly sealedBy: string;
  readonly binding: Of<Kind>;
  readonly value: Of<Kind>;
};

/** The record that a shape describes. */
export type RecordOf<Kind extends string, Fields extends Shape["fields"]> = { readonly kind: Kind } & {
  readonly [Field in keyof Fields]: Of<Fields[Field][0]>;
};

/** The values of a sort. */
export type Of<Sort> = Sort extends "name"
  ? string
  : Sort extends "names"
    ? Names | null
    : Sort extends "integer" | "time"
      ? number
      : Sort extends `Sealed${infer Kind extends ControlledKind}`
        ? Sealed<Kind>
        : Sort extends keyof typeof declared
          ? RecordOf<Sort, (typeof declared)[Sort]["fields"]>
          : never;

/** A set of names, written as their sorted list in JSON, so that equal sets are equal. The empty set is `null`. */
export type Names = `[${string}]`;

/** The set of some names. */
export function namesOf(names: readonly string[]): Names | null {
  return names.length > 0 ? `[${[...new Set(names)].sort().map((name) => JSON.stringify(name))}]` : null;
}

/** The names in a set, sorted. */
export function namesIn(set: Value | undefined): string[] {
  return typeof set === "string" ? JSON.parse(set) : [];
}

/** The values of a table of sorts. */
export type Each<Sorts> = { readonly [Name in keyof Sorts]: Of<Sorts[Name]> };

/** Any record. */
export type Composite = { readonly kind: string; readonly [field: string]: Value };

/** Any value. `null` is a place not yet written, or a slot not yet claimed. */
export type Value = string | number | null | Composite;

/** The name of a place in a lifecycle's context. */
export type Place = keyof typeof places;

/** The name of a slot in the store. */
export type Slot = keyof typeof slots;

/** Whether two values are the same, field for field. */
export function equal(left: Value | undefined, right: Value | undefined): boolean {
  if (left === right) return true;
  if (!isComposite(left) || !isComposite(right)) return false;
  for (const field in left) if (!equal(left[field], right[field])) return false;
  return true;
}

/** Whether a value is a record. */
export function isComposite(value: Value | undefined): value is Composite {
  return typeof value === "object" && value !== null;
}
