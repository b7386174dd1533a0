/** Turns an adapter's standard output into values, within the wire's limits. */
import { decodeJson } from "../../protocol/decode.ts";
import { maxLineBytes } from "../../protocol/wire.ts";
import { clip } from "../clip.ts";

const lineFeed = 0x0a;
const utf8 = new TextDecoder("utf-8", { fatal: true });

/**
 * Makes a reader that is fed chunks, and returns the values whose lines each chunk completes.
 *
 * @throws from the reader, a message that completes "the adapter ...".
 */
export function jsonLines(): (chunk: Buffer) => unknown[] {
  let pieces: Buffer[] = [];
  let length = 0;

  function add(piece: Buffer): void {
    pieces.push(piece);
    length += piece.length;
    if (length > maxLineBytes) throw new Error(`wrote a line longer than the limit of ${maxLineBytes / 2 ** 20} MiB`);
  }

  return (chunk) => {
    const values: unknown[] = [];
    let start = 0;
    for (let end = chunk.indexOf(lineFeed); end !== -1; end = chunk.indexOf(lineFeed, start)) {
      add(chunk.subarray(start, end));
      const line = decode((pieces.length === 1 && pieces[0]) || Buffer.concat(pieces));
      if (line.trim() !== "") values.push(parse(line));
      pieces = [];
      length = 0;
      start = end + 1;
    }
    if (start < chunk.length) add(chunk.subarray(start));
    return values;
  };
}

function decode(bytes: Buffer): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new Error("wrote a line that is not UTF-8");
  }
}

function parse(line: string): unknown {
  try {
    return decodeJson(line);
  } catch {
    throw new Error(`wrote a line that is not JSON (logs belong on standard error): ${clip(line)}`);
  }
}
