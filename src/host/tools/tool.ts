import type { StandardSchemaV1 } from "@standard-schema/spec";
import { z } from "zod";
import type { JsonObject } from "../../protocol/json.ts";
import type { capability, Principal } from "../../protocol/values.ts";
import type { Details } from "../presentation/details.ts";

/** A time-out that a timer can hold: about 23 days at most. */
export const timeout = z.number().positive().max(2_000_000);

/** A Standard Schema that can give its JSON Schema (zod, Valibot, ArkType), or a plain JSON Schema. */
export type ToolSchema = StandardSchemaV1 | object;

/** The arguments that a schema gives. */
export type ArgsOf<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Schema> : JsonObject;

/** Hints about a tool for MCP clients. They are listed, and decide nothing. */
export interface ToolAnnotations {
  readonly title?: string | undefined;
  readonly readOnlyHint?: boolean | undefined;
  readonly destructiveHint?: boolean | undefined;
  readonly idempotentHint?: boolean | undefined;
  readonly openWorldHint?: boolean | undefined;
}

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
export interface Tool<Schema extends ToolSchema = ToolSchema, Context = unknown> extends Needs<Context> {
  /** What it does, for the model. */
  readonly description: string;
  /** What it does, for people: the heading of its prompts. The description by default. */
  readonly title?: string | undefined;
  /** Its arguments, which must be JSON and Dates once parsed. Wrap a field in `secret()` to withhold it. */
  readonly schema: Schema;
  /** What it returns. This is listed for the model, and the gate does not check it. */
  readonly outputSchema?: ToolSchema | undefined;
  readonly annotations?: ToolAnnotations | undefined;
  /** What an integration keeps with a tool, such as the AI SDK's `toModelOutput`. It is listed as it is, and not bound. */
  readonly extras?: Readonly<Record<string, unknown>>;
  /** Does the work. Its value is recorded as JSON. If it throws, the call has `failed`. */
  run(args: ArgsOf<Schema>, details: RunDetails<Context>): unknown;
  /** Change it to void open questions when the tool changes in a way that its schema does not show. */
  readonly version?: string | number;
  /** What it may do. The approver sees these, and extensions read them. */
  readonly capabilities?: readonly z.input<typeof capability>[];
  /** What a call acts on. The approver sees these, so secret fields are withheld from `args`. */
  resources?(args: ArgsOf<Schema>): readonly string[];
  /** The present version of what a call acts on. If it changes before the call runs, the yes is void. */
  resourceVersion?(args: ArgsOf<Schema>, details: CallDetails<Context>): string | number | PromiseLike<string | number>;
  /** Facts for the approver that the application looks up. Secret fields are withheld from `args`. */
  details?(args: ArgsOf<Schema>, details: CallDetails<Context>): Details | PromiseLike<Details>;
  /** A line for the model about a call that waits. Secret fields are withheld from `args`. */
  preview?(args: ArgsOf<Schema>): string | PromiseLike<string>;
  /** For how many seconds it may run, in place of the gate's `timeout`. */
  readonly timeout?: number;
  /** Lets a yes also allow later calls like this one: a standing grant. */
  readonly grant?: {
    /** What "like this" means: calls with the same label. With none, no grant is offered. Secret fields are withheld from `args`. */
    label(args: ArgsOf<Schema>): string | undefined;
    /** For how many seconds a grant lasts. An hour by default. */
    readonly ttl?: number;
    /** How many calls it allows: 10 by default, and 1,000 at most. */
    readonly uses?: number;
  };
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
export function defineTool<Schema extends ToolSchema, Context = unknown>(
  tool: Tool<Schema, Context>,
): Tool<Schema, Context> {
  return tool;
}
