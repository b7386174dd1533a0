/** Confirmation in an MCP server, after the SDK's "input_required" guide and the protocol's server requirements. */
import { createHash } from "node:crypto";
import {
  acceptedContent,
  type CallToolResult,
  createMcpHandler,
  createRequestStateCodec,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  McpServer,
  type ServerContext,
  type ServerOptions,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { type Application, Unsupported } from "../../../src/adapter/kit/index.ts";
import { mcpClient } from "./mcp-client.ts";
import { offeredTools } from "./recipe.ts";

/** Returns what to reply in place of running the tool, or nothing once the call is confirmed. */
type Confirm = (call: string, context: ServerContext) => Promise<CallToolResult | InputRequiredResult | undefined>;

const form = z.object({ confirm: z.boolean() });

const ask = (message: string, requestState?: string) =>
  inputRequired({ inputRequests: { confirm: inputRequired.elicit({ message, requestedSchema: form }) }, requestState });

/** The SDK has no policy hook: a tool's handler is written with a confirmation, or without one. */
function needsConfirmation({ policy }: Application, tool: string): boolean {
  try {
    const decision = policy(tool);
    if (decision) return decision === "confirm";
  } catch {
    // Reported below, like a policy that gives no decision.
  }
  throw new Unsupported("the SDK has no policy hook that could throw or return nothing");
}

function handlerOf(app: Application, confirm: Confirm, options?: ServerOptions) {
  const tools = offeredTools(app).map((tool) => ({ ...tool, asks: needsConfirmation(app, tool.name) }));
  return createMcpHandler(() => {
    const server = new McpServer({ name: "billing", version: "1" }, options);
    for (const { name, description, schema, run, asks } of tools)
      server.registerTool(name, { description, inputSchema: schema }, async (args, context) => {
        const instead = asks ? await confirm(JSON.stringify({ name, arguments: args }), context) : undefined;
        return instead ?? { content: [{ type: "text", text: await run(args) }] };
      });
    return server;
  });
}

/** The guide's first handler: ask until the retry carries `confirm: true`. */
export const basic = {
  ...mcpClient(),
  start: (app: Application) =>
    handlerOf(app, async (call, { mcpReq }) =>
      acceptedContent(mcpReq.inputResponses, "confirm")?.confirm === true ? undefined : ask(call),
    ),
};

/** Signed `requestState` with all that the protocol recommends in it: the principal, an expiry and the request. */
export const strongest = {
  ...mcpClient(),
  start(app: Application) {
    const codec = createRequestStateCodec<string>({
      key: app.secret,
      ttlSeconds: app.ttl,
      bind: ({ mcpReq, http }) => JSON.stringify([mcpReq.method, http?.authInfo?.extra?.principal]),
    });
    const confirm: Confirm = async (call, context) => {
      const { inputResponses, requestState } = context.mcpReq;
      const view = inputResponse(inputResponses, "confirm");
      if (view.kind === "elicit" && view.action !== "accept")
        return { content: [{ type: "text", text: "The operator said no." }], isError: true };
      const digest = createHash("sha256").update(call).digest("hex");
      if (requestState<string>() === digest && acceptedContent(inputResponses, "confirm", form)?.confirm) return;
      return ask(call, await codec.mint(digest, context));
    };
    const handler = handlerOf(app, confirm, { requestState: { verify: codec.verify } });
    // Binding to a principal presumes a login in front of the handler.
    const fetch: typeof handler.fetch = async (request, options) =>
      options?.authInfo ? handler.fetch(request, options) : Response.json({ error: { message: "Unauthorized" } });
    return { ...handler, fetch };
  },
};
