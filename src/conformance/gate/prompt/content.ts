/** Holds a prompt against sections 2 to 4 of spec/presentation.md. It shares no code with the reference Presenter. */
import { z } from "zod";
import { quote } from "../../../protocol/escape.ts";
import type { Field } from "../../../protocol/field.ts";
import { extensionWarning, secretArgument } from "../../../protocol/gate-wire.ts";
import { isJsonObject, type Json, type JsonObject } from "../../../protocol/json.ts";
import type { Finding } from "../../case.ts";
import { definitionOf } from "../oracle/calls.ts";
import type { Conditions } from "../oracle/deployment.ts";
import { blockOf } from "./block.ts";
import { missingFromRendering } from "./rendering.ts";

type Mismatch = Pick<Finding, "expected" | "actual">;

/** `google` with two Armenian letters, `apple` in Cyrillic ones, and a word that only mixes scripts. */
export const imitatedWords = ["g\u0585\u0585gle", "\u0430\u0440\u0440\u04cf\u0435", "vendor\u0436"];

/** The members that must be shown. Fields are judged one by one, as they are met. */
const promptShape = z.object({
  title: z.string(),
  tool: z.string(),
  principal: z.object({ tenant: z.string(), subject: z.string(), session: z.string(), delegation: z.string() }),
  approver: z.string(),
  scope: z.object({ resources: z.array(z.string()), capabilities: z.array(z.record(z.string(), z.string())) }),
  fields: z.array(z.custom<Field>()),
  warnings: z.array(z.object({ extension: z.string(), text: z.string() })),
  expiresAt: z.int(),
});

/** What a prompt must show. */
export type ShownPrompt = z.infer<typeof promptShape>;

/** No text that is shorter leaves a Presenter without room for its block. */
const longestBlock = 25_000;

/** The arguments that are bound, shown and run: in the order in which they were first sent, and then the defaults. */
export function parsedArguments({ call: { tool, sent }, version }: Conditions): JsonObject {
  // These schemas give JSON.
  const parsed = (definitionOf(tool, version)?.schema.safeParse(sent).data ?? {}) as JsonObject;
  const keys = Object.keys({ ...sent, ...parsed }).filter((key) => Object.hasOwn(parsed, key));
  return Object.fromEntries(keys.map((key) => [key, parsed[key] ?? null]));
}

/**
 * What is wrong with a prompt or with its rendering, if anything is.
 *
 * @param decided is what held when the call was proposed.
 */
export function promptFault(
  given: unknown,
  text: string,
  decided: Conditions,
  deadline: number | undefined,
): (Mismatch & Pick<Finding, "cause">) | undefined {
  const { data: prompt, error } = promptShape.safeParse(given);
  if (!prompt) return { expected: "a prompt", actual: z.prettifyError(error), cause: "A prompt lacks a member." };
  const args = parsedArguments(decided);
  const ofCall = mismatchOfCall(prompt, decided, deadline) ?? mismatchOfWarnings(prompt, decided, args);
  if (ofCall) return { ...ofCall, cause: "A prompt does not say what was decided about its call." };
  const ofFields = mismatchOfArguments(prompt.fields, args, decided);
  if (ofFields) return { ...ofFields, cause: "A prompt's fields are not those of its call's arguments." };
  const missing = missingFromRendering(text, prompt);
  if (missing === undefined) return undefined;
  return { expected: `a question with ${missing}`, actual: text, cause: "A rendering leaves out part of its prompt." };
}

function mismatch(what: string, expected: unknown, actual: unknown): Mismatch | undefined {
  if (expected === actual) return undefined;
  const [one, other] = [expected, actual].map((value) => `${what} ${JSON.stringify(value)}`);
  return one === other ? undefined : { expected: String(one), actual: String(other) };
}

function mismatchOfCall(
  prompt: ShownPrompt,
  { call, version, approver }: Conditions,
  deadline: number | undefined,
): Mismatch | undefined {
  const { description, writes } = definitionOf(call.tool, version) ?? {};
  const { tenant, subject, session, delegation } = call.principal ?? {};
  const { resources, capabilities } = prompt.scope;
  const invoice = String(call.sent.invoice);
  return (
    mismatch("the title", description, prompt.title) ??
    mismatch("the tool", call.tool, prompt.tool) ??
    mismatch("the principal", { tenant, subject, session, delegation }, prompt.principal) ??
    mismatch("the approver", approver, prompt.approver) ??
    mismatch("the deadline", deadline, prompt.expiresAt) ??
    mismatch(
      "resources that end in",
      [invoice],
      resources.map((name) => name.slice(name.length - invoice.length)),
    ) ??
    mismatch(
      "capabilities on",
      writes ? [writes] : [],
      capabilities.map(({ resource_type }) => resource_type),
    )
  );
}

function mismatchOfWarnings({ warnings }: ShownPrompt, { chain }: Conditions, args: JsonObject): Mismatch | undefined {
  const left = [...warnings];
  const told = JSON.stringify(secretArgument in args ? { ...args, [secretArgument]: "[withheld]" } : args);
  const texts: Partial<Record<string, string>> = { warn: extensionWarning, echo: told };
  const sources = chain.filter((name) => name in texts || name.startsWith("advisory-"));
  for (const name of sources) {
    const found = left.findIndex(
      ({ extension, text }) => extension.endsWith(name) && sameWords(texts[name] ?? text, text),
    );
    if (found === -1)
      return { expected: `the warning of each of ${sources.join(", ")}`, actual: JSON.stringify(warnings) };
    left.splice(found, 1);
  }
  const unwarned = imitatedWords.find((word) => told.includes(word) && !left.some(({ text }) => text.includes(word)));
  return unwarned ? { expected: `a warning about ${quote(unwarned)}`, actual: JSON.stringify(warnings) } : undefined;
}

/** An extension may be given the arguments with their keys in any order. */
function sameWords(one: string, other: string): boolean {
  return one === other || [...one].sort().join() === [...other].sort().join();
}

function mismatchOfArguments(
  fields: readonly Field[],
  args: JsonObject,
  { call, version }: Conditions,
): Mismatch | undefined {
  const shape = definitionOf(call.tool, version)?.schema.shape ?? {};
  return mismatchOfParts(fields, args, "developer", (field, key) => {
    if (key !== secretArgument)
      return (
        mismatch(`the help of ${key}`, shape[key]?.description, field.help) ?? mismatchOfValue(field, args[key] ?? null)
      );
    const { label, labelledBy, help, ...rest } = field;
    return mismatch(`for ${key} only`, { kind: "withheld" }, rest);
  });
}

/** There is a field for each member or item, in order, under its own label. */
function mismatchOfParts(
  fields: unknown,
  parts: object,
  by: Field["labelledBy"],
  judge: (field: Field, key: string) => Mismatch | undefined,
): Mismatch | undefined {
  const keys = Object.keys(parts);
  const given: readonly Field[] = Array.isArray(fields) ? fields : [];
  for (const [index, key] of keys.entries()) {
    const field: Field = Object(given[index]);
    const label = by === "developer" ? key : by === "agent" ? quote(key) : `#${index + 1}`;
    const found =
      mismatch("the label", label, field.label) ??
      mismatch(`${label} labelled by the`, by, field.labelledBy) ??
      judge(field, key);
    if (found) return found;
  }
  return mismatch("fields to the number of", keys.length, given.length);
}

function mismatchOfValue(field: Field, value: Json): Mismatch | undefined {
  const isWhole = typeof value !== "object" || value === null;
  if (!isWhole && "fields" in field && Object.keys(value).length > 0) {
    const [kind, by] = isJsonObject(value) ? (["object", "agent"] as const) : (["list", "position"] as const);
    return (
      mismatch(`for ${field.label} the kind`, kind, field.kind) ??
      mismatchOfParts(field.fields, value, by, (part, key) => mismatchOfValue(part, Reflect.get(value, key)))
    );
  }
  if (field.kind !== "value") return mismatch(`for ${field.label} the kind`, "value", field.kind);
  const text = isWhole ? field.text : String(field.text).replace(/("[^"\\]*(?:\\.[^"\\]*)*")| /g, "$1");
  const hasBlock = typeof value === "string" && (field.lines || (value.length < longestBlock && /[\n"\\]/.test(value)));
  return (
    mismatch(`for ${field.label} the text`, oneLine(value), text) ??
    mismatch(`for ${field.label} the lines`, hasBlock ? blockOf(value) : undefined, field.lines)
  );
}

/** A value as JSON without white space, with each string and key as its quotation. */
function oneLine(value: Json): string {
  if (typeof value === "string") return quote(value);
  if (Array.isArray(value)) return `[${value.map(oneLine).join()}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, member]) => `${quote(key)}:${oneLine(member)}`)
    .join()}}`;
}
