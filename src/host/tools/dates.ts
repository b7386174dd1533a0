/** Dates, which are sent, bound, stored and shown as text, and which a schema and a tool get as a Date. */
import { z } from "zod";
import { isJsonObject, type Json } from "../../protocol/json.ts";
import { mapMembers, type Outline } from "../presentation/schema.ts";
import { Shape } from "../presentation/shape.ts";

// `new Date` alone takes February 31, and reads a time with no offset in the machine's own zone.
const isoText = z.union([
  z.iso.datetime({ offset: true }),
  z.iso.datetime({ offset: true, precision: -1 }),
  z.iso.date(),
]);

/** What a model is told when its text is no date. */
export const expectedDate =
  'expected a date such as "2030-01-31", or a time with its offset such as "2030-01-31T09:30:00Z"';

/** Sent arguments, with a Date wherever the schema takes one and the text is one. */
export function withSentDates(takes: Outline, sent: Json): unknown {
  return new Shape(sent, takes).map((shape) => (shape.has("x-date") ? readDate(shape.value) : undefined));
}

/** Whether the schema takes a Date at a path, and what was sent there is not the text of one. */
export function isUnreadDate(takes: Outline, sent: Json, path: readonly string[]): boolean {
  const shape = path.reduce((parent, step) => {
    const inner: Json = Object.getOwnPropertyDescriptor(parent.value ?? {}, step)?.value ?? null;
    return Array.isArray(parent.value) ? parent.item(Number(step), inner) : parent.member(step, inner);
  }, new Shape(sent, takes));
  return shape.has("x-date") && !readDate(shape.value);
}

function readDate(value: Json): Date | undefined {
  return typeof value === "string" && z.validate(isoText, value) ? new Date(value) : undefined;
}

/**
 * A transform's result has no stated type, so there the text itself must say that it was a Date. It does so by this
 * offset, which in RFC 3339 is UTC too, and which hardly any program writes.
 */
const markedUtc = "-00:00";

/** The text of a Date, until {@link tidyDates} has seen where it stands. */
export function writeDate(date: Date): string {
  return date.toISOString().replace("Z", markedUtc);
}

/** Gives each Date that the schema declares the usual text, that of `toISOString`. */
export function tidyDates(gives: Outline, args: Json): Json {
  return new Shape(args, gives).map((shape) =>
    shape.has("x-date") ? dateOf(shape.value, writeDate)?.toISOString() : undefined,
  );
}

/** A copy of parsed arguments, with each Date as a Date again. */
export function withDates(gives: Outline, args: Json): unknown {
  const restore = (shape: Shape, isComputed: boolean): unknown => {
    const { value } = shape;
    const mayBeAny = isComputed || shape.has("x-computed");
    if (Array.isArray(value)) return value.map((item, index) => restore(shape.item(index, item), mayBeAny));
    if (isJsonObject(value)) return mapMembers(value, (inner, key) => restore(shape.member(key, inner), mayBeAny));
    if (shape.has("x-date")) return dateOf(value, (date) => date.toISOString()) ?? value;
    return (mayBeAny && dateOf(value, writeDate)) || value;
  };
  return restore(new Shape(args, gives), false);
}

/** The way to the first place at which one of two like values has a Date and the other does not. */
export function firstLostDate(given: unknown, restored: unknown): string[] | undefined {
  if (given instanceof Date !== restored instanceof Date) return [];
  if (typeof restored !== "object" || restored === null) return undefined;
  for (const key in restored) {
    const way = firstLostDate(Reflect.get(Object(given), key), Reflect.get(restored, key));
    if (way) return [key, ...way];
  }
  return undefined;
}

/** The Date of which a value is exactly the text. */
function dateOf(value: Json, write: (date: Date) => string): Date | undefined {
  if (typeof value !== "string" || value.length < 24 || value.length > 32) return undefined;
  const date = new Date(value);
  return !Number.isNaN(date.getTime()) && write(date) === value ? date : undefined;
}
