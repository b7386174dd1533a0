/** A call's arguments as they were sent. An edit starts from those: parsed ones would be parsed again, and make another call. */
import type { Arguments } from "../../kernel/index.ts";
import { canonicalJson } from "../../protocol/canonical.ts";
import { isJsonObject, type Json } from "../../protocol/json.ts";
import type { Sent } from "../intake.ts";
import type { Notes } from "../lifecycle/notes.ts";

/** The most characters of JSON that a person is offered to edit. */
export const longestEditable = 100_000;

/** What a call's notes must hold of its arguments as sent. Secret fields carry over from those, however long they are. */
export function noteOfSent({ canonical, value }: Sent, parsed: Arguments, hasSecrets: boolean): Notes["sent"] {
  const { text } = canonical;
  if (!hasSecrets && (text.length > longestEditable || text === parsed.text)) return undefined;
  if (!isJsonObject(value) || !isJsonObject(parsed.value)) return text;
  // Most often the schema has only filled in defaults, and the arguments need not be stored twice.
  const added = Object.keys(parsed.value).filter((key) => !Object.hasOwn(value, key));
  return textWithout(added, parsed.value) === text ? { added } : text;
}

/** The canonical text of the arguments as they were sent, if the notes have it. */
export function sentText({ sent }: Notes, parsed: Arguments): string | undefined {
  return typeof sent === "object" ? textWithout(sent.added, parsed.value) : sent;
}

function textWithout(keys: readonly string[], args: Json): string {
  const leftOut = new Set(keys);
  return canonicalJson(Object.fromEntries(Object.entries(args ?? {}).filter(([key]) => !leftOut.has(key))));
}
