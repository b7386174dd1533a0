/** Where an expected text and the one that came part ways. */

/** The index of the first character in which two texts differ, which is never inside a surrogate pair. */
export function firstDifference(expected: string, actual: string): number {
  let index = 0;
  for (const character of expected) {
    if (character.codePointAt(0) !== actual.codePointAt(index)) break;
    index += character.length;
  }
  return index;
}

/** Drops the start that two texts share, but for the last `context` characters of it. */
export function fromNearDifference(expected: string, actual: string, context: number): [string, string] {
  const shared = expected.slice(0, firstDifference(expected, actual));
  const kept = [...shared.slice(-2 * context)].slice(-context).join("");
  const shorten = (text: string): string => (kept === shared ? text : `...${text.slice(shared.length - kept.length)}`);
  return [shorten(expected), shorten(actual)];
}
