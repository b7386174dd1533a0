/** A tool's schema, of whatever library, as the gate uses it. */
import type { Json, JsonObject } from "../../protocol/json.ts";
import { isSecret, mapSchema, type Outline, outlineOf, placesIn } from "../presentation/schema.ts";
import { type Ark, fromArktype } from "./libraries/arktype.ts";
import { fromJsonSchema } from "./libraries/json-schema.ts";
import { type Converted, UnfitSchema } from "./libraries/library.ts";
import { fromStandard, hasJsonSchema, isStandard } from "./libraries/standard.ts";
import { fromValibot } from "./libraries/valibot.ts";
import { fromZod, isZod, jsonSchemaOf } from "./libraries/zod.ts";
import type { ToolSchema } from "./tool.ts";

/** All that is worked out about the schema of a tool's arguments. */
export interface ArgumentSchema extends Converted {
  /** The JSON Schema that a model is given. */
  readonly listed: JsonObject;
  readonly identity: Json;
  /** The outlines of what it takes and of what it gives. */
  readonly takes: Outline;
  readonly gives: Outline;
  readonly hasSecrets: boolean;
  readonly takesDates: boolean;
  /** Whether any part gives a Date, or is a transform, which may. */
  readonly mayGiveDates: boolean;
}

// Converting a schema is most of the cost of making a gate, and some applications make one for each request.
const known = new WeakMap<ToolSchema, ArgumentSchema>();

/**
 * @param what - Names the schema in an error, as in `tools.pay.schema`.
 * @throws TypeError that names the field, if the schema cannot work.
 */
export function readSchema(what: string, schema: ToolSchema): ArgumentSchema {
  const read = known.get(schema) ?? naming(what, () => describe(convert(schema)));
  // A plain object may be edited before it is used again.
  if (isStandard(schema)) known.set(schema, read);
  return read;
}

/** The JSON Schema of what a tool returns. It throws as {@link readSchema} does. */
export function readOutputSchema(what: string, schema: ToolSchema): JsonObject {
  return naming(what, () => withoutMarks(isZod(schema) ? jsonSchemaOf(schema, "output") : convert(schema).output));
}

function convert(schema: ToolSchema): Converted {
  if (isZod(schema)) return fromZod(schema);
  if (!isStandard(schema)) return fromJsonSchema(schema);
  const { vendor } = schema["~standard"];
  if (!hasJsonSchema(schema)) {
    const remedy = remedies[vendor] ?? "use a release that has Standard JSON Schema";
    throw new UnfitSchema(
      `expected a schema that can give its JSON Schema, got one of ${vendor} that cannot: ${remedy}`,
    );
  }
  // The vendor's name says which library made it.
  if (vendor === "arktype") return fromArktype(schema as Ark);
  return vendor === "valibot" ? fromValibot(schema) : fromStandard(schema);
}

const remedies: Readonly<Record<string, string>> = {
  valibot: "wrap it in toStandardJsonSchema() of @valibot/to-json-schema",
  zod: "use zod 4",
};

function describe(converted: Converted): ArgumentSchema {
  const { input, output } = converted;
  const [taken, given] = [placesIn(input), placesIn(output)];
  const unfit = [...taken, ...given].find(({ part }) => part["x-unfit"]);
  if (unfit) throw new UnfitSchema(String(unfit.part["x-unfit"]), unfit.field);

  const hasSecrets = [...taken, ...given].some(({ part }) => isSecret(part));
  return {
    ...converted,
    // A secret field's default is a secret too.
    listed: withoutMarks(hasSecrets ? withoutDefaults(input) : input),
    // Defaults may be random, and what they filled in is bound with the arguments anyway.
    identity: converted.identity ?? [withoutDefaults(input), withoutDefaults(output)],
    takes: outlineOf(input),
    gives: outlineOf(output),
    hasSecrets,
    takesDates: taken.some(({ part }) => part["x-date"]),
    mayGiveDates: given.some(({ part }) => part["x-date"] || part["x-computed"]),
  };
}

function naming<Value>(what: string, read: () => Value): Value {
  try {
    return read();
  } catch (cause) {
    const field = cause instanceof UnfitSchema && cause.field.length > 0 ? `, field ${cause.field.join(".")}` : "";
    const message = `${what}${field}: ${cause instanceof Error ? cause.message : String(cause)}`;
    throw new TypeError(message, cause instanceof UnfitSchema ? {} : { cause });
  }
}

export function withoutDefaults(schema: JsonObject): JsonObject {
  return mapSchema(schema, ({ default: _, ...part }) => part);
}

export function withoutMarks(schema: JsonObject): JsonObject {
  return mapSchema(schema, ({ "x-date": _, "x-computed": __, "x-unfit": ___, ...part }) => part);
}
