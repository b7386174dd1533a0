/** Shows a stored call without its tool's code. */
import { z } from "zod";
import type { Json } from "../../protocol/json.ts";
import { fieldsOf, redact } from "./fields.ts";
import type { Prompt } from "./prompt.ts";
import type { Schema } from "./shape.ts";

/**
 * All that a tool's definition adds to a prompt: its title, its labels and which fields are secret. It is stored with
 * each call, so it is part of the store format.
 */
export type Layout = string;

/** What a tool's `details` may return. The result is stored with the question as JSON. */
export const details = z.array(z.strictObject({ label: z.string(), value: z.string() }));

/** Facts that the application looked up about a call. */
export type Details = z.output<typeof details>;

/** What a prompt shows of one call. */
export interface Content {
  readonly layout: Layout;
  readonly args: Json;
  readonly details: Details | undefined;
}

export function writeLayout(title: string, schema: Schema): Layout {
  return JSON.stringify({ title, schema });
}

/** Arguments with their secret fields withheld. */
export function paramsOf(layout: Layout, args: Json): Json {
  return redact(JSON.parse(layout).schema, args);
}

/** The prompt of a question. */
export function promptOf(question: Omit<Prompt, "title" | "fields">, { layout, args }: Content): Prompt {
  const { title, schema } = JSON.parse(layout);
  return { ...question, title, fields: fieldsOf(schema, args) };
}
