/** One `tools/call` request to an MCP server's own HTTP handler, with no socket. */
import {
  type AuthInfo,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type McpHttpHandler,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";

const revision = "2026-07-28";

/** What a client that can elicit says of itself in each request. */
export const envelope = {
  [PROTOCOL_VERSION_META_KEY]: revision,
  [CLIENT_INFO_META_KEY]: { name: "interop", version: "1" },
  [CLIENT_CAPABILITIES_META_KEY]: { elicitation: { form: {}, url: {} } },
};

/** The parameters of `tools/call`. */
export interface CallParameters {
  name: string;
  arguments: unknown;
  requestState?: string | undefined;
  inputResponses?: Record<string, unknown> | undefined;
  _meta?: Record<string, unknown> | undefined;
}

/** The fields of a reply that an approval flow reads. */
export interface CallReply {
  error?: { message: string };
  result?: {
    content?: { text: string }[];
    isError?: boolean;
    requestState?: string;
    inputRequests?: Record<string, { params: { message: string; url?: string } }>;
  };
}

/** Sends the request as a client that can elicit, after the application's login has produced `authInfo`. */
export async function callTool(
  handler: McpHttpHandler,
  call: CallParameters,
  authInfo?: AuthInfo,
  signal?: AbortSignal,
): Promise<CallReply> {
  const _meta = { ...call._meta, ...envelope };
  const request = new Request("http://localhost/mcp", {
    method: "POST",
    signal,
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": revision,
      "mcp-method": "tools/call",
      "mcp-name": call.name,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { ...call, _meta } }),
  });
  return (await handler.fetch(request, { authInfo })).json();
}
