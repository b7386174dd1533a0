/** What a gate keeps with a call's proposal, beside the PolicyDecision. The protocol's steps read none of it. */
import type { Policy } from "../../kernel/index.ts";
import type { Layout, StoredDetails, Wording } from "../presentation/layout.ts";

/** Fixed when the call is proposed, so that no later deploy changes how it is shown or how long it lasts. */
export interface Notes {
  /** The digest of the tool's definition. */
  readonly definition: string;
  readonly layout: Layout;
  readonly details?: StoredDetails | undefined;
  readonly lifetimes: Lifetimes;
  /**
   * The arguments as they were sent, if an edit needs them: for their secret fields, or because parsing changed them.
   * It is their text or, where parsing only added members, the names of those.
   */
  readonly sent?: string | { readonly added: readonly string[] } | undefined;
  /** If its yeses must be signed: the wording that they sign, and the salt of its digest. */
  readonly signed?: { readonly salt: string; readonly wording: Wording } | undefined;
  /** The standing grant that its approvers may make. */
  readonly offer?: GrantOffer | undefined;
  /** The standing grant under which it is allowed. */
  readonly grant?: UsedGrant | undefined;
  /** Where it came from, if it is an edit of another call. */
  readonly edit?: EditOrigin | undefined;
}

/** For how many seconds a question stays open and, if policy says, its last yes stays good. */
export interface Lifetimes {
  readonly ttl: number;
  readonly yesTtl?: number | undefined;
}

/** For how many seconds a question stays open, unless the gate or its policy says. */
export const defaultTtl = 600;

/** Unless policy says, a yes is good for an hour, and for no more than five minutes after its question's deadline. */
const defaultYes = { ttl: 3600, afterDeadline: 300 };

/** For how many seconds after it is proposed a call can run at most. This is the length of its issue window. */
export function longestLife({ ttl, yesTtl }: Lifetimes): number {
  return ttl + (yesTtl ?? defaultYes.afterDeadline);
}

/** For how many seconds a call's last yes is good at most. */
export function longestYes(lifetimes: Lifetimes): number {
  return lifetimes.yesTtl ?? Math.min(defaultYes.ttl, longestLife(lifetimes));
}

/** What a standing grant would cover, for how many seconds, and for how many calls. */
export interface GrantOffer {
  readonly label: string;
  readonly ttl: number;
  readonly uses: number;
}

/** A standing grant, as a call that it covers knows it. */
export interface UsedGrant {
  /** Its id in the store. */
  readonly id: string;
  readonly label: string;
  /** Who made it. */
  readonly by: readonly string[];
  /** What policy would have asked for. */
  readonly policy: Policy;
}

/** What an edit takes over from the call that it replaces. */
export interface EditOrigin {
  /** The editor. */
  readonly by: string;
  /** Who confirms the edit and how soon, if policy would allow it. */
  readonly policy: Policy;
  readonly lifetimes: Lifetimes;
  /** Whether the call that was edited had been left to a background worker. */
  readonly background: boolean;
}
