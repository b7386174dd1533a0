/** An edit's arguments: the secret fields that carry over into them, and what the editor changed. */
import { canonicalJson } from "../../protocol/canonical.ts";
import { escapeTerminal, quote } from "../../protocol/escape.ts";
import { isJsonObject, type Json } from "../../protocol/json.ts";
import { withheld } from "../../protocol/values.ts";

/** The keys and positions that lead to a part of some arguments. */
export type Path = readonly (string | number)[];

/** Where secret fields are, given arguments and their copy with those fields withheld. */
export function secretPaths(args: Json | undefined, shown: Json, path: Path = []): Path[] {
  if (shown === args) return [];
  if (shown === withheld) return [path];
  return membersOf(shown).flatMap(([step, inner]) => secretPaths(memberOf(args, step), inner, [...path, step]));
}

/**
 * Gives the editor's arguments the old call's secret fields. The editor leaves each out, or leaves it as it was shown.
 * A part that the editor removed takes its secrets with it.
 *
 * @returns The arguments and the paths that were filled, or what is wrong with the edit.
 */
export function withSecrets(
  edited: Json,
  old: Json,
  paths: readonly Path[],
): { readonly args: Json; readonly filled: Path[] } | { readonly problem: string } {
  const holder = { args: structuredClone(edited) };
  const filled: Path[] = [];
  for (const path of paths) {
    const given = valueAt(edited, path);
    if (given !== undefined && given !== withheld)
      return { problem: `${nameOf(path)} is secret, and cannot be edited.` };
    const parent = valueAt(holder, ["args", ...path].slice(0, -1));
    if (typeof parent !== "object" || parent === null) continue;
    // An item's secret goes by its position, which means nothing once items have come or gone.
    const moved = path.findIndex(
      (_, depth) => lengthAt(old, path.slice(0, depth)) !== lengthAt(edited, path.slice(0, depth)),
    );
    if (moved >= 0)
      return { problem: `${nameOf(path.slice(0, moved))} holds secret fields, so its length cannot be edited.` };

    const step = path.at(-1) ?? "args";
    const value = valueAt(old, path);
    // A secret that was never sent came from a default, and will again.
    if (value === undefined) Reflect.deleteProperty(parent, step);
    else Object.defineProperty(parent, step, { value, enumerable: true });
    if (value !== undefined) filled.push(path);
  }
  return { args: holder.args, filled };
}

/** Whether the part at this path is withheld, by itself or within something that is. */
export function isWithheld(shown: Json, path: Path): boolean {
  return shown === withheld || path.some((_, depth) => valueAt(shown, path.slice(0, depth + 1)) === withheld);
}

const mostChanges = 20;
const longestValue = 200;

/** One line that says what differs between two calls, as they were shown. The two histories have them in full. */
export function describeChanges(before: Json, after: Json): string {
  const lines: string[] = [];
  for (const line of changes(before, after, [])) {
    if (lines.length === mostChanges) return `${lines.join("; ")}; and more`;
    lines.push(line);
  }
  return lines.join("; ") || "no argument changed";
}

function* changes(before: Json | undefined, after: Json | undefined, path: Path): Generator<string> {
  if ((isJsonObject(before) && isJsonObject(after)) || (Array.isArray(before) && Array.isArray(after))) {
    const steps = new Set([...membersOf(before), ...membersOf(after)].map(([step]) => step));
    for (const step of steps) yield* changes(memberOf(before, step), memberOf(after, step), [...path, step]);
  } else if (before !== after) {
    yield `${nameOf(path)} from ${describeValue(before)} to ${describeValue(after)}`;
  }
}

function describeValue(value: Json | undefined): string {
  if (value === undefined) return "nothing";
  const text = canonicalJson(value);
  if (text.length > longestValue) return `a value of ${text.length} characters`;
  return typeof value === "string" ? quote(value) : escapeTerminal(text);
}

function nameOf(path: Path): string {
  return path.map((step) => (typeof step === "number" ? `#${step + 1}` : quote(step))).join(".") || "the arguments";
}

function valueAt(value: Json, path: Path): Json | undefined {
  return path.reduce<Json | undefined>(memberOf, value);
}

function lengthAt(value: Json, path: Path): number | undefined {
  const part = valueAt(value, path);
  return Array.isArray(part) ? part.length : undefined;
}

function memberOf(value: Json | undefined, step: string | number): Json | undefined {
  if (Array.isArray(value)) return typeof step === "number" ? value[step] : undefined;
  return isJsonObject(value) && Object.hasOwn(value, step) ? value[step] : undefined;
}

function membersOf(value: Json): [step: string | number, member: Json][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isJsonObject(value) ? Object.entries(value) : [];
}
