/** What the steps of one `dispatch`, `check` or `resume` share. */
import type { Call } from "../../kernel/index.ts";
import type { Sent } from "../intake.ts";
import type { EditOrigin } from "../lifecycle/notes.ts";
import type { Host } from "./host.ts";
import type { CheckResult } from "./results.ts";

/** One request to take a call further. */
export interface CallRequest {
  readonly host: Host;
  /** False for `check`. */
  readonly mayRun: boolean;
  readonly context: unknown;
  readonly signal: AbortSignal | undefined;
  /** Whether a call that has to wait is left to a background worker. */
  readonly background?: boolean | undefined;
  /** True for `resume`, whose process need not have every tool. */
  readonly isResumed?: boolean;
}

/** A call as it came in, which the store may not have yet. */
export interface NewCall {
  readonly call: Call;
  readonly sent: Sent;
  readonly edit?: EditOrigin | undefined;
}

/** Another worker changed the call first, so its records must be read again. */
export const readAgain = Symbol("read again");

/** What the agent is told, unless the call must be read again. */
export type ResultOrRetry = CheckResult | typeof readAgain;
