/** Valibot, through `toStandardJsonSchema` of @valibot/to-json-schema. The gate imports neither package. */
import type { JsonObject } from "../../../protocol/json.ts";
import { isSecret, mapSchema, placesIn, type SchemaPart } from "../../presentation/schema.ts";
import { asynchronous, type Converted, date, movesASecret, notJson, UnfitSchema } from "./library.ts";
import { convert, type Standard } from "./standard.ts";

/** A schema or an action of Valibot's. */
interface Item {
  readonly kind: string;
  readonly type: string;
  readonly async: boolean;
  readonly fallback?: unknown;
  readonly metadata?: object;
  "~run"(dataset: { value: unknown }, config: { abortEarly: boolean }): { issues?: unknown };
}

type JsonSchemaDraft = Record<string, unknown>;

/** What `v.pipe(schema, v.metadata({ secret: true }))` gives. */
export function valibotSecret<Schema extends object>(schema: Schema): Schema {
  return { ...schema, pipe: [schema, { kind: "metadata", type: "metadata", metadata: { secret: true } }] };
}

const typesBeyondJson = new Set([
  "bigint",
  "symbol",
  "map",
  "set",
  "file",
  "blob",
  "function",
  "promise",
  "nan",
  "instance",
]);
const changesNothing = new Set(["brand", "flavor", "readonly"]);
const ofTheValue = new Set(["type", "const", "enum", "required", "x-date"]);

export function fromValibot(schema: Standard): Converted {
  let outermost: Item | undefined;
  let marks = 0;
  const overrideSchema = ({
    valibotSchema: item,
    jsonSchema,
  }: {
    valibotSchema: Item;
    jsonSchema: JsonSchemaDraft;
  }) => {
    outermost = item;
    if (item.async) return { ...jsonSchema, "x-unfit": asynchronous };
    if (typeof item.fallback === "function" && item.fallback.length > 0) return { ...jsonSchema, "x-computed": true };
    if (typesBeyondJson.has(item.type)) return { ...jsonSchema, ...notJson(`a ${item.type}`) };
    return item.type === "date" ? { ...jsonSchema, ...date } : undefined;
  };
  const overrideAction = ({
    valibotAction: item,
    jsonSchema,
  }: {
    valibotAction: Item;
    jsonSchema: JsonSchemaDraft;
  }) => {
    if (item.async) return { ...jsonSchema, "x-unfit": asynchronous };
    // Each mark gets a number, so that one which goes missing is noticed.
    if (item.metadata && isSecret(item.metadata))
      return { ...jsonSchema, "x-marks": [jsonSchema["x-marks"] ?? [], ++marks].flat() };
    if (item.kind !== "transformation" || changesNothing.has(item.type)) return undefined;
    if (item.type === "to_bigint") return { ...jsonSchema, ...notJson("a bigint") };
    // What was known of the value no longer holds, but its labels and marks are kept.
    const kept = Object.fromEntries(Object.entries(jsonSchema).filter(([keyword]) => !ofTheValue.has(keyword)));
    return item.type === "to_date" ? { ...kept, ...date } : { ...kept, "x-computed": true };
  };

  // Checks that JSON Schema cannot state are left out of it. Valibot still makes them.
  const input = convert(schema, "input", { errorMode: "ignore", overrideSchema });
  // The schema that is converted last is the whole, unless that is one of the global definitions.
  const root = "$ref" in input ? undefined : outermost;
  // In this mode the whole of each pipe is converted, so no mark in it is lost.
  const output = convert(schema, "output", { errorMode: "ignore", typeMode: "ignore", overrideSchema, overrideAction });
  checkSecrets(input, output, marks);
  return {
    input,
    output: mapSchema(output, ({ "x-marks": _, ...part }) => part),
    validate: (value) => schema["~standard"].validate(value),
    accepts: root && ((value) => !root["~run"]({ value }, { abortEarly: true }).issues),
  };
}

function checkSecrets(input: JsonObject, output: JsonObject, marks: number): void {
  const isMarked = ({ part }: SchemaPart) => isSecret(part);
  for (const { part, field } of placesIn(output, isSecret)) {
    const isShownResult = part["x-computed"] && !isSecret(part);
    if (isShownResult && placesIn(output, undefined, part).some(isMarked)) throw new UnfitSchema(movesASecret, field);
  }
  // A later schema in a pipe takes the place of an earlier one, and of the marks in it.
  const kept = placesIn(output).filter(isMarked);
  if (new Set(kept.flatMap(({ part }) => part["x-marks"] ?? [])).size === marks) return;
  const lost = placesIn(input).find(
    (place) => isMarked(place) && !kept.some(({ field }) => `${field}` === `${place.field}`),
  );
  throw new UnfitSchema("expected no second schema in a pipe after one that holds a secret field", lost?.field);
}
