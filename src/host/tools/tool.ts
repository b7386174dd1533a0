import type { StandardSchemaV1 } from "@standard-schema/spec";
import { z } from "zod";
import type { JsonObject } from "../../protocol/json.ts";
import type { capability, Principal } from "../../protocol/values.ts";
import type { Details } from "../presentation/details.ts";

/** A time-out that a timer can hold: about 23 days at most. */
export const timeout = z.number().positive().max(2_000_000);

/**
 * A Standard Schema that can give its JSON Schema (zod, Valibot, ArkType), or a plain JSON Schema. A plain one
 * validates and changes nothing: it fills in no default, and `run` gets a {@link JsonObject}. Known formats are
 * checked, and each `$ref` must lead to a part of the same schema.
 *
 * **Dates.** For `z.date()`, `v.date()` or ArkType's `"Date"`, the model sends `2030-01-31`, which is midnight in UTC,
 * or a time with its offset, such as `2030-01-31T09:30:00+01:00`. For `z.coerce.date()`, a codec, a transform,
 * `v.toDate()` or `"string.date.iso.parse"`, it sends what that takes. A Date from a transform of zod's or Valibot's is
 * written with `-00:00` in place of `Z`, so that any process can tell it from a string. A morph of your own in ArkType
 * must declare a Date with `.to("Date")`, or its calls are refused with a `fault`.
 *
 * **Keys** keep the order in which the agent first sent them, whatever the schema's order. Those that the schema adds
 * come last. The same arguments in another order are the same call. As in any JavaScript object, keys that are whole
 * numbers come first.
 *
 * **Long lists.** Libraries report every fault that they find, which for a million bad items takes gigabytes. So
 * arguments with more than 10,000 values are first checked in a way that stops at one fault, and their refinements and
 * transforms may run twice. With another library than these three, they must have the types and required members of its
 * JSON Schema, before any coercion. In a plain JSON Schema after draft 4, a list with `uniqueItems` holds at most
 * 1,000.
 */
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
  /**
   * What it does, for people: the heading of its prompts. By default the annotations' `title`, or else the description.
   */
  readonly title?: string | undefined;
  /** Its arguments, which must be JSON and Dates once parsed. Wrap a field in `secret()` to withhold it. */
  readonly schema: Schema;
  /** What it returns. This is listed for the model, and the gate does not check it. */
  readonly outputSchema?: ToolSchema | undefined;
  readonly annotations?: ToolAnnotations | undefined;
  /** What an integration keeps with a tool, such as the AI SDK's `toModelOutput`. It is listed as it is, and not bound. */
  readonly extras?: Readonly<Record<string, unknown>>;
  /**
   * Does the work. Its value is recorded as `JSON.stringify` writes it, with each BigInt as a string of digits. If JSON
   * cannot hold it, as with a `Map` or a cycle, the call has `succeeded` with a `value` of `null` and a `message`. A
   * retry gets the same if the value has more than 8 MiB of JSON, which only the caller that ran it is given.
   *
   * If it throws, the call has `failed`, or is `unknown`: see {@link ToolError}.
   */
  run(args: ArgsOf<Schema>, details: RunDetails<Context>): unknown;
  /**
   * Change it to end open calls as `stale`, after a change that the gate cannot see: to `run`, a refinement, a
   * transform or a default value in a library's schema. A zod schema is compared as you wrote it, so an upgrade of zod
   * voids nothing. Other schemas are compared as JSON Schema.
   */
  readonly version?: string | number;
  /** What it may do. The approver sees these, and extensions read them. */
  readonly capabilities?: readonly z.input<typeof capability>[];
  /** What a call acts on. The approver sees these, so secret fields are withheld from `args`. */
  resources?(args: ArgsOf<Schema>): readonly string[];
  /** The present version of what a call acts on. If it changes before the call runs, the yes is void. */
  resourceVersion?(args: ArgsOf<Schema>, details: CallDetails<Context>): string | number | PromiseLike<string | number>;
  /**
   * Facts for the approver that the application looks up. Secret fields are withheld from `args`. It is called when the
   * question is made, and its result is stored with the question and bound by its digest. There may be 100 details, of
   * 4 MiB in all. If it throws, hangs or returns anything else, nobody is asked, and the call is `unavailable`.
   */
  details?(args: ArgsOf<Schema>, details: CallDetails<Context>): Details | PromiseLike<Details>;
  /**
   * A line for the model about a call that waits: the description by default. Secret fields are withheld from `args`.
   */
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
