/** The one change that makes a forgery. Its field is a name, or for a field within fields, names joined by dots. */
import { type Composite, equal, isComposite, type Value } from "../../../models/values.ts";

/** A changed field, and its new value. */
export interface FieldChange {
  readonly field: string;
  readonly to: Value;
}

/** What a value holds in a field. */
export function fieldOf(value: Value | undefined, field: string): Value {
  let found = value;
  for (const name of field.split(".")) found = isComposite(found) ? found[name] : null;
  return found ?? null;
}

/** A copy of a value, with an edit made. */
export function edited(value: Composite, { field, to }: FieldChange): Composite {
  const [name = "", ...within] = field.split(".");
  const inner = value[name];
  const changed = within.length > 0 && isComposite(inner) ? edited(inner, { field: within.join("."), to }) : to;
  return { ...value, [name]: changed };
}

/** The edit that turns one value into another, if one does. It is the outermost that a donor lends, or else the innermost. */
export function editBetween(
  original: Composite,
  forged: Composite,
  donors: readonly Composite[],
): FieldChange | undefined {
  const [name, ...others] = Object.keys(forged).filter((each) => !equal(forged[each], original[each]));
  if (name === undefined || others.length > 0) return undefined;
  const [was, to = null] = [original[name], forged[name]];
  const lent = donors.map((donor) => donor[name]).filter(isComposite);
  const within = isComposite(was) && isComposite(to) && !lent.some((each) => equal(each, to));
  const inner = within && editBetween(was, to, lent);
  return inner ? { ...inner, field: `${name}.${inner.field}` } : { field: name, to };
}
