import { getNodeValue, parseTree } from "#jsonc-parser";

/** The end of a key that holds an escape. Within a string, it is a false alarm. */
const escapedKey = /"(?=\s*:)(?<=\\.[^"\\]*")/;

/**
 * `JSON.parse`, for any text whose keys an agent, a tool or an adapter chose. It makes none of the checks of `parseJson`.
 *
 * From Node 24 on, V8 can take a key that holds an escape for another key that it has met before: after `{"a":1,"\\":2}`
 * it reads `{"a":1,"\n":2}` as that same value (https://github.com/nodejs/node/issues/63785). A call would then run with
 * other arguments than were shown.
 *
 * @throws SyntaxError if the text is not JSON.
 */
export function decodeJson(text: string): ReturnType<typeof JSON.parse> {
  const value = JSON.parse(text);
  const tree = escapedKey.test(text) && parseTree(text);
  // The clone's objects have the usual prototype, where the library's have none.
  return tree ? structuredClone(getNodeValue(tree)) : value;
}
