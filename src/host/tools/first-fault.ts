/** Schema libraries list every fault that they find. In a long list that takes gigabytes, so such a list is checked here first. */
import { isJsonObject, type Json } from "../../protocol/json.ts";
import type { Outline } from "../presentation/schema.ts";
import { fits, follow } from "../presentation/shape.ts";

/** A fault, in the form that Standard Schema gives them. Its message repeats nothing that was sent. */
export interface PlainFault {
  readonly path: readonly (string | number)[];
  readonly message: string;
  readonly code: string;
}

const mostValues = 10_000;

/** Whether a value holds so many others that their faults could not all be listed. */
export function hasManyValues(value: Json): boolean {
  let count = 0;
  const isPastLimit = (inner: Json): boolean =>
    ++count > mostValues || (typeof inner === "object" && inner !== null && Object.values(inner).some(isPastLimit));
  return isPastLimit(value);
}

/** The first value of a wrong type, or the first missing member. It looks for no other kind of fault. */
export function firstFault(root: Outline, value: Json, schema: Outline | false = root): PlainFault | undefined {
  if (!schema) return undefined;
  const part = follow(root, schema);
  const fault = (message: string, ...path: string[]) => ({ path, message, code: message });
  const within = (key: string | number, inner: Json, innerSchema: Outline | false = false) => {
    const found = firstFault(root, inner, innerSchema);
    return found && { ...found, path: [key, ...found.path] };
  };

  if (!fits(part, value)) return fault(part.enum ? "expected one of its options" : `expected ${part.type}`);
  for (const branches of [part.anyOf, part.oneOf]) {
    const faults = branches?.map((branch) => firstFault(root, value, branch));
    // The branch that fits furthest is most likely the one that was meant.
    if (faults?.every((each) => each !== undefined)) return faults.sort((a, b) => b.path.length - a.path.length)[0];
  }
  const merged = first(part.allOf ?? [], (each) => firstFault(root, value, each));
  if (merged) return merged;
  if (Array.isArray(value))
    return first(value, (item, index) => within(index, item, part.prefixItems?.[index] ?? part.items));
  if (!isJsonObject(value)) return undefined;

  const { required, properties = {}, patternProperties, additionalProperties } = part;
  const missing = required?.find((key) => !Object.hasOwn(value, key));
  if (missing !== undefined) return fault("is required", missing);
  const others = patternProperties ? false : additionalProperties;
  return first(Object.keys(value), (key) =>
    within(key, value[key] ?? null, Object.hasOwn(properties, key) ? properties[key] : others),
  );
}

function first<Item>(items: readonly Item[], find: (item: Item, index: number) => PlainFault | undefined) {
  let found: PlainFault | undefined;
  items.some((item, index) => {
    found = find(item, index);
    return found;
  });
  return found;
}
