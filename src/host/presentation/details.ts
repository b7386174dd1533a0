/** Facts that the application looks up for the approver. */
import { structuredPatch } from "diff/lib/patch/create.js";
import { z } from "zod";
import { copyJson, isTooLarge, type Json } from "../../protocol/json.ts";

/** A fact about a call: a value, or a change to a text, which is shown as a diff. */
export type Detail =
  | { readonly label: string; readonly value: Json | Date }
  | { readonly label: string; readonly before: string; readonly after: string };

/** What a tool's `details` returns. */
export type Details = readonly Detail[];

/** A detail as it is stored with a question. Each line of a diff starts with one of ` `, `-`, `+`, `@` and `\`. */
export type StoredDetail = { label: string; value: Json } | { label: string; diff: string[] };

const text = z.string().refine((value) => value.isWellFormed() && !isTooLarge(value));
const label = text.min(1).max(200);

const value = z.unknown().transform((given, context) => {
  const copied = copyJson(given, { exactNumbers: true, dropsUndefined: true, writeDate: (date) => date.toISOString() });
  if (copied.ok) return copied.value;
  context.addIssue(copied.detail ?? copied.refusal);
  return z.NEVER;
});

/** Checks what a tool's `details` returned, and gives the JSON that is stored: at most 100 details, and 4 MiB. */
export const details: z.ZodType<StoredDetail[]> = z
  .array(
    z.union([
      z.strictObject({ label, value }),
      z
        .strictObject({ label, before: text, after: text })
        .transform(({ label, before, after }) => ({ label, diff: diffOf(before, after) })),
    ]),
  )
  .max(100)
  .refine((all) => !isTooLarge(JSON.stringify(all)));

/** The shortest diff takes quadratic time to find. Past these limits, all the old text goes and all the new comes. */
const effort = { maxEditLength: 2000, timeout: 1000 };

function diffOf(before: string, after: string): string[] {
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, ...effort });
  if (!patch) return [...signed("-", before), ...signed("+", after)];
  return patch.hunks.flatMap(({ oldStart, lines }) => [`@ line ${oldStart}`, ...lines]);
}

function signed(sign: string, whole: string): string[] {
  const lines = whole.split("\n").map((line) => sign + line);
  return lines.at(-1) === sign ? lines.slice(0, -1) : [...lines, "\\ No newline at end of file"];
}
