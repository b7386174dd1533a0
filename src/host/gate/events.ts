/** What a gate tells its application. The stored record is the authority: an event is lost if its worker dies. */
import type { Outcome } from "../../kernel/index.ts";
import type { EpochSeconds, Principal, Warning } from "../../protocol/values.ts";
import type { Ending, Person } from "../lifecycle/indexes.ts";
import type { GateRefusal } from "./refused.ts";

/** Which call an event is about. No event holds a call's arguments or its value. */
export interface CallSummary {
  /** The id that its prompt has. */
  readonly id: string;
  readonly tool: string;
  readonly principal: Readonly<Principal>;
  readonly key: string;
}

/** What a person can answer. */
export type Response = "affirmative" | "negative" | "dismissed";

/**
 * Something that happened to a stored call.
 *
 * | `type` | Says |
 * |---|---|
 * | `warned` | What extensions said of a new call, whether or not anyone is asked |
 * | `asked` | That a question was stored. There is one event for each approver |
 * | `answered` | Who answered, and what |
 * | `granted` | That a standing grant was made, and its id |
 * | `consumed` | That the call was cleared to run |
 * | `settled` | How its tool ended. After `unknown`, a second one may give the real outcome |
 * | `ended` | How it ended without running |
 */
export type CallEvent =
  | { readonly type: "asked"; readonly approver: string; readonly expiresAt: EpochSeconds }
  | { readonly type: "warned"; readonly warnings: readonly Warning[] }
  | { readonly type: "answered"; readonly by: Person; readonly response: Response }
  | { readonly type: "granted"; readonly grant: string; readonly expiresAt: EpochSeconds }
  | { readonly type: "consumed" }
  | { readonly type: "settled"; readonly outcome: Outcome }
  | { readonly type: "ended"; readonly status: Ending };

/** Something that was not done. */
export type TroubleEvent =
  | { readonly type: "refused"; readonly refusal: GateRefusal; readonly by: Person }
  | {
      /** The application's own code threw, hung or returned nonsense, or the store failed where nobody can be told. */
      readonly type: "fault";
      readonly message: string;
      /** What was thrown. It is left out for a tool with a secret field, which it might repeat. */
      readonly cause?: unknown;
    };

/** What `onEvent` receives. */
export type GateEvent = { readonly at: EpochSeconds } & (
  | (CallEvent & { readonly call: CallSummary })
  | (TroubleEvent & { readonly call?: CallSummary | undefined })
);

/** Calls a listener without waiting for it. Its failure is a process warning, and changes nothing. */
export async function notify(listener: (event: GateEvent) => unknown, event: GateEvent): Promise<void> {
  try {
    await listener(event);
  } catch (error) {
    warn(`onEvent failed on the event "${event.type}"`, error);
  }
}

/** Prints a fault on standard error, in the way in which Node prints its own warnings. */
export function warn(message: string, cause: unknown): void {
  process.emitWarning(cause === undefined ? message : `${message}: ${messageOf(cause)}`, "CountersignWarning");
}

/** The text of something thrown, which need not be an Error, nor even printable. */
export function messageOf(thrown: unknown): string {
  try {
    return String(Object(thrown).message ?? thrown).toWellFormed();
  } catch {
    return "a value that cannot be printed";
  }
}
