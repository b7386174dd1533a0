/** How a call's arguments come in: read strictly, then parsed by the tool's schema, once. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { Arguments } from "../kernel/index.ts";
import { escapeTerminal, quote } from "../protocol/escape.ts";
import { copyJson, isTooLarge, type Json, parseJson, tooLarge } from "../protocol/json.ts";
import { accept, type Refusal, type Result, refuse } from "../protocol/refusals.ts";
import { Shape } from "./presentation/shape.ts";
import {
  expectedDate,
  firstLostDate,
  isUnreadDate,
  tidyDates,
  withDates,
  withSentDates,
  writeDate,
} from "./tools/dates.ts";
import { firstFault, hasManyValues } from "./tools/first-fault.ts";
import { inOrderOf } from "./tools/key-order.ts";
import { asynchronous } from "./tools/libraries/library.ts";
import type { ArgumentSchema } from "./tools/schema.ts";

/** Arguments as the agent sent them. */
export interface Sent {
  readonly canonical: Arguments;
  /** A copy that nobody else holds, for the schema to read. */
  readonly value: Json;
  /** Whether its numbers were read from text, and so are known to have kept their digits. */
  readonly exactNumbers: boolean;
}

/** A refusal for which the schema is to blame, and not what was sent. */
type SchemaFault = Refusal & { readonly cause: unknown };

/** Reads JSON text, or a value that a framework has already parsed. */
export function readArguments(args: unknown): Result<Sent> {
  const exactNumbers = typeof args === "string";
  const read = exactNumbers ? parseJson(args) : copyJson(args);
  if (!read.ok) return read;
  const canonical = new Arguments(read.value);
  // Text has been measured as it was sent.
  return !exactNumbers && isTooLarge(canonical.text)
    ? tooLarge
    : accept({ canonical, value: read.value, exactNumbers });
}

/** Parses sent arguments. The result, with defaults filled in, is what is bound, shown, stored and run. */
export function parseArguments(schema: ArgumentSchema, sent: Sent): Result<Arguments> | SchemaFault {
  let validated: Validated;
  try {
    validated = validate(schema, sent);
  } catch (cause) {
    return { ...refuse("invalid_arguments", "the tool's schema threw, or is asynchronous"), cause };
  }
  if (validated.issues) {
    const faults = [...validated.issues].slice(0, mostFaults).map((issue) => describe(issue, schema, sent.value));
    return refuse("invalid_arguments", faults.join("; "));
  }
  const kept = keep(validated.value, schema, sent);
  if (!kept.ok) {
    const refusal = refuse(kept.refusal, `after the tool's schema: ${kept.detail}`);
    return kept.refusal === "invalid_json" ? { ...refusal, cause: undefined } : refusal;
  }
  return kept;
}

type Validated = StandardSchemaV1.Result<unknown>;

function validate(schema: ArgumentSchema, { value }: Sent): Validated {
  const given = schema.takesDates ? withSentDates(schema.takes, value) : value;
  if (hasManyValues(value)) {
    const isAccepted = schema.accepts?.(given);
    const fault = isAccepted ? undefined : firstFault(schema.takes, value);
    if (fault) return { issues: [fault] };
    if (isAccepted === false) return { issues: [{ message: "a value is not valid; send fewer to learn which" }] };
  }
  const validated = schema.validate(given);
  if (!(validated instanceof Promise)) return validated;
  validated.catch(() => {});
  throw new TypeError(asynchronous);
}

/** What a schema gave, as JSON from which any process can make the same arguments again. */
function keep(given: unknown, { gives, mayGiveDates }: ArgumentSchema, sent: Sent): Result<Arguments> {
  const dates: Date[] = [];
  const write = (date: Date) => {
    dates.push(date);
    return Number.isNaN(date.getTime()) ? "" : writeDate(date);
  };
  const copied = copyJson(given, { exactNumbers: sent.exactNumbers, dropsUndefined: true, writeDate: write });
  if (!copied.ok) return copied;
  // A transform made this of text that is no date, which is the model's mistake.
  if (dates.some((date) => Number.isNaN(date.getTime()))) return refuse("invalid_arguments", expectedDate);
  const hasDates = dates.length > 0;
  const value = hasDates ? tidyDates(gives, copied.value) : copied.value;
  const lost = (hasDates || mayGiveDates) && firstLostDate(given, withDates(gives, value));
  if (lost) {
    const where = lost[0] === undefined ? "" : ` in ${quote(lost[0].slice(0, 64))}`;
    return refuse("invalid_json", `expected a Date just where the schema declares one, got a mismatch${where}`);
  }
  const canonical = Arguments.keeping(inOrderOf(sent.value, value, mayGiveDates ? new Shape(value, gives) : undefined));
  return isTooLarge(canonical.text) ? tooLarge : accept(canonical);
}

const mostFaults = 5;
const longestFault = 200;

/** zod, ArkType and the gate's own checks name the kind of fault in `code`, and Valibot does in `type`. */
type Issue = StandardSchemaV1.Issue & { readonly code?: string; readonly type?: string; readonly expected?: unknown };

/**
 * Of a schema with a secret field, this says no more than a name that the schema declares and the kind of fault,
 * because a message or a deeper path can repeat what was sent.
 */
function describe(issue: Issue, { takes, hasSecrets }: ArgumentSchema, sent: Json): string {
  const path = Array.from(issue.path ?? [], (step) => String(typeof step === "object" ? step.key : step));
  // A library that is given text says that it expected a Date, which no model can send.
  const dateFault = isUnreadDate(takes, sent, path) ? expectedDate : undefined;
  if (!hasSecrets) {
    const fault = `${path.join(".") || "arguments"}: ${dateFault ?? issue.message}`;
    return escapeTerminal(fault.slice(0, longestFault).toWellFormed());
  }
  const [name = ""] = path;
  const kind = issue.code === "invalid_type" ? `expected ${issue.expected}` : (issue.code ?? issue.type ?? "not valid");
  return `${Object.hasOwn(takes.properties ?? {}, name) ? name : "arguments"}: ${dateFault ?? kind.replaceAll("_", " ")}`;
}
