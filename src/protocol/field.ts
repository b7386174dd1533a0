/** One line of a prompt: an argument, or a part of one. Every string is already escaped, and safe to show as text. */
export type Field = {
  /** The title from the developer's schema, else the name that it declares; a position in a list; or a quoted key. */
  readonly label: string;
  /** Who chose the label. The agent chooses the keys of a record, and any key that the schema does not declare. */
  readonly labelledBy: "developer" | "position" | "agent";
  /** The field's description in the developer's schema. */
  readonly help?: string;
  /** Set on the one field, the last, that holds the application's details and not an argument. */
  readonly isLookedUp?: true;
} & (
  | {
      readonly kind: "value";
      /** The value in full, as JSON on one line. It is a list or an object only if that is empty, very long or very deep. */
      readonly text: string;
      /** For text with line breaks, quotes or backslashes, the same value as the lines of a block. Show these behind a gutter, or else `text`. */
      readonly lines?: readonly string[];
      /** Whether the lines are a diff. Each then starts with a space, `-`, `+`, or `@` or `\` for a note of the Host's. */
      readonly isDiff?: true;
    }
  | { readonly kind: "withheld" }
  | { readonly kind: "object" | "list"; readonly fields: readonly Field[] }
);
