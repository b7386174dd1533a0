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
   * @throws RangeError if no page is asked for, and they hold more than 32 MiB.
   */
  pending(approver: Person, page?: Paging): Promise<Prompts>;
  /** The open question of this call or of its edit, to be shown to an approver alone. It never proposes the call. */
  prompt(call: AgentCall): Promise<Prompt | undefined>;
  /** Records an answer. A repeat returns what is on record, and a no after a yes withdraws the call if it has not run. */
  respond(answer: Answer): Promise<AnswerResult>;
  /** Replaces a call with one that has other arguments, and gives that call's prompt. It still needs its yes. */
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
  /** Dispatches a stored call by its id, with the arguments that were stored. A `context` was never stored. */
  resume(id: string, options?: Pick<AgentCall<Context>, "context" | "signal">): Promise<DispatchResult>;
  /** One page of the calls that are not yet pruned. */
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
  /** The receipts of a period, as lines of JSON that each end in a line feed. */
  receipts(period?: Period): AsyncIterable<string>;
  /** The public keys that check this Host's receipts, one for each secret. */
  keys(): KeySet<HostKey>;
  /**
   * Ends the calls whose time is up, and drops the arguments and values of those that finished more than `olderThan`
   * seconds ago (a week by default). Each keeps its end for good, so it never runs again.
   */
  prune(options?: { readonly olderThan?: number }): Promise<Pruned>;
}

/** A gate. Its methods reject with a `StoreError` if the store fails or holds a damaged record. */
export interface Gate<Context = unknown, Of extends Schemas = Schemas> {
  readonly agent: AgentSide<Context, Of>;
  readonly human: HumanSide<Context>;
  readonly host: HostSide<Context>;
}
