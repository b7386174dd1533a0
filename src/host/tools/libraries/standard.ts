/** Any library that has Standard Schema and Standard JSON Schema. */
import { types } from "node:util";
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject } from "../../../protocol/json.ts";
import { asJson, isSecret, placesIn } from "../../presentation/schema.ts";
import { asynchronous, type Converted, UnfitSchema } from "./library.ts";

/** A Standard Schema that can give its JSON Schema. */
export type Standard = StandardSchemaV1 & StandardJSONSchemaV1;

export function isStandard(schema: unknown): schema is StandardSchemaV1 {
  return Object(schema) === schema && "~standard" in Object(schema);
}

export function hasJsonSchema(schema: StandardSchemaV1): schema is Standard {
  return "jsonSchema" in schema["~standard"];
}

export function convert(
  schema: Standard,
  io: "input" | "output",
  libraryOptions?: Record<string, unknown>,
): JsonObject {
  return asJson(schema["~standard"].jsonSchema[io]({ target: "draft-2020-12", libraryOptions }));
}

/** A library of which nothing more is known than the standard says. */
export function fromStandard(schema: Standard): Converted {
  const { vendor } = schema["~standard"];
  const validate = (value: unknown) => schema["~standard"].validate(value);
  const [input, output] = [convert(schema, "input"), convert(schema, "output")];
  const marked = [...placesIn(input), ...placesIn(output)].find(({ part }) => isSecret(part));
  if (marked) {
    const why = "the gate cannot see whether its transforms move one";
    throw new UnfitSchema(`expected no secret field in a schema of ${vendor}: ${why}`, marked.field);
  }
  if (types.isAsyncFunction(schema["~standard"].validate)) throw new UnfitSchema(asynchronous);
  return { input, output, validate };
}
