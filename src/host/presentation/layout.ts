/** Shows a stored call without its tool's code. */
import { decodeJson } from "../../protocol/decode.ts";
import type { Json } from "../../protocol/json.ts";
import type { StoredDetail } from "./details.ts";
import { fieldOfDetails, fieldsOf, redact } from "./fields.ts";
import { imitationsIn } from "./imitations.ts";
import type { Prompt } from "./prompt.ts";
import type { Outline } from "./schema.ts";

export { details } from "./details.ts";

/**
 * All that a tool's definition adds to a prompt: its title, its labels and which fields are secret. It is stored with
 * each call, so it is part of the store format. It is the JSON of a title and an `Outline`.
 */
export type Layout = string;

/** Facts that the application looked up about a call, as they are stored. */
export type StoredDetails = readonly StoredDetail[];

/** What a prompt shows of one call. */
export interface PromptContent {
  readonly layout: Layout;
  readonly args: Json;
  readonly details: StoredDetails | undefined;
}

export function writeLayout(title: string, schema: Outline): Layout {
  return JSON.stringify({ title, schema });
}

export function hasSecrets(layout: Layout): boolean {
  return layout.includes('"secret":true');
}

/** Arguments with their secret fields withheld. */
export function paramsOf(layout: Layout, args: Json): Json {
  // Most tools have no secret, and their calls need no walk.
  return hasSecrets(layout) ? redact(readLayout(layout).schema, args) : args;
}

/** What the tool does, in its developer's words. */
export function titleOf(layout: Layout): string {
  return readLayout(layout).title;
}

/** What a prompt says of the call itself. */
export type Wording = Pick<Prompt, "title" | "fields" | "warnings">;

/** @param decided - The call's scope, and its extensions' warnings. */
export function wordingOf(
  decided: Pick<Prompt, "scope" | "warnings">,
  { layout, args, details = [] }: PromptContent,
): Wording {
  const { title, schema } = readLayout(layout);
  const fields = fieldsOf(schema, args);
  if (details.length > 0) fields.push(fieldOfDetails(details));
  const imitations = imitationsIn([paramsOf(layout, args), decided.scope.resources, details]);
  return { title, fields, warnings: [...decided.warnings, ...imitations] };
}

const mostLayouts = 1000;
const layouts = new Map<Layout, { readonly title: string; readonly schema: Outline }>();

function readLayout(layout: Layout): { readonly title: string; readonly schema: Outline } {
  const known = layouts.get(layout);
  if (known) return known;
  if (layouts.size === mostLayouts) layouts.clear();
  const read = decodeJson(layout);
  layouts.set(layout, read);
  return read;
}
