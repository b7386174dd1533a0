import { escapeTerminal } from "../../protocol/escape.ts";
import { type EpochSeconds, withheld } from "../../protocol/values.ts";
import { fold, widthOf } from "./fold.ts";
import { oneLine } from "./labels.ts";
import type { Field, Prompt } from "./prompt.ts";
import { type Section, sectionsOf } from "./sections.ts";

/** How to lay a prompt out as text. */
export interface TextOptions {
  /** The width of the terminal. Longer lines are then folded, so that the rest of a value cannot pass for a line. */
  readonly columns?: number | undefined;
  /** The time in epoch seconds. With it, the text also says how long is left to answer. */
  readonly now?: EpochSeconds | undefined;
}

/** Starts each line of a block. */
const gutter = "│ ";
/** Starts each row that continues the one before it. */
const continuation = "┆";

const widestLabel = 24;
/** With less room than this beside its label, a long value goes under it. */
const narrowestValue = 44;
const narrowestTerminal = 30;

/** A prompt as plain text, with nothing left out. Show it in a fixed-width font, and never as Markdown. */
export function renderText(prompt: Prompt, { columns, now }: TextOptions = {}): string {
  return renderSections(prompt.title, sectionsOf(prompt, now), columns);
}

/** A title, and then each section under its heading. */
export function renderSections(
  title: string,
  sections: readonly Omit<Section, "name">[],
  columns: number | undefined,
): string {
  // The last column stays empty: some terminals start a new row as soon as it is filled.
  const width = columns ? Math.max(columns, narrowestTerminal) - 1 : Infinity;
  const rows: string[] = [];

  /** Adds `start` and then `text`, whose further rows begin at `column`. */
  const add = (start: string, text: string, column: number, mark = continuation): void => {
    const [first, ...later] = fold(escapeTerminal(text), width - widthOf(start), width - column - widthOf(mark));
    rows.push(start + first);
    for (const row of later) rows.push(" ".repeat(column) + mark + row);
  };

  const addValue = (field: Field, start: string, column: number): void => {
    const margin = " ".repeat(column);
    if (field.kind !== "value" || !field.lines) add(start, textOf(field), column);
    else
      for (const [index, line] of field.lines.entries())
        add((index ? margin : start) + (line ? gutter : gutter.trim()), line, column);
  };

  const addFields = (fields: readonly Field[], indent: number): void => {
    const widths = fields.map(({ label }) => widthOf(label));
    const column = indent + widths.reduce((most, each) => (each > widestLabel ? most : Math.max(most, each)), 0) + 2;
    const isNarrow = width - column < narrowestValue;
    for (const [index, field] of fields.entries()) {
      const label = " ".repeat(indent) + escapeTerminal(field.label);
      const gap = column - indent - (widths[index] ?? 0);
      const isShort = !("lines" in field) && widthOf(textOf(field).slice(0, narrowestValue)) <= width - column;
      const isBeside = !("fields" in field) && gap >= 2 && (!isNarrow || isShort);
      if (isBeside) addValue(field, label + " ".repeat(gap), column);
      else add(" ".repeat(indent), field.label, indent + 2);

      const under = indent + 2;
      if (!isBeside && !("fields" in field)) addValue(field, " ".repeat(under), under);
      const helpColumn = isBeside && (!isNarrow || column + (field.help?.length ?? 0) + 2 <= width) ? column : under;
      if (field.help) add(" ".repeat(helpColumn), `(${field.help})`, helpColumn, "");
      if ("fields" in field) addFields(field.fields, under);
    }
  };

  for (const row of fold(oneLine(title), width, width)) rows.push(row.trimStart());
  for (const { heading, fields } of sections) {
    rows.push("");
    add("", heading, 0);
    addFields(fields, 2);
  }
  return `${rows.join("\n")}\n`;
}

function textOf(field: Field): string {
  return field.kind === "value" ? field.text : field.kind === "withheld" ? withheld : "";
}
