/** A tool's JSON Schema, in the forms that frameworks take. None of them validates: the gate parses a call, once. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject, ToolListing } from "../host/index.ts";
import { decodeJson } from "../protocol/decode.ts";
import { isJsonObject, type Json, parseJson } from "../protocol/json.ts";

/** What a model writes for a tool that has this schema. */
export type InputOf<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferInput<Schema> : unknown;

/** A Standard Schema that describes a tool's input to the model, and leaves all parsing to the gate. */
export interface DescribedInput<Input = unknown> {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    /** Accepts anything, unchanged. */
    readonly validate: (value: unknown) => { value: Input };
    /** Each returns a fresh copy of the tool's JSON Schema. */
    readonly jsonSchema: Readonly<Record<"input" | "output", () => JsonObject>>;
    /** For the compiler alone. */
    readonly types?: { readonly input: Input; readonly output: Input };
  };
}

// Tools are made anew for each request, from the same schemas.
const schemaTexts = new WeakMap<JsonObject, string>();

export function describedInput(inputSchema: JsonObject): DescribedInput {
  const text = schemaTexts.get(inputSchema) ?? JSON.stringify(inputSchema);
  schemaTexts.set(inputSchema, text);
  // Frameworks edit the schema that they are given.
  const copy = (): JsonObject => decodeJson(text);
  const jsonSchema = { input: copy, output: copy };
  return { "~standard": { version: 1, vendor: "countersign", validate: (value) => ({ value }), jsonSchema } };
}

/**
 * A copy of a tool's schema that says `type: "object"` at its top, as providers demand even of a union of objects.
 *
 * @throws TypeError if the tool takes no object.
 */
export function objectSchema({ name, inputSchema }: ToolListing): JsonObject & { type: "object" } {
  if (admitsObjects(inputSchema)) return { ...structuredClone(inputSchema), type: "object" };
  throw new TypeError(
    `the tool ${name} cannot be served: expected a schema of an object, as arguments always are here`,
  );
}

function admitsObjects(schema: Json): boolean {
  if (!isJsonObject(schema)) return schema === true;
  if (schema.type !== undefined) return schema.type === "object";
  const choices = schema.anyOf ?? schema.oneOf;
  return !Array.isArray(choices) || choices.some(admitsObjects);
}

/** Arguments that a framework has parsed. The gate reads a bare string as JSON text, which would parse it twice. */
export function parsedArguments(input: unknown): unknown {
  return typeof input === "string" ? JSON.stringify(input) : input;
}

/** Why the gate would refuse a text that `JSON.parse` may take, if it would. */
export function ambiguityOf(text: string): string | undefined {
  const read = parseJson(text);
  // Reading stops at the first fault, so any other refusal may have a duplicate key behind it.
  return read.ok || read.refusal === "invalid_json" ? undefined : (read.detail ?? read.refusal);
}
