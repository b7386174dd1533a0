/** A gate's public methods, by who calls them. */

import type { HostKey, KeySet } from "../../receipts/format.ts";
import type { Edit, EditResult } from "../edits/edit.ts";
import type { Grant, RevokeResult } from "../grants/grants.ts";
import type { Person } from "../lifecycle/indexes.ts";
import type { Prompt } from "../presentation/prompt.ts";
import type { Period } from "../receipts/receipts.ts";
import type { ToolListing } from "../tools/registry.ts";
import type { Answer, AnswerResult } from "./answers.ts";
import type { AskedCallInFull, AskedFilter, AskedPage } from "./asked.ts";
import type { CallFilter, CallPage, FoundCall } from "./calls.ts";
import type { History } from "./history.ts";
import type { AgentCall } from "./identify.ts";
import type { Schemas } from "./options.ts";
import type { Paging } from "./pages.ts";
import type { Prompts } from "./prompts.ts";
import type { Pruned } from "./prune.ts";
import type { Resolution, ResolveResult } from "./resolve.ts";
import type { CheckResult, DispatchResult } from "./results.ts";

declare const schemas: unique symbol;

/** For the code that serves the model. Nothing here approves, and nothing that it returns can. */
export interface AgentSide<Context = unknown, Of extends Schemas = Schemas> {
  /** Never set. It tells the compiler the tools' schemas, so that an integration can keep their types. */
  readonly [schemas]?: Of;
  /** The tools, as a model is told of them. */
  readonly tools: readonly ToolListing[];
  /** Takes a call as far as it can go. It can be repeated: it asks once, runs once, and then reports the outcome. */
  dispatch(call: AgentCall<Context>): Promise<DispatchResult>;
  /** `dispatch` without the run, for a framework's approval hook. */
  check(call: AgentCall<Context>): Promise<CheckResult>;
  /** Where this call stands, or the edit that took its place, if it is stored. It neither proposes nor runs it. */
  find(call: AgentCall<Context>): Promise<FoundCall | undefined>;
}

/** For the code that serves people. Each `by` must come from the application's own login. */
export interface HumanSide<Context = unknown> {
  /**
   * The open questions that this person is to answer, the earliest deadline first.
   *
   * Without `page`, it gives them all. With it, it gives one page; while the array has a `next`, pass that as `after`.
   *
   * @throws RangeError if no page is asked for, and they hold more than 32 MiB.
   */
  pending(approver: Person, page?: Paging): Promise<Prompts>;
  /** The open question of this call or of its edit, to be shown to an approver alone. It never proposes the call. */
  prompt(call: AgentCall): Promise<Prompt | undefined>;
  /**
   * Records an answer. It runs nothing: dispatch the call again for that.
   *
   * | When | Result |
   * |---|---|
   * | The first answer | `affirmed`, `declined` or `dismissed`; `endorsed` if a quorum needs more |
   * | The same answer again | The recorded status |
   * | A no or a dismissal after a yes, before the call is consumed (cleared to run) | `withdrawn` |
   * | A no after consumption, or a yes after the call has ended without running | Refused: `too_late`. The message says which |
   * | A first answer at or after the deadline | Refused: `challenge_expired` |
   * | Another person, another digest, or any other response | Refused, and the question stays open |
   * | `grant: true`, where the prompt has no `grant` | Refused: `no_grant_offered`, and the question stays open |
   *
   * Workers' clocks may differ by up to five seconds, and a yes still counts at once. A worker that is further behind
   * refuses a yes as `not_yet_valid`, or finds the call `unavailable`, until it has caught up. It always takes a no.
   */
  respond(answer: Answer): Promise<AnswerResult>;
  /**
   * Replaces a call with one that has other arguments, and gives that call's prompt. It still needs its yes: from the
   * approvers that policy names for the new arguments, or from the old ones where policy would allow it. The schema
   * parses the edit, so this gate must have the tool.
   *
   * An edit that fails the schema or one of the tool's look-ups, or that policy or an extension denies, is refused, and
   * the old question stays open.
   */
  edit(edit: Edit<Context>): Promise<EditResult>;
  /** Takes a call back, even after a yes, as its caller or its approver. The agent is given the `reason`. */
  withdraw(request: Pick<Answer, "id" | "by" | "reason">): Promise<AnswerResult>;
  /** One page of the calls that this person was asked about and that are not yet pruned, whoever has answered. */
  calls(approver: Person, filter: AskedFilter): Promise<AskedPage>;
  /** One of those calls, with its prompt. */
  call(request: { readonly id: string; readonly by: Person }): Promise<AskedCallInFull | undefined>;
  /** What happened to a call, for its caller or its approver. */
  history(request: { readonly id: string; readonly by: Person }): Promise<History | undefined>;
  /** The standing grants in force for this person's agents, or for calls that they would be asked about. */
  grants(person: Person): Promise<Grant[]>;
  /** Ends one of those grants. */
  revoke(request: { readonly id: string; readonly by: Person }): Promise<RevokeResult>;
}

/** For the application itself, on its own authority. */
export interface HostSide<Context = unknown> {
  /**
   * Dispatches a stored call by its id, with the arguments that were stored. A `context` was never stored, so give one
   * if the tool needs it. Never dispatch a history's `params` in place of this: the schema has already parsed them, so
   * they may differ from what was sent, and make another call.
   */
  resume(id: string, options?: Pick<AgentCall<Context>, "context" | "signal">): Promise<DispatchResult>;
  /**
   * One page of the calls that are not yet pruned. The status `ready` lists those that may run and have not, and
   * `edited` those that were replaced.
   */
  calls(filter?: CallFilter): Promise<CallPage>;
  /** Records what became of a call whose outcome is `unknown`. It never runs again. */
  resolve(id: string, resolution: Resolution): Promise<ResolveResult>;
  /** Takes any call back. */
  withdraw(id: string): Promise<AnswerResult>;
  /** What happened to any call. */
  history(id: string): Promise<History | undefined>;
  /** Ends any standing grant. */
  revoke(id: string): Promise<RevokeResult>;
  /** The Host's signed account of a call, as a compact JWS, once the call has ended and until it is pruned. */
  receipt(id: string): Promise<string | undefined>;
  /**
   * The receipts of the calls whose status last changed in a period, as lines of JSON that each end in a line feed. So
   * a call whose outcome was `unknown` comes again in the period in which it is resolved.
   */
  receipts(period?: Period): AsyncIterable<string>;
  /** The public keys that check this Host's receipts, one for each secret. */
  keys(): KeySet<HostKey>;
  /**
   * Ends the calls whose time is up, and drops the arguments and values of those that finished more than `olderThan`
   * seconds ago (a week by default). Each keeps its end for good, so it never runs again.
   *
   * It goes by each call's stored deadline. A call that was asked about ends as `expired`. An allowed call that only
   * went through `check` is `withdrawn`, `ttl` plus 300 seconds after it was proposed. A call whose outcome is
   * `unknown` is kept whole until it is resolved.
   */
  prune(options?: { readonly olderThan?: number }): Promise<Pruned>;
}

/** A gate. Its methods reject with a `StoreError` if the store fails or holds a damaged record. */
export interface Gate<Context = unknown, Of extends Schemas = Schemas> {
  readonly agent: AgentSide<Context, Of>;
  readonly human: HumanSide<Context>;
  readonly host: HostSide<Context>;
}
