/** What the gate needs from a schema library, and the error for a schema that it cannot use. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Json, JsonObject } from "../../../protocol/json.ts";

/** A schema, in terms that are the same for every library. */
export interface Converted {
  /** The JSON Schema of what it takes. Both this and `output` carry the marks of an `Outline`. */
  readonly input: JsonObject;
  /** The JSON Schema of what it gives. */
  readonly output: JsonObject;
  validate(value: unknown): StandardSchemaV1.Result<unknown> | Promise<unknown>;
  /** Whether `validate` would accept a value, found by stopping at the first fault. */
  readonly accepts?: ((value: unknown) => boolean) | undefined;
  /** What stays the same for as long as the developer leaves the schema alone. The two JSON Schemas by default. */
  readonly identity?: Json;
}

/** A schema that cannot work. */
export class UnfitSchema extends Error {
  /** The names of the properties on the way to the fault. */
  readonly field: readonly string[];

  constructor(message: string, field: readonly string[] = []) {
    super(message);
    this.field = field;
  }
}

/** The JSON Schema of a Date: it travels as text. */
export const date = { type: "string", format: "date-time", "x-date": true } as const;

/** The JSON Schema of a type that JSON does not have. A tool that holds one is refused. */
export function notJson(type: string): { "x-unfit": string } {
  return { "x-unfit": `expected JSON or a Date, got ${type}: take a string, and convert it in run` };
}

export const asynchronous = "expected a synchronous schema, got an async function in it: look things up in risk or run";

export const movesASecret =
  "expected no transform over a secret field, which could copy it to a field that is shown: " +
  "transform each field by itself, or wrap the whole result in secret()";
