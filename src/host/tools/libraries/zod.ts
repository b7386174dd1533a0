/** zod and zod/mini. */
import { hash } from "node:crypto";
import { types } from "node:util";
import { z } from "zod";
import type { JsonObject } from "../../../protocol/json.ts";
import { asJson, isSecret } from "../../presentation/schema.ts";
import { asynchronous, type Converted, date, movesASecret, notJson, UnfitSchema } from "./library.ts";

type Zod = z.core.$ZodType;

export function isZod(value: unknown): value is Zod {
  return value instanceof z.core.$ZodType;
}

// Metadata alone would not do: `register` replaces it. Every copy of a lazy schema has the same getter.
const secretGetter = Symbol.for("countersign.secret");

export function zodSecret<Inner extends Zod>(schema: Inner): z.ZodLazy<Inner> {
  // Methods such as `extend` and `exclude` make a new schema, without the old one's marks. A wrapper has none of them.
  return z.lazy(Object.assign(() => schema, { [secretGetter]: true })).meta({ secret: true });
}

export function fromZod(schema: Zod): Converted {
  for (const [part, field] of partsOf(schema)) {
    const fault = faultOf(part);
    if (fault) throw new UnfitSchema(fault, field);
  }
  for (const [part, field] of holds(schema, isMarked) ? partsOf(schema, isWhollySecret) : []) {
    if (mayMoveASecret(part)) throw new UnfitSchema(movesASecret, field);
  }
  let accepts: Converted["accepts"];
  return {
    input: jsonSchemaOf(schema, "input"),
    output: jsonSchemaOf(schema, "output"),
    validate(value) {
      const parsed = z.safeParse(schema, value);
      return parsed.success ? { value: parsed.data } : { issues: parsed.error.issues };
    },
    accepts(value) {
      accepts ??= stoppingAtFirstFault(schema);
      return accepts(value);
    },
    identity: digestOf(schema),
  };
}

/** `z.validate` goes on after a failed check, such as `min` or `refine`. A compiled schema stops at any fault. */
function stoppingAtFirstFault(schema: Zod): (value: unknown) => boolean {
  try {
    const parse = z.core.compileFn(schema);
    return (value) => parse(value) !== z.core.INVALID;
  } catch {
    // zod cannot compile a recursive schema.
    return (value) => z.validate(schema, value);
  }
}

function faultOf(part: Zod): string | undefined {
  const { def, version } = part._zod;
  // Those copies keep their own registry, in which no title or mark can be seen from here.
  if (version.minor < 2) return `expected zod 4.2 or later, got a schema from zod 4.${version.minor}.${version.patch}`;
  if (Object.values(def).some(types.isAsyncFunction)) return asynchronous;
  if (def.type === "lazy" || !isMarked(part)) return undefined;
  return "expected secret(schema), got a secret mark in .meta(), which zod can drop without a trace";
}

/** Whether a part runs the developer's code on a secret field together with fields that are shown. */
function mayMoveASecret(part: Zod): boolean {
  const { def } = part._zod as z.core.$ZodTypes["_zod"];
  if (isWhollySecret(part) || !holds(part, isMarked)) return false;
  if (def.type === "pipe") return holds(def.in, isMarked) || "transform" in def || holds(def.in, changesItsValue);
  if (def.type === "intersection") return [def.left, def.right].some(changesItsValue);
  return def.type === "catch" ? def.catchValue.length > 0 : changesItsValue(part);
}

function changesItsValue({ _zod: { def } }: Zod): boolean {
  return ["pipe", "transform"].includes(def.type) || (def.checks ?? []).some(isOverwrite);
}

function isOverwrite(check: z.core.$ZodCheck<never>): boolean {
  return check._zod.def.check === "overwrite";
}

const typesBeyondJson = new Set(["bigint", "symbol", "map", "set", "file", "function", "promise", "nan"]);

/** zod's own conversion, with the marks kept that it drops: a secret or a title on the way into a transform. */
export function jsonSchemaOf(schema: Zod, io: "input" | "output"): JsonObject {
  const converted = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      const isCoerced = io === "input" && "coerce" in def && def.coerce;
      if (typesBeyondJson.has(def.type) && !isCoerced) Object.assign(jsonSchema, notJson(`a ${def.type}`));
      // `z.instanceof` notes its class here.
      const { Class } = zodSchema._zod.bag;
      if (def.type === "date" || Class === Date) Object.assign(jsonSchema, date);
      else if (typeof Class === "function") Object.assign(jsonSchema, notJson(`a ${Class.name}`));
      if (isMarked(zodSchema)) jsonSchema.secret = true;
      if (io === "input") {
        // What `preprocess` is given is the developer's to convert.
        if (def.type === "pipe" && def.in._zod.def.type === "transform") {
          for (const mark of ["x-date", "x-unfit"]) delete jsonSchema[mark];
        }
        return;
      }

      if (def.type === "transform" || (def.type === "array" && def.checks?.some(isOverwrite))) {
        jsonSchema["x-computed"] = true;
      }
      if (def.type === "template_literal" && holds(zodSchema, isMarked)) jsonSchema.secret = true;
      if (def.type !== "pipe") return;
      const title = jsonSchema.title ?? z.globalRegistry.get(def.in)?.title;
      if (title !== undefined) jsonSchema.title = title;
      if (isWhollySecret(def.in)) jsonSchema.secret = true;
    },
  });
  return asJson(converted);
}

function isMarked(schema: Zod): boolean {
  const isWrapper = schema instanceof z.core.$ZodLazy && secretGetter in schema._zod.def.getter;
  return isWrapper || isSecret(z.globalRegistry.get(schema) ?? {});
}

/** Whether the schema is marked, or only wraps one that is, as `optional` and `transform` do. */
function isWhollySecret(schema: Zod): boolean {
  const { innerType, in: input, out }: Record<string, unknown> = { ...schema._zod.def };
  return isMarked(schema) || [innerType, input, out].some((inner) => isZod(inner) && isWhollySecret(inner));
}

function holds(schema: Zod, matches: (part: Zod) => boolean): boolean {
  for (const [part] of partsOf(schema)) if (matches(part)) return true;
  return false;
}

/** Every schema within one, with its field. It searches definitions of any type, so that a new type hides nothing. */
function* partsOf(
  value: unknown,
  isClosed: (part: Zod) => boolean = () => false,
  field: readonly string[] = [],
  seen = new Set<unknown>(),
): Generator<[Zod, readonly string[]]> {
  if (typeof value !== "object" || value === null || seen.has(value)) return;
  seen.add(value);
  if (!isZod(value)) {
    for (const inner of Object.values(value)) yield* partsOf(inner, isClosed, field, seen);
    return;
  }
  yield [value, field];
  if (isClosed(value)) return;
  const { shape = {}, ...rest } = definitionOf(value);
  for (const [name, inner] of Object.entries(shape ?? {})) yield* partsOf(inner, isClosed, [...field, name], seen);
  yield* partsOf(rest, isClosed, field, seen);
}

/** What the developer wrote, without default values, which may be random, and without zod's caches. */
function definitionOf({ _zod: internals }: Zod | z.core.$ZodCheck): Record<string, unknown> {
  const { def } = internals;
  const keys = Object.keys(def).filter((key) => key !== "defaultValue" && !key.startsWith("_"));
  const written = Object.fromEntries(keys.map((key) => [key, Reflect.get(def, key)]));
  return "getter" in def && "innerType" in internals ? { ...written, innerType: internals.innerType } : written;
}

/**
 * A digest of what the developer wrote. The JSON Schema would not do: each release of zod writes it a little
 * differently, and has its own patterns for formats such as `uuid`.
 */
export function digestOf(part: Zod | z.core.$ZodCheck, known = new Map<unknown, string>()): string {
  const before = known.get(part);
  if (before) return before;
  known.set(part, `cycle ${known.size}`);
  const { pattern, ...written } = definitionOf(part);
  const ownPattern = pattern && String(pattern) !== String(builtInPatternOf(part)) ? pattern : undefined;
  const marks = isZod(part) ? { ...z.globalRegistry.get(part), secret: isMarked(part) } : {};
  const text = JSON.stringify([written, ownPattern, marks], (_, value) => {
    if (isZod(value) || value instanceof z.core.$ZodCheck) return digestOf(value, known);
    if (value instanceof RegExp || typeof value === "bigint") return String(value);
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)));
  });
  const digest = hash("sha256", text);
  known.set(part, digest);
  return digest;
}

/** The pattern that zod itself gives a format, when the developer names none. */
function builtInPatternOf({ _zod: internals }: Zod | z.core.$ZodCheck): unknown {
  const Format = Reflect.get(internals, "constr");
  return new Format({ ...internals.def, pattern: undefined })._zod.def.pattern;
}
