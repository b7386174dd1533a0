import type { Field } from "../../protocol/field.ts";
import type { EpochSeconds, Principal, Scope, Warning } from "../../protocol/values.ts";

export type { Field };

/**
 * A question for a person. It is plain JSON and grants nothing. Outside `fields` its strings are as the Host has
 * them, unescaped: resources and warnings can hold the agent's words, so show them through a rendering.
 */
export type Prompt = {
  /** Names the call in answers, events and histories. */
  readonly id: string;
  /** Says which presentation an answer is for. */
  readonly digest: string;
  /** What the tool does, in its developer's words. */
  readonly title: string;
  readonly tool: string;
  /** On whose behalf the agent asks. */
  readonly principal: Principal;
  /** The subject, of the principal's tenant, whom this prompt is for. */
  readonly approver: string;
  /** If more than one person may answer: all of them, sorted. */
  readonly approvers?: readonly string[];
  /** With `approvers`, how many different people must say yes. */
  readonly quorum?: number;
  /** With `approvers`, those who have said yes so far, the earliest first. */
  readonly agreed?: readonly string[];
  /** For how many seconds after the last yes the call can still run, at most. */
  readonly yesTtl?: number;
  /** If the call is an edit of another: who made it. */
  readonly editedBy?: string;
  /** If a yes may also allow later calls like this one: what "like this" means, for how many seconds and how often. */
  readonly grant?: { readonly label: string; readonly ttl: number; readonly uses: number };
  /** If a yes must be signed: the WebAuthn challenge, as base64url, with which `approver` says yes. */
  readonly challenge?: string;
  readonly scope: Scope;
  /** Every argument, and then any details. An application must show them all. */
  readonly fields: readonly Field[];
  readonly warnings: readonly Warning[];
  /** When the question closes. */
  readonly expiresAt: EpochSeconds;
};
