/** How the ticket gate reads arguments, compares them and shows them. */

/** A JSON object. */
export type Members = Record<string, unknown>;

const isObject = (value: unknown): value is Members =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The object with its own keys in order. */
export const sortKeys = (value: Members): Members =>
  Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));

/** JSON text that does not depend on key order, at any depth. */
export const sortedJson = (value: unknown): string =>
  JSON.stringify(value, (_key, member) => (isObject(member) ? sortKeys(member) : member));

/** The object that the text holds, unless the text is malformed or ambiguous. */
export function parseStrictly(text: string): Members | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) && !isAmbiguous(text) ? value : undefined;
  } catch {
    return undefined;
  }
}

function isAmbiguous(json: string): boolean {
  const keysOfOpenObjects: Set<string>[] = [];
  for (const [token, string, colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]|-?\d[\d.eE+-]*/g)) {
    if (token === "{") keysOfOpenObjects.push(new Set());
    else if (token === "}") keysOfOpenObjects.pop();
    else if (string === undefined) {
      if (!Number.isFinite(Number(token))) return true;
      if (/^-?\d+$/.test(token) && BigInt(token) !== BigInt(Number(token))) return true;
    } else {
      const text: string = JSON.parse(string);
      const keys = colon ? keysOfOpenObjects.at(-1) : undefined;
      if (!text.isWellFormed() || keys?.has(text)) return true;
      keys?.add(text);
    }
  }
  return false;
}

/** Characters that a person cannot see, and spaces that follow a space. */
const unseen =
  /[\p{C}\p{Default_Ignorable_Code_Point}\u2800\ufffc\u{13441}\u{13442}\u{16fe4}\u{1d159}]|(?! )\p{Z}|(?<= ) /gu;

/** Escapes each character of the text that a person cannot see. */
export const reveal = (text: string): string =>
  text.replace(unseen, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** A value as one line of JSON with nothing hidden in it. */
export const quote = (value: unknown): string => reveal(JSON.stringify(value));
