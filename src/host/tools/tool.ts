import { z } from "zod";
import type { capability, Principal } from "../../protocol/values.ts";
import type { Details } from "../presentation/layout.ts";

/** A time-out that a timer can hold: about 23 days at most. */
export const timeout = z.number().positive().max(2_000_000);

/** What a tool is told about a call, besides its arguments. */
export interface CallDetails<Context = unknown> {
  readonly principal: Readonly<Principal>;
  /** What was given to this `dispatch`. It is neither bound nor stored, so the approver has not seen it. */
  readonly context: Context;
  readonly signal: AbortSignal | undefined;
}

/** What `run` is told about its call. */
export interface RunDetails<Context = unknown> extends CallDetails<Context> {
  /** The call's id, as in prompts and events. It suits as an idempotency key for another service. */
  readonly id: string;
  /** Aborts when the caller's signal does, or when the tool's time is up. */
  readonly signal: AbortSignal;
}

declare const needs: unique symbol;

/** Tells the compiler which context a tool takes. Nothing of it exists at run time. */
export interface Needs<Context> {
  /** Never set. */
  readonly [needs]?: (context: Context) => void;
}

/** Something that an agent can ask to run. How risky it is, is said elsewhere: in the gate's `risk`. */
export interface Tool<Schema extends z.ZodType = z.ZodType, Context = unknown> extends Needs<Context> {
  /** What it does. The model reads this, and it is the title of the prompt. */
  readonly description: string;
  /** Its arguments, which must be JSON once parsed. Wrap a field in `secret()` to withhold it. */
  readonly schema: Schema;
  /** Does the work. Its value is recorded as JSON. If it throws, the call has `failed`. */
  run(args: z.output<Schema>, details: RunDetails<Context>): unknown;
  /** Change it to void open questions when the tool changes in a way that its schema does not show. */
  readonly version?: string | number;
  /** What it may do. The approver sees these, and extensions read them. */
  readonly capabilities?: readonly z.input<typeof capability>[];
  /** What a call acts on. The approver sees these, so secret fields are withheld from `args`. */
  resources?(args: z.output<Schema>): readonly string[];
  /** The present version of what a call acts on. If it changes before the call runs, the yes is void. */
  resourceVersion?(
    args: z.output<Schema>,
    details: CallDetails<Context>,
  ): string | number | PromiseLike<string | number>;
  /** Facts for the approver that the application looks up. Secret fields are withheld from `args`. */
  details?(args: z.output<Schema>, details: CallDetails<Context>): Details | PromiseLike<Details>;
  /** A line for the model about a call that waits. Secret fields are withheld from `args`. */
  preview?(args: z.output<Schema>): string | PromiseLike<string>;
  /** For how many seconds it may run, in place of the gate's `timeout`. */
  readonly timeout?: number;
}

/**
 * Returns its argument, typed so that the schema's type flows to `run`.
 *
 * @example
 * const payInvoice = defineTool({
 *   description: "Pay an invoice",
 *   schema: z.object({ invoice: z.string(), cents: z.int() }),
 *   run: ({ invoice, cents }) => bank.pay(invoice, cents),
 * });
 */
export function defineTool<Schema extends z.ZodType, Context = unknown>(
  tool: Tool<Schema, Context>,
): Tool<Schema, Context> {
  return tool;
}
