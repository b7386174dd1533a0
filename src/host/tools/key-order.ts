/** A schema may put keys in its own order. A tool may depend on the order in which they were sent, as in `orderBy`. */
import { canonicalJson } from "../../protocol/canonical.ts";
import { isJsonObject, type Json, type JsonObject } from "../../protocol/json.ts";
import type { Shape } from "../presentation/shape.ts";

/**
 * Parsed arguments with each object's keys in the order in which they were sent, and then those that the schema added.
 *
 * @param shape - Of the parsed arguments, if the schema has a transform: that may have moved the items of a list.
 */
export function inOrderOf(sent: Json | undefined, parsed: Json, shape?: Shape, isComputed = false): Json {
  if (typeof parsed !== "object" || parsed === null) return parsed;
  const mayHaveMoved = isComputed || shape?.has("x-computed");
  if (Array.isArray(sent) && Array.isArray(parsed) && sent.length === parsed.length) {
    if (!mayHaveMoved) return parsed.map((item, index) => inOrderOf(sent[index], item, shape?.item(index, item)));
    return canonicalJson(sent) === canonicalJson(parsed) ? inOrderOf(sent, parsed) : parsed;
  }
  if (!isJsonObject(sent) || !isJsonObject(parsed)) return parsed;

  const keys = Object.keys(sent).filter((key) => Object.hasOwn(parsed, key));
  for (const key of Object.keys(parsed)) if (!Object.hasOwn(sent, key)) keys.push(key);
  const member = (key: string, value: Json) => [
    key,
    inOrderOf(own(sent, key), value, shape?.member(key, value), mayHaveMoved),
  ];
  return Object.fromEntries(keys.map((key) => member(key, parsed[key] ?? null)));
}

function own(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}
