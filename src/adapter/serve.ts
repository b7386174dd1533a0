/** The adapter's side of the wire: the envelope, and the loop that reads and writes lines. */

import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { z } from "zod";
import { decodeJson } from "../protocol/decode.ts";
import { maxLineBytes, requestEnvelope, type WireRequest } from "../protocol/wire.ts";

/** Answers one request. It need not repeat the id, and what it throws becomes an `error` reply. */
export type Handler = (request: WireRequest) => object | Promise<object>;

/** The reply to one request, with its id. A fault is reported as an `error`, and never as a refusal. */
export async function reply(handle: Handler, request: WireRequest): Promise<object> {
  try {
    return { id: request.id, ...(await handle(request)) };
  } catch (error) {
    return { id: request.id, error: describe(error) };
  }
}

/**
 * Answers each line of the input with one line of output, in order, until the input ends.
 *
 * @throws if a line is no request, because there is then no id to answer to.
 */
export async function serve(
  handle: Handler,
  input: Readable = process.stdin,
  output: Writable = process.stdout,
): Promise<void> {
  let number = 0;
  for await (const lines of linesOf(input)) {
    // Requests that arrive together are answered in one write.
    let replies = "";
    try {
      for (const line of lines) {
        number++;
        // Trimming also drops a byte order mark.
        const text = line.trim();
        if (text !== "") replies += `${JSON.stringify(await reply(handle, requestOn(text, number)))}\n`;
      }
    } finally {
      if (replies !== "" && !output.write(replies)) await once(output, "drain");
    }
  }
}

// Not node:readline, which in newer versions also ends a line at U+2028 and U+2029. JSON leaves those unescaped.
async function* linesOf(input: Readable): AsyncGenerator<string[]> {
  let unfinished = "";
  for await (const chunk of input.setEncoding("utf8")) {
    const [first = "", ...rest]: string[] = chunk.split("\n");
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop() ?? "";
    yield lines;
    if (unfinished.length > maxLineBytes) throw new Error(`expected lines of at most ${maxLineBytes / 2 ** 20} MiB`);
  }
  yield [unfinished];
}

function requestOn(line: string, number: number): WireRequest {
  try {
    return requestEnvelope.parse(decodeJson(line));
  } catch (cause) {
    throw new Error(`expected a JSON object with an id and an op on line ${number}`, { cause });
  }
}

function describe(error: unknown): string {
  if (error instanceof z.ZodError) return `malformed request: ${z.prettifyError(error)}`;
  return error instanceof Error ? error.message : String(error);
}
