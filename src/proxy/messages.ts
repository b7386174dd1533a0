/** JSON-RPC messages, as the proxy reads them from either side. */
import { z } from "zod";
import { decodeJson } from "../protocol/decode.ts";
import { parseJson } from "../protocol/json.ts";
import type { Refusal } from "../protocol/refusals.ts";

// Any other member is dropped: some servers match names loosely, and would read `Method` as `method`.
const message = z.object({
  jsonrpc: z.literal("2.0"),
  id: z.union([z.string(), z.number()]).nullable().optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.unknown().optional(),
});

/** A request has a `method` and an `id`, a notification only the first, and a response only the second. */
export type RpcMessage = z.output<typeof message>;

export type Id = string | number;

export const errorCodes = { parse: -32700, invalidRequest: -32600, unknownMethod: -32601, invalidParams: -32602 };

/** A line from the client. `fault` says why strict JSON refuses a message that could be read all the same. */
export type FromClient =
  { readonly message: RpcMessage; readonly fault?: Refusal } | { readonly code: number; readonly why: string };

export function readFromClient(line: string): FromClient {
  const strict = parseJson(line);
  const value = strict.ok ? strict.value : decoded(line);
  if (value === undefined) return { code: errorCodes.parse, why: "expected JSON" };
  if (Array.isArray(value)) return { code: errorCodes.invalidRequest, why: "expected one message, got a batch" };
  const read = message.safeParse(value);
  if (!read.success) return { code: errorCodes.invalidRequest, why: "expected a JSON-RPC 2.0 message" };
  return strict.ok ? { message: read.data } : { message: read.data, fault: strict };
}

/** A line from the server, unless it is noise. */
export function readFromServer(line: string): RpcMessage | undefined {
  return /^\s*\{/.test(line) ? message.safeParse(decoded(line)).data : undefined;
}

function decoded(line: string): unknown {
  try {
    return decodeJson(line);
  } catch {
    return undefined;
  }
}

/** A member of something that may be an object. */
export function memberOf(value: unknown, name: string): unknown {
  return typeof value === "object" && value !== null && Object.hasOwn(value, name)
    ? Reflect.get(value, name)
    : undefined;
}

const envelopeKeys = ["protocolVersion", "clientInfo", "clientCapabilities"].map(
  (name) => `io.modelcontextprotocol/${name}`,
);

/** What each request says of its client from revision 2026-07-28 on, where there is no `initialize`. */
export function envelopeOf(params: unknown): Readonly<Record<string, unknown>> | undefined {
  const meta = memberOf(params, "_meta");
  if (memberOf(meta, "io.modelcontextprotocol/protocolVersion") === undefined) return undefined;
  return Object.fromEntries(envelopeKeys.map((key) => [key, memberOf(meta, key)]));
}
