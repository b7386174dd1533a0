/** JSON Schemas: how to walk one, and the part of one that says how a value is shown. */
import { decodeJson } from "../../protocol/decode.ts";
import { isJsonObject, type Json, type JsonObject } from "../../protocol/json.ts";

/**
 * The keywords of a JSON Schema that prompts need, as draft 2020-12 has them, and three marks of our own. Each `$ref`
 * names one of the root's `$defs`. Outlines are stored with calls, so later releases must read every keyword here.
 */
export interface Outline {
  readonly title?: string;
  readonly description?: string;
  readonly secret?: true;
  /** The value is a Date, written as text. */
  readonly "x-date"?: true;
  /** The value is what a transform gave, and so may be anything. */
  readonly "x-computed"?: true;
  readonly type?: string | readonly string[];
  readonly enum?: readonly Json[];
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, Outline>>;
  readonly patternProperties?: Readonly<Record<string, Outline>>;
  readonly additionalProperties?: Outline | false;
  readonly propertyNames?: Outline;
  readonly prefixItems?: readonly Outline[];
  readonly items?: Outline;
  readonly allOf?: readonly Outline[];
  readonly anyOf?: readonly Outline[];
  readonly oneOf?: readonly Outline[];
  readonly $ref?: string;
  readonly $defs?: Readonly<Record<string, Outline>>;
}

/** Whether a schema, or its metadata, is marked secret. Any mark but `false` counts. */
export function isSecret(schema: object): boolean {
  return "secret" in schema && schema.secret !== undefined && schema.secret !== false;
}

/** The keywords through which a mark reaches a value. */
export const followedKeywords: ReadonlySet<string> = new Set(
  "properties patternProperties additionalProperties propertyNames prefixItems items additionalItems allOf anyOf oneOf $ref".split(
    " ",
  ),
);
const keywordsOfNames = new Set(
  "properties patternProperties $defs definitions dependentSchemas dependencies".split(" "),
);
const keywordsOfData = new Set("const enum default examples dependentRequired".split(" "));

/** A copy of a schema in which `change` has been applied to every part, the innermost first. */
export function mapSchema(schema: JsonObject, change: (part: JsonObject) => JsonObject): JsonObject {
  const within = (value: Json): Json => {
    if (isJsonObject(value)) return mapSchema(value, change);
    return Array.isArray(value) ? value.map(within) : value;
  };
  const copy = mapMembers(schema, (value, keyword) => {
    if (keywordsOfData.has(keyword)) return value;
    return keywordsOfNames.has(keyword) && isJsonObject(value) ? mapMembers(value, within) : within(value);
  });
  return change(copy);
}

/** A part of a schema, and the way to it from the root. */
export interface SchemaPart {
  readonly part: JsonObject;
  /** The names of the properties on the way. */
  readonly field: readonly string[];
  readonly keywords: readonly string[];
}

/** Every part that can apply to a value, each once, through references too. It does not look into one that `isClosed`. */
export function placesIn(root: JsonObject, isClosed = (_: JsonObject) => false, start = root): SchemaPart[] {
  const places: SchemaPart[] = [];
  const seen = new Set<JsonObject>();
  const visit = (part: Json | undefined, field: readonly string[], keywords: readonly string[]): void => {
    if (Array.isArray(part)) for (const item of part) visit(item, field, keywords);
    if (!isJsonObject(part) || seen.has(part)) return;
    seen.add(part);
    places.push({ part, field, keywords });
    if (isClosed(part)) return;
    for (const [keyword, value] of Object.entries(part)) {
      if (keywordsOfData.has(keyword) || keyword === "$defs" || keyword === "definitions") continue;
      const way = [...keywords, keyword];
      if (keyword === "$ref") visit(resolve(root, String(value)), field, way);
      else if (!keywordsOfNames.has(keyword)) visit(value, field, way);
      else for (const [name, inner] of Object.entries(value ?? {})) visit(inner, [...field, name], way);
    }
  };
  visit(start, [], []);
  return places;
}

/** What a reference of the form `#/a/b` leads to. zod leaves such a pointer as it is, and others percent-encode it. */
export function resolve(root: JsonObject, reference: string): Json | undefined {
  const follow = (pointer: string): Json | undefined => {
    const [start, ...steps] = pointer.split("/");
    return steps.reduce<Json | undefined>(
      (parent, step) =>
        Object.getOwnPropertyDescriptor(parent ?? {}, step.replaceAll("~1", "/").replaceAll("~0", "~"))?.value,
      start === "#" ? root : undefined,
    );
  };
  return follow(reference) ?? follow(reference.replace(/(?:%[\da-f]{2})+/gi, decodeURIComponent));
}

/** The outline of a JSON Schema of any draft. A reference that is no pointer into it says nothing. */
export function outlineOf(root: JsonObject): Outline {
  const targets: JsonObject[] = [];
  const nameOf = (target: JsonObject) =>
    targets.includes(target) ? targets.indexOf(target) : targets.push(target) - 1;
  const one = (part: Json | undefined) => (isJsonObject(part) ? outline(part) : undefined);
  const each = (parts: Json | undefined) => (Array.isArray(parts) ? parts.map((part) => one(part) ?? {}) : undefined);
  const named = (parts: Json | undefined) =>
    isJsonObject(parts) ? mapMembers(parts, (part) => one(part) ?? {}) : undefined;
  const text = (value: Json | undefined) => (typeof value === "string" ? value : undefined);

  function outline(part: JsonObject): object {
    const target = typeof part.$ref === "string" ? resolve(root, part.$ref) : undefined;
    return {
      title: text(part.title),
      description: text(part.description),
      secret: isSecret(part) || undefined,
      "x-date": part["x-date"],
      "x-computed": part["x-computed"],
      type: part.type,
      enum: part.const === undefined ? part.enum : [part.const],
      required: Array.isArray(part.required) ? part.required : undefined,
      properties: named(part.properties),
      patternProperties: named(part.patternProperties),
      additionalProperties: part.additionalProperties === false ? false : one(part.additionalProperties),
      propertyNames: one(part.propertyNames),
      // Before draft 2020-12, a tuple was a list of `items`, and then `additionalItems`.
      prefixItems: each(part.prefixItems ?? part.items),
      items: one(Array.isArray(part.items) ? part.additionalItems : part.items),
      allOf: each(part.allOf),
      anyOf: each(part.anyOf),
      oneOf: each(part.oneOf),
      $ref: isJsonObject(target) ? `#/$defs/${nameOf(target)}` : undefined,
    };
  }

  const top = outline(root);
  const $defs: Record<number, object> = {};
  // The list grows as its members are read.
  for (const [name, target] of targets.entries()) $defs[name] = outline(target);
  // The round trip drops the keywords that are undefined.
  return asJson(targets.length > 0 ? { ...top, $defs } : top);
}

/** A copy of a schema that is plain JSON, and that nobody else holds. */
export function asJson(schema: unknown): JsonObject {
  return decodeJson(JSON.stringify(schema));
}

/** A copy of an object, with the same keys in the same order. */
export function mapMembers<Value, Made>(
  object: Readonly<Record<string, Value>>,
  change: (value: Value, key: string) => Made,
): Record<string, Made> {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}
