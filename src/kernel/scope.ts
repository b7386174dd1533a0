import { canonicalJson } from "../protocol/canonical.ts";
import type { Json } from "../protocol/json.ts";
import type { Scope } from "../protocol/values.ts";

/** A frozen copy of a scope, with each list free of repetition and in canonical order. */
export function canonicalScope({ capabilities, resources }: Scope): Scope {
  return Object.freeze({
    capabilities: asSet(capabilities.map((capability) => Object.freeze({ ...capability }))),
    resources: asSet(resources),
  });
}

/** Whether two scopes are the same sets. */
export function isSameScope(left: Scope, right: Scope): boolean {
  return left === right || canonicalJson(canonicalScope(left)) === canonicalJson(canonicalScope(right));
}

function asSet<Item extends Json>(items: readonly Item[]): readonly Item[] {
  if (items.length < 2) return Object.freeze([...items]);
  const byText = new Map(items.map((item) => [canonicalJson(item), item]));
  return Object.freeze([...byText].sort(([left], [right]) => (left < right ? -1 : 1)).map(([, item]) => item));
}
