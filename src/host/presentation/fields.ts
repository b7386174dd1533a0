/** The fields of a prompt. See spec/presentation.md. */
import { canonicalJson } from "../../protocol/canonical.ts";
import { quote } from "../../protocol/escape.ts";
import { isJsonObject, type Json, type JsonObject } from "../../protocol/json.ts";
import { withheld } from "../../protocol/values.ts";
import type { StoredDetail } from "./details.ts";
import { type Labels, labelsOf, oneLine } from "./labels.ts";
import { linesOf, linesOfDiff } from "./lines.ts";
import type { Field } from "./prompt.ts";
import type { Outline } from "./schema.ts";
import { Shape } from "./shape.ts";

/**
 * Every argument in full, secrets aside, in the order in which it runs.
 * Escaping follows the runtime's version of Unicode, so bind the arguments and never these fields.
 *
 * @param args - The arguments as the schema parsed them.
 */
export function fieldsOf(schema: Outline, args: Json): Field[] {
  const shape = new Shape(args, schema);
  const writer = new FieldWriter(schema);
  if (isJsonObject(args) && !shape.isSecret && writer.hasRoomFor(Object.keys(args)))
    return writer.members(shape, args, 1);
  return [writer.field(shape, { label: "(all)", labelledBy: "position" }, 1)];
}

/** The one field that holds what the application looked up. */
export function fieldOfDetails(details: readonly StoredDetail[]): Field {
  const writer = new FieldWriter({});
  const fields = details.map((detail): Field => {
    // A label may have been made from an argument, so only plain words go without quotation marks.
    const quoted = quote(detail.label);
    const isPlain = /^"\p{L}[\p{L}\p{N}'’/.-]*(?: [\p{L}\p{N}'’/.()-]+)*"$/u.test(quoted);
    const name = { label: isPlain ? detail.label : quoted, labelledBy: "developer" } as const;
    if ("value" in detail) return writer.field(new Shape(detail.value, {}), name, 2);
    const diff = detail.diff.length > 0 ? detail.diff : ["@ no change"];
    const text = diff.join("\n");
    const lines = writer.block(text, () => linesOfDiff(diff));
    return { ...name, kind: "value", text: quote(text), ...(lines && { lines, isDiff: true }) };
  });
  return { label: "Looked up by the application", labelledBy: "developer", isLookedUp: true, kind: "object", fields };
}

/** The arguments with {@link withheld} in the place of each secret. It may share parts with `args`. */
export function redact(schema: Outline, args: Json): Json {
  return new Shape(args, schema).map((shape) => (shape.isSecret ? withheld : undefined));
}

/** A field costs far more memory than a small value, and nobody reads thousands. The rest is written as JSON. */
const mostFields = 2000;
/** Below this too, so that nesting cannot push a value off the screen. */
const deepestField = 8;
/** The same goes for the lines of blocks. A text that would exceed those limits is given only as a quotation. */
const mostLines = 50_000;
/** How many characters marks may add to blocks. Without a limit, a call's receipt could be too large to verify. */
const mostMarks = 1_000_000;

const labelsBySchema = new WeakMap<Outline, Labels>();

class FieldWriter {
  readonly #labels: Labels;
  /** Help is given once, and not again for each item of a list. */
  readonly #helped = new Set<string>();
  #room = mostFields;
  #lines = mostLines;
  #marks = mostMarks;

  constructor(schema: Outline) {
    this.#labels = labelsBySchema.get(schema) ?? labelsOf(schema);
    labelsBySchema.set(schema, this.#labels);
  }

  /** Takes the room for a field for each of these parts, if there is enough. */
  hasRoomFor({ length }: readonly unknown[]): boolean {
    if (length > this.#room) return false;
    this.#room -= length;
    return true;
  }

  /** The lines of a text, if there is room for them. */
  block(text: string, write: (text: string) => string[]): string[] | undefined {
    const { length } = text.split("\n", this.#lines + 1);
    if (length > this.#lines) return undefined;
    const lines = write(text);
    const added = lines.reduce((sum, line) => sum + line.length, -text.length);
    if (added > this.#marks) return undefined;
    this.#lines -= length;
    this.#marks -= Math.max(0, added);
    return lines;
  }

  field(shape: Shape, name: Pick<Field, "label" | "labelledBy" | "help">, depth: number): Field {
    const { value } = shape;
    if (shape.isSecret) return { kind: "withheld", ...name };
    if (typeof value === "string" && /[\n"\\]/.test(value)) {
      const lines = this.block(value, linesOf);
      if (lines) return { kind: "value", ...name, text: quote(value), lines };
    }
    const parts = Array.isArray(value) ? value : isJsonObject(value) ? Object.keys(value) : [];
    if (parts.length === 0 || depth === deepestField || !this.hasRoomFor(parts)) {
      return { kind: "value", ...name, text: textOf(shape) };
    }
    if (isJsonObject(value)) return { kind: "object", ...name, fields: this.members(shape, value, depth + 1) };
    const fields = parts.map((item, index) => {
      return this.field(shape.item(index, item), { label: `#${index + 1}`, labelledBy: "position" }, depth + 1);
    });
    return { kind: "list", ...name, fields };
  }

  members(shape: Shape, object: JsonObject, depth: number): Field[] {
    return Object.entries(object).map(([key, value]) => {
      const member = shape.member(key, value);
      if (!shape.declares(key)) return this.field(member, { label: quote(key), labelledBy: "agent" }, depth);
      const label = this.#labels(key, shape.titleOf(key));
      return this.field(member, { label, labelledBy: "developer", ...this.#help(label, member) }, depth);
    });
  }

  #help(label: string, { description = "" }: Shape): { help?: string } {
    const help = oneLine(description);
    if (help === "" || this.#helped.has(label + help)) return {};
    this.#helped.add(label + help);
    return { help };
  }
}

/** A value as JSON on one line, with each string as its quotation. */
function textOf(shape: Shape): string {
  const { value } = shape;
  if (shape.isSecret) return withheld;
  if (typeof value === "string") return quote(value);
  if (Array.isArray(value)) return `[${value.map((item, index) => textOf(shape.item(index, item))).join(", ")}]`;
  if (!isJsonObject(value)) return canonicalJson(value);
  const members = Object.entries(value).map(([key, inner]) => `${quote(key)}: ${textOf(shape.member(key, inner))}`);
  return `{${members.join(", ")}}`;
}
