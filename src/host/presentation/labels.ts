/** The labels of the keys that a developer declared. */
import { escapeTerminal, quote } from "../../protocol/escape.ts";
import { isJsonObject } from "../../protocol/json.ts";
import { asJson, type Outline, placesIn } from "./schema.ts";
import { titleOf } from "./shape.ts";

/** Gives the label of a declared key, with the title that it has in one place. */
export type Labels = (key: string, title: string | undefined) => string;

/**
 * No label stands for two keys anywhere in one schema. Were that so only within each object, two branches of a union
 * could show different calls alike.
 */
export function labelsOf(root: Outline): Labels {
  const declared = placesIn(asJson(root)).flatMap(({ part: { properties } }) =>
    // An outline's properties are outlines.
    Object.entries(isJsonObject(properties) ? (properties as Record<string, Outline>) : {}),
  );
  const titled = declared.map(([key, property]) => ({ key, title: oneLine(titleOf(root, property) ?? "") }));
  const keysByLabel = new Map<string, Set<string>>();
  for (const { key, title } of titled) {
    for (const label of [nameOf(key), title, withName(title, key)]) {
      keysByLabel.set(label, (keysByLabel.get(label) ?? new Set()).add(key));
    }
  }
  return (key, given = "") => {
    const title = oneLine(given);
    if (title === "") return nameOf(key);
    // A title must not pass for a key of the agent's, a position or `(all)` either.
    return keysByLabel.get(title)?.size === 1 && !/^["#(]/.test(title) ? title : withName(title, key);
  };
}

/** A developer's text, safe to show, on one line and with single spaces. */
export function oneLine(text: string): string {
  return escapeTerminal(text.replace(/\s+/g, " ").trim());
}

function withName(title: string, key: string): string {
  return `${title} (${nameOf(key)})`;
}

function nameOf(key: string): string {
  return /^[\w$-]+$/.test(key) ? key : quote(key);
}
