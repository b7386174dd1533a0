/** ArkType. The gate does not import it. */
import { isJsonObject, type Json } from "../../../protocol/json.ts";
import { isSecret } from "../../presentation/schema.ts";
import { type Converted, date, notJson, UnfitSchema } from "./library.ts";
import { convert, type Standard } from "./standard.ts";

/** A type of ArkType's. */
export interface Ark extends Standard {
  /** ArkType's own description of it. */
  readonly json: Json;
  allows(value: unknown): boolean;
  extends(definition: string): boolean;
  narrow(predicate: () => boolean): this;
}

// ArkType drops metadata when it combines types, and keeps predicates. A method's name survives a minifier.
const { countersignSecret } = { countersignSecret: () => true };
const isMarked = (json: Json | undefined) => JSON.stringify(json)?.includes("$ark.countersignSecret");

/** @throws TypeError for a type that would lose the mark, as literals do at once, and objects in `pick` or `merge`. */
export function arktypeSecret(type: Ark): Ark {
  const marked = type.narrow(countersignSecret);
  if (type.extends("string | number") && [marked.json].flat().every(isMarked)) return marked;
  throw new TypeError('expected a secret ArkType field to be a string or a number, as in secret(type("string"))');
}

/** What ArkType passes for a part that JSON Schema cannot state. */
interface Unstated {
  readonly code: string;
  readonly base: object;
  readonly predicate?: { readonly name: string };
  readonly domain?: string;
  readonly proto?: { readonly name: string };
}

export function fromArktype(type: Ark): Converted {
  checkSecrets(type.json, []);
  const state = ({ code, base, predicate, domain, proto }: Unstated): object => {
    if (code === "date") return { ...base, ...date };
    if (code === "domain" || code === "proto") return { ...base, ...notJson(`a ${domain ?? proto?.name}`) };
    return predicate?.name === countersignSecret.name ? { ...base, secret: true } : base;
  };
  const options = { fallback: { default: state } };
  return {
    input: convert(type, "input", options),
    output: convert(type, "output", options),
    validate: (value) => type["~standard"].validate(value),
    accepts: (value) => type.allows(value),
  };
}

function checkSecrets(json: Json | undefined, field: readonly string[]): void {
  if (Array.isArray(json)) for (const item of json) checkSecrets(item, field);
  if (!isJsonObject(json)) return;
  if (isJsonObject(json.meta) && isSecret(json.meta)) {
    throw new UnfitSchema("expected secret(type), got a secret mark in .configure(), which ArkType drops", field);
  }
  if (json.morphs && isMarked(json)) {
    throw new UnfitSchema(
      "expected no morph of a secret field, or of anything that holds one: convert it in run",
      field,
    );
  }
  for (const inner of Object.values(json))
    checkSecrets(inner, typeof json.key === "string" ? [...field, json.key] : field);
}
