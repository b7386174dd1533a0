/**
 * The protocol as pure functions, one for each step: no clock, no I/O and no randomness.
 *
 * A step's first parameter is the last value that the Host retained, and every expectation is read from that value's
 * own chain, so that expectations cannot contradict each other. Its second is what was submitted, which may be
 * anything. `live` is the registry and policy snapshots as they are now, and `now` is whole epoch seconds: a check on
 * any other time fails.
 *
 * From step 2 on, the result is `{ ok: true, value }` or `{ ok: false, refusal }`. A step throws only for the Host's
 * own mistake, such as a retained value of the wrong kind. `withdraw`, `lapse`, `expire` and `invalidate` judge the
 * other ways in which a call can end.
 *
 * The rules about order and about the store need memory, and are kept by `Lifecycle`. So the kernel alone prevents no
 * replay: its Permit counts only once the call's end has been claimed, which `Lifecycle.consume` does.
 *
 * @module kernel
 */
export type { Refusal, RefusalCode, Result } from "../protocol/refusals.ts";
export type { EpochSeconds, Principal, Scope, Verdict, Warning } from "../protocol/values.ts";
export { Arguments } from "./arguments.ts";
export { type Authority, Boundary, type Role } from "./boundary.ts";
export { Call, type CallFields } from "./call.ts";
export { boundMessage, type Controlled, type Origin } from "./controlled.ts";
export { approversOf, canonicalPolicy, hasAttainableQuorum, isSamePolicy, type Policy, quorumOf } from "./policy.ts";
export { Secret } from "./secret.ts";
export { type Escalation, type Evaluation, propose, stricter } from "./steps/01-propose.ts";
export { require } from "./steps/02-require.ts";
export { type FreezeSubmission, freeze, type Terms } from "./steps/03-freeze.ts";
export { type ChallengeSubmission, challenge } from "./steps/04-challenge.ts";
export { type PresentSubmission, present } from "./steps/05-present.ts";
export { type RespondSubmission, respond, type Signature } from "./steps/06-respond.ts";
export { type ConfirmSubmission, confirm } from "./steps/07-confirm.ts";
export { qualify } from "./steps/08-qualify.ts";
export { type AuthorizeSubmission, authorize } from "./steps/09-authorize.ts";
export { authorizeDirect, type DirectSubmission } from "./steps/09-authorize-direct.ts";
export { bind } from "./steps/10-bind.ts";
export { type ValidateSubmission, validate } from "./steps/11-validate.ts";
export { type ConsumeSubmission, consume } from "./steps/12-consume.ts";
export { execute, type Outcome, type Run, settle } from "./steps/execution.ts";
export { expire, lapse } from "./steps/expire.ts";
export { invalidate, type Staleness } from "./steps/invalidate.ts";
export { type Withdrawer, withdraw } from "./steps/withdraw.ts";
export type * from "./values.ts";
export { type Yes, yesesOf } from "./yeses.ts";
