/**
 * The gate: tools that run only as policy and people allow, and at most once. Start at {@link createGate}.
 *
 * @module gate
 */
export type { Extension } from "../extensions/extension.ts";
export type { Json, JsonObject } from "../protocol/json.ts";
export type { RefusalCode } from "../protocol/refusals.ts";
export type { Capability, EpochSeconds, Principal, Scope, Verdict, Warning } from "../protocol/values.ts";
export {
  type Claim,
  type ClaimResult,
  type Cursor,
  type Listing,
  type Page,
  type Range,
  type Replacement,
  type Slots,
  type Store,
  type StoredCall,
  StoreError,
  type StoreFailure,
} from "../stores/store.ts";
export { type BackgroundWorker, startWorker, type WorkerOptions } from "./background/worker.ts";
export type { Edit, EditResult } from "./edits/edit.ts";
export type { Answer, AnswerResult } from "./gate/answers.ts";
export type { AskedCall, AskedCallInFull, AskedFilter, AskedPage } from "./gate/asked.ts";
export type { CallFilter, CallPage, FoundCall, ListedCall } from "./gate/calls.ts";
export type { CallEvent, CallSummary, GateEvent, Response, TroubleEvent } from "./gate/events.ts";
export { createGate } from "./gate/gate.ts";
export type { History, HistoryEntry } from "./gate/history.ts";
export type { AgentCall } from "./gate/identify.ts";
export type { CallOf, GateOptions, RiskCall, RiskFunction, Schemas } from "./gate/options.ts";
export { ToolError } from "./gate/outcome.ts";
export type { Paging } from "./gate/pages.ts";
export type { Prompts } from "./gate/prompts.ts";
export type { Pruned } from "./gate/prune.ts";
export { type GateRefusal, longestReason, type Refused } from "./gate/refused.ts";
export type { Resolution, ResolveResult } from "./gate/resolve.ts";
export type { CheckResult, DispatchResult } from "./gate/results.ts";
export type { Risk } from "./gate/risk.ts";
export type { AgentSide, Gate, HostSide, HumanSide } from "./gate/sides.ts";
export type { SignatureCheck } from "./gate/signatures.ts";
export type { Grant, RevokeResult } from "./grants/grants.ts";
export type { CallStatus, Ending, Person } from "./lifecycle/indexes.ts";
export { Ledger } from "./lifecycle/ledger.ts";
export { Lifecycle } from "./lifecycle/lifecycle.ts";
export type { Detail, Details } from "./presentation/details.ts";
export type { Field, Prompt } from "./presentation/prompt.ts";
export { promptStyles, renderHtml, renderJson, renderText } from "./presentation/render.ts";
export { askInTerminal, type Terminal } from "./presentation/terminal.ts";
export type { Period } from "./receipts/receipts.ts";
export type { ToolListing } from "./tools/registry.ts";
export { secret } from "./tools/secret.ts";
export {
  type ArgsOf,
  type CallDetails,
  defineTool,
  type RunDetails,
  type Tool,
  type ToolAnnotations,
  type ToolSchema,
} from "./tools/tool.ts";
