/** Whether a text shows all that its prompt holds, in whatever layout. */
import { quote } from "../../../protocol/escape.ts";
import type { Field } from "../../../protocol/field.ts";
import type { ShownPrompt } from "./content.ts";

/** The first part of a prompt that a rendering lacks, if it lacks any. */
export function missingFromRendering(text: string, prompt: ShownPrompt): string | undefined {
  const { title, tool, principal, approver, scope, warnings, expiresAt, fields } = prompt;
  const names = [
    ...[tool, ...Object.values(principal), approver, ...scope.resources],
    ...scope.capabilities.flatMap(({ schema, ...capability }) => Object.values(capability)),
    ...warnings.flatMap(({ extension, text }) => [extension, text]),
  ];
  const deadline = new Date(expiresAt * 1000).toISOString().slice(0, -5).split("T");
  // What is needed twice, as the caller who is also the approver is, must be there twice.
  const ends = new Map<string, number>();
  for (const part of [title, "agent", ...deadline, ...names.map(quote)]) {
    const start = text.indexOf(part, ends.get(part));
    if (start === -1) return part;
    ends.set(part, start + part.length);
  }
  return new FieldReader(text.slice(ends.get(title))).missingOf(fields);
}

/** Finds fields in a text, each after the one before. */
class FieldReader {
  readonly #text: string;
  #place = 0;

  constructor(text: string) {
    this.#text = `${text}\n`;
  }

  missingOf(fields: readonly Field[]): string | undefined {
    for (const field of fields) {
      if (!this.#pass(field.label)) return `the label ${field.label}`;
      if (field.kind === "value" && !(field.lines && this.#passBlock(field.lines)) && !this.#pass(field.text)) {
        return field.lines
          ? `the lines ${JSON.stringify(field.lines)}, each behind a gutter`
          : `the value ${field.text}`;
      }
      const missing = "fields" in field ? this.missingOf(field.fields) : undefined;
      if (missing) return missing;
    }
    return undefined;
  }

  #pass(part: string): boolean {
    const start = this.#text.indexOf(part, this.#place);
    if (start !== -1) this.#place = start + part.length;
    return start !== -1;
  }

  /** The lines are in consecutive rows, each with something visible before it. The first may be beside its label. */
  #passBlock(lines: readonly string[]): boolean {
    const text = this.#text;
    let place = this.#place + (/^:?\n/.exec(text.slice(this.#place, this.#place + 2))?.[0].length ?? 0);
    for (const line of lines) {
      const end = text.indexOf("\n", place);
      const row = text.slice(place, end);
      if (end === -1 || !row.endsWith(line) || row.slice(0, row.length - line.length).trim() === "") return false;
      place = end + 1;
    }
    this.#place = place;
    return true;
  }
}
