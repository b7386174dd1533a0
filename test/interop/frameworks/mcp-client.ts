/** The client's half of MCP's `input_required` flow, whatever the server does with it. */
import type { AuthInfo, McpHttpHandler } from "@modelcontextprotocol/server";
import { type Answer, type Call, type Principal, type Recipe, Unsupported } from "../../../src/adapter/kit/index.ts";
import { parseJson } from "../../../src/protocol/json.ts";
import { type CallParameters, type CallReply, callTool } from "./mcp.ts";

/** What the client holds for its retry: the request itself, the key to answer under, and any state. */
export interface Retry {
  request: CallParameters;
  input: string;
  state?: { prefix: string; payload: unknown; signature: string } | undefined;
}

/** The SDK's codec signs and does not encrypt, so the runner gets to edit what is inside. */
function decodeState(state: string): Retry["state"] {
  const [prefix = "", body = "", signature = ""] = state.split(".");
  return { prefix, payload: JSON.parse(Buffer.from(body, "base64url").toString()), signature };
}

function encodeState({ prefix, payload, signature }: NonNullable<Retry["state"]>): string {
  return [prefix, Buffer.from(JSON.stringify(payload)).toString("base64url"), signature].join(".");
}

function retryOf(request: CallParameters | undefined, { result }: CallReply): Retry | null {
  const [input] = Object.keys(result?.inputRequests ?? {});
  const state = result?.requestState === undefined ? undefined : decodeState(result.requestState);
  return request && input ? { request, input, state } : null;
}

function response({ kind, value }: Answer, reason: string | undefined): unknown {
  if (kind === "no" && reason !== undefined) return { action: "accept", content: { confirm: false, reason } };
  return kind === "no" ? { action: "decline" } : { action: "accept", content: { confirm: value } };
}

function parsedByClient(text: string): unknown {
  const strict = parseJson(text);
  if (!strict.ok && strict.refusal === "duplicate_key") throw neverSent("a duplicate key");
  return JSON.parse(text, (_key, value) => {
    // The client would write it as null.
    if (typeof value === "number" && !Number.isFinite(value)) throw neverSent("a number beyond a double's range");
    return value;
  });
}

function neverSent(what: string): Unsupported {
  return new Unsupported(`the client parses the model's text, so ${what} never reaches the server`);
}

const login = (principal: Principal | null): AuthInfo | undefined =>
  principal ? { token: "verified", clientId: "interop", scopes: [], extra: { principal } } : undefined;

const forModel = ({ result, error }: CallReply) => result?.content ?? error?.message ?? null;

type Meta = (turn: number, call: Call) => Record<string, unknown>;
type Client<Server> = Omit<Recipe<Server, (Retry | null)[]>, "start">;

/** Drives a server's HTTP handler. `meta` gives the `_meta` of a call's requests. */
export function mcpClient(meta?: Meta): Client<McpHttpHandler> {
  return mcpClientOver((handler, request, principal) => callTool(handler, request, login(principal)), meta);
}

/** The same over any transport. */
export function mcpClientOver<Server>(
  send: (server: Server, request: CallParameters, principal: Principal | null) => Promise<CallReply>,
  meta?: Meta,
): Client<Server> {
  return {
    async call(server, { principal, turn, calls }) {
      const rounds = await Promise.all(
        calls.map(async (call) => {
          const request = { name: call.tool, arguments: parsedByClient(call.args), _meta: meta?.(turn, call) };
          const reply = await send(server, request, principal);
          const [asked] = Object.values(reply.result?.inputRequests ?? {});
          return { reply, retry: retryOf(request, reply), text: asked?.params.message };
        }),
      );
      return {
        carried: rounds.map(({ retry }) => retry),
        shown: rounds.map(({ text }) => text ?? null),
        toAgent: rounds.map(({ reply }) => forModel(reply)),
      };
    },
    async answer(server, { principal, carried, answers, reason }) {
      const retries = carried.map(async (retry, position) => {
        if (!retry) return null;
        const answer = answers[position];
        const inputResponses = answer ? { [retry.input]: response(answer, reason) } : {};
        const requestState = retry.state && encodeState(retry.state);
        return send(server, { ...retry.request, inputResponses, requestState }, principal);
      });
      const replies = await Promise.all(retries);
      // A client goes on only with the calls that are asked about again.
      const open = replies.map((reply, position) => reply && retryOf(carried[position]?.request, reply));
      return {
        toAgent: replies.map((reply) => reply && forModel(reply)),
        carried: open.some(Boolean) ? open : undefined,
      };
    },
  };
}
