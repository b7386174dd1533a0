/** An edit's arguments: the secret fields that carry over into them, and what the editor changed. */
import { canonicalJson } from "../../protocol/canonical.ts";
import { decodeJson } from "../../protocol/decode.ts";
import { escapeTerminal, quote } from "../../protocol/escape.ts";
import { isJsonObject, type Json } from "../../protocol/json.ts";
import { withheld } from "../../protocol/values.ts";
import type { Notes } from "../lifecycle/notes.ts";
import type { Proposal } from "../lifecycle/records.ts";
import { hasSecrets, paramsOf } from "../presentation/layout.ts";
import { longestEditable, sentText } from "./sent.ts";

/** The keys and positions that lead to a part of some arguments. */
export type ArgumentPath = readonly (string | number)[];

/** Where secret fields are, given arguments and their copy with those fields withheld. */
export function secretPaths(args: Json | undefined, shown: Json, path: ArgumentPath = []): ArgumentPath[] {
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
  paths: readonly ArgumentPath[],
): { readonly args: Json; readonly filled: ArgumentPath[] } | { readonly problem: string } {
  const holder = { args: structuredClone(edited) };
  const filled: ArgumentPath[] = [];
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
    if (valueAt(old, path.slice(0, -1)) === undefined)
      return { problem: `${nameOf(path)} is secret, and cannot carry over: the agent did not send it in that place.` };

    const step = path.at(-1) ?? "args";
    const value = valueAt(old, path);
    // A secret that was never sent came from a default, and will again.
    if (value === undefined) Reflect.deleteProperty(parent, step);
    else Object.defineProperty(parent, step, { value, enumerable: true });
    if (value !== undefined) filled.push(path);
  }
  // Moved to another place, the mark would itself become the secret, and the prompt could not show that.
  const marks = paths.length > 0 ? secretPaths(undefined, holder.args) : [];
  const stray = marks.find((path) => valueAt(old, path) !== withheld);
  if (stray) return { problem: `${nameOf(stray)} is ${withheld}, but no secret field carries over to there.` };
  return { args: holder.args, filled };
}

/**
 * A secret carries over by position, and nothing says whether a changed item of a list is the old one or another that
 * has taken its place. So where a list has several items, a secret carries over only to an item that is unchanged.
 *
 * @param seen - The old arguments, with nothing in them that the editor may not see: the answer tells of them.
 * @returns What is wrong with the edit, if anything.
 */
export function changedItemProblem(seen: Json, edited: Json, paths: readonly ArgumentPath[]): string | undefined {
  const itemsOn = (path: ArgumentPath): string[] =>
    path.flatMap((_, depth) =>
      (lengthAt(seen, path.slice(0, depth)) ?? 0) > 1 ? nameOf(path.slice(0, depth + 1)) : [],
    );
  const withSecret = new Set(paths.flatMap(itemsOn));
  const secrets = new Set(paths.map(nameOf));
  for (const { path } of withSecret.size > 0 ? changes(seen, edited, []) : []) {
    // A secret field may be left out.
    const item = secrets.has(nameOf(path)) ? undefined : itemsOn(path).find((each) => withSecret.has(each));
    if (item) return `${item} holds a secret field, and is one of several items, so it cannot be edited.`;
  }
  return undefined;
}

/** A call's arguments as they were sent, with secret fields withheld, if they are known and not too long. */
export function editableArguments({ call, decision }: Proposal, notes: Notes): Json | undefined {
  const { value, digest } = decision.arguments;
  const { layout } = notes;
  const text = sentText(notes, decision.arguments) ?? (digest === call.arguments ? JSON.stringify(value) : undefined);
  if (text === undefined || text.length > longestEditable) return undefined;
  const asSent = decodeJson(text);
  if (!hasSecrets(layout)) return inOrderOf(value, asSent, false);
  const shown = paramsOf(layout, value);
  if (!keepsItsShape(asSent, shown)) return undefined;
  // The layout describes parsed arguments, and may take what was sent for another branch of a union, with no secret.
  return inOrderOf(shown, paramsOf(layout, inOrderOf(value, asSent, true)), true);
}

/** Whether each part of what was sent can be found in what was shown, unless parsing simply dropped it. */
function keepsItsShape(sent: Json, shown: Json): boolean {
  if (shown === withheld || typeof sent !== "object" || sent === null) return true;
  if (Array.isArray(sent) ? lengthAt(shown, []) !== sent.length : !isJsonObject(shown)) return false;
  const hasNewKey = membersOf(shown).some(([step]) => memberOf(sent, step) === undefined);
  return membersOf(sent).every(([step, member]) => {
    const counterpart = memberOf(shown, step);
    // A key that has gone while another has come may have been renamed.
    return counterpart === undefined ? !hasNewKey : keepsItsShape(member, counterpart);
  });
}

/**
 * What was sent is stored with its keys sorted. This gives them the order in which they were shown.
 *
 * @param isStrict - Whether to withhold what is withheld in `parsed`, and to leave out a key that parsing dropped, which
 * could be a secret field, misspelled.
 */
function inOrderOf(parsed: Json | undefined, sent: Json, isStrict: boolean): Json {
  if (isStrict && parsed === withheld) return withheld;
  if (Array.isArray(sent)) return sent.map((item, index) => inOrderOf(memberOf(parsed, index), item, isStrict));
  if (!isJsonObject(sent) || !isJsonObject(parsed)) return sent;
  const keys = [...new Set([...Object.keys(parsed), ...(isStrict ? [] : Object.keys(sent))])];
  return Object.fromEntries(
    keys.flatMap((key) => {
      const member = memberOf(sent, key);
      return member === undefined ? [] : [[key, inOrderOf(memberOf(parsed, key), member, isStrict)]];
    }),
  );
}

/** Whether the part at this path is withheld, by itself or within something that is. */
export function isWithheld(shown: Json, path: ArgumentPath): boolean {
  return shown === withheld || path.some((_, depth) => valueAt(shown, path.slice(0, depth + 1)) === withheld);
}

const mostChanges = 20;
const longestValue = 200;

/** One line that says what differs between two calls, as they were shown. The two histories have them in full. */
export function describeChanges(before: Json, after: Json): string {
  const lines: string[] = [];
  for (const change of changes(before, after, [])) {
    if (lines.length === mostChanges) return `${lines.join("; ")}; and more`;
    lines.push(`${nameOf(change.path)} from ${describeValue(change.before)} to ${describeValue(change.after)}`);
  }
  return lines.join("; ") || "no argument changed";
}

interface Change {
  readonly path: ArgumentPath;
  readonly before: Json | undefined;
  readonly after: Json | undefined;
}

function* changes(before: Json | undefined, after: Json | undefined, path: ArgumentPath): Generator<Change> {
  if ((isJsonObject(before) && isJsonObject(after)) || (Array.isArray(before) && Array.isArray(after))) {
    const steps = new Set([...membersOf(before), ...membersOf(after)].map(([step]) => step));
    for (const step of steps) yield* changes(memberOf(before, step), memberOf(after, step), [...path, step]);
  } else if (before !== after) {
    yield { path, before, after };
  }
}

function describeValue(value: Json | undefined): string {
  if (value === undefined) return "nothing";
  const text = canonicalJson(value);
  if (text.length > longestValue) return `a value of ${text.length} characters`;
  return typeof value === "string" ? quote(value) : escapeTerminal(text);
}

function nameOf(path: ArgumentPath): string {
  return path.map((step) => (typeof step === "number" ? `#${step + 1}` : quote(step))).join(".") || "the arguments";
}

function valueAt(value: Json, path: ArgumentPath): Json | undefined {
  return path.reduce<Json | undefined>(memberOf, value);
}

function lengthAt(value: Json, path: ArgumentPath): number | undefined {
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
