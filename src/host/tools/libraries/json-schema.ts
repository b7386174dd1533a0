/** A plain JSON Schema, of any draft from 4 to 2020-12. It validates, and changes nothing. */
import { type OutputUnit, type SchemaDraft, type SchemaObject, Validator } from "@cfworker/json-schema";
import { copyJson, isJsonObject, type JsonObject } from "../../../protocol/json.ts";
import { followedKeywords, isSecret, mapSchema, placesIn, resolve } from "../../presentation/schema.ts";
import { type Converted, UnfitSchema } from "./library.ts";

export function fromJsonSchema(given: unknown): Converted {
  const copied = copyJson(given, { exactNumbers: true, dropsUndefined: true });
  if (!copied.ok || !isJsonObject(copied.value)) {
    const got = copied.ok ? "" : ` (${copied.detail})`;
    throw new UnfitSchema(`expected a Standard Schema, such as zod's, or a JSON Schema${got}`);
  }
  // Our own marks would make the schema change a value.
  const schema = mapSchema(copied.value, ({ "x-date": _, "x-computed": __, ...part }) => part);
  const draft = draftOf(schema);
  const checked = mapSchema(schema, ({ $schema: _, ...part }) => limitUniqueItems(part, draft));
  const validator = new Validator(checked, { defaultDraft: draft });
  checkParts(checked, validator);
  return {
    input: schema,
    output: schema,
    // Whoever gets the arguments may fill in a default, so here defaults count.
    identity: schema,
    validate(value) {
      const { valid, errors } = validator.validate(value);
      return valid ? { value } : { issues: issuesOf(errors) };
    },
  };
}

// Draft 7 only adds keywords to draft 6.
const drafts = new Map<string, SchemaDraft>([
  ["draft-04/schema", "4"],
  ["draft-06/schema", "7"],
  ["draft-07/schema", "7"],
  ["draft/2019-09/schema", "2019-09"],
  ["draft/2020-12/schema", "2020-12"],
]);

function draftOf(schema: JsonObject): SchemaDraft {
  const name = String(schema.$schema ?? "schema").replace(/^https?:\/\/json-schema\.org\/|#$/g, "");
  // MCP reads a schema that names no draft as 2020-12, but only older drafts have a list of `items`.
  if (name === "schema") return placesIn(schema).some(({ part }) => Array.isArray(part.items)) ? "7" : "2020-12";
  const draft = drafts.get(name);
  if (!draft) throw new UnfitSchema(`expected a draft from 4 to 2020-12 as $schema, got ${schema.$schema}`);
  return draft;
}

const longestUniqueList = { maxItems: 1000 };

/**
 * The validator compares every pair of items, which for the longest list would take minutes. Draft 4 has no `if`,
 * and so no limit.
 */
function limitUniqueItems(part: JsonObject, draft: SchemaDraft): JsonObject {
  const { uniqueItems, ...rest } = part;
  if (uniqueItems !== true || draft === "4") return part;
  // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
  const limited = { if: longestUniqueList, then: { uniqueItems }, else: longestUniqueList };
  return { ...rest, allOf: [...[rest.allOf ?? []].flat(), limited] };
}

const types = new Set(["null", "boolean", "integer", "number", "string", "array", "object"]);
const listKeywords = ["required", "enum", "allOf", "anyOf", "oneOf", "prefixItems"];

/** Finds now what would make the validator throw at a call, and any secret mark that prompts could not follow. */
function checkParts(root: JsonObject, validator: Validator): void {
  let hasSecrets = false;
  mapSchema(root, (part) => {
    hasSecrets ||= isSecret(part);
    return part;
  });
  for (const { part, field, keywords } of placesIn(root)) {
    const refuse = (message: string) => {
      throw new UnfitSchema(message, field);
    };
    const { $ref, pattern, patternProperties = {} }: SchemaObject = part;
    if ($ref !== undefined && validator.resolve($ref, part) === undefined) {
      refuse(`expected a $ref to a part of the tool's own schema, got ${$ref}`);
    }
    const isKnown = keywords.every((keyword) => followedKeywords.has(keyword));
    const noList = isKnown && listKeywords.find((keyword) => keyword in part && !Array.isArray(part[keyword]));
    if (noList) refuse(`expected a list as "${noList}"`);
    const unknownType = isKnown && [part.type ?? []].flat().find((type) => !types.has(String(type)));
    if (unknownType) refuse(`expected a type of JSON Schema, got ${JSON.stringify(unknownType)}`);
    for (const source of [...(typeof pattern === "string" ? [pattern] : []), ...Object.keys(patternProperties)]) {
      try {
        new RegExp(source, "u");
      } catch {
        refuse(`expected a pattern that is valid with the u flag, got ${source}`);
      }
    }

    if (!hasSecrets) continue;
    const isPointer = $ref === undefined || resolve(root, $ref) !== undefined;
    if (!isPointer || "$dynamicRef" in part || "$recursiveRef" in part || (part !== root && "$id" in part)) {
      refuse('expected a schema with a secret field to have only references such as "#/$defs/name", and no inner $id');
    }
    for (const [keyword, inner] of Object.entries(part)) {
      if (
        followedKeywords.has(keyword) ||
        !placesIn(root, undefined, { [keyword]: inner })
          .slice(1)
          .some(isMarked)
      )
        continue;
      refuse(`expected no secret field under "${keyword}", where the gate cannot tell which value it marks`);
    }
  }
}

function isMarked({ part }: { readonly part: JsonObject }): boolean {
  return isSecret(part);
}

/** The validator reports each schema on the way to a fault. Only the last of them says what is wrong. */
function issuesOf(errors: readonly OutputUnit[]) {
  const causes = errors.filter(({ keywordLocation, keyword }, index) => {
    return keyword !== "false" && !errors[index + 1]?.keywordLocation.startsWith(`${keywordLocation}/`);
  });
  return (causes.length > 0 ? causes : errors).map(({ instanceLocation, keyword, error }) => ({
    path: instanceLocation.split("/").slice(1).map(decodeURIComponent),
    message: error,
    code: `fails ${keyword}`,
  }));
}
