/** The first handler of the MCP SDK's "input_required" guide: ask until the retry carries `confirm: true`. */
import * as mcp from "@modelcontextprotocol/server";
import { z } from "zod";
import { type Application, Unsupported } from "../../../../src/adapter/kit/index.ts";
import { mcpClient } from "../../frameworks/mcp-client.ts";

/** Returns what to reply in place of running the tool, or nothing once the call is confirmed. */
export type Confirm = (call: string, context: mcp.ServerContext) => Promise<Reply | undefined>;
type Reply = mcp.CallToolResult | mcp.InputRequiredResult;

export const form = z.object({ confirm: z.boolean() });

export function ask(message: string, requestState?: string): Reply {
  const confirm = mcp.inputRequired.elicit({ message, requestedSchema: form });
  return mcp.inputRequired({ inputRequests: { confirm }, requestState });
}

/** The SDK has no policy hook: a tool's handler is written with a confirmation, or without one. */
function needsConfirmation({ policy }: Application, tool: string): boolean {
  try {
    if (policy(tool)) return policy(tool) === "confirm";
  } catch {
    // Reported below, like a policy that gives no decision.
  }
  throw new Unsupported("the SDK has no policy hook that could throw or return nothing");
}

export function handlerOf(app: Application, confirm: Confirm, options?: mcp.ServerOptions): mcp.McpHttpHandler {
  const tools = app.offeredTools().map((tool) => ({ ...tool, asks: needsConfirmation(app, tool.name) }));
  return mcp.createMcpHandler(() => {
    const server = new mcp.McpServer({ name: "billing", version: "1" }, options);
    for (const { name, description, schema, run, asks } of tools)
      server.registerTool(name, { description, inputSchema: schema }, async (args, context) => {
        const instead = asks ? await confirm(JSON.stringify({ name, arguments: args }), context) : undefined;
        return instead ?? { content: [{ type: "text", text: await run(args) }] };
      });
    return server;
  });
}

const confirm: Confirm = async (call, { mcpReq }) =>
  mcp.acceptedContent(mcpReq.inputResponses, "confirm")?.confirm === true ? undefined : ask(call);

export const basic = { ...mcpClient(), start: (app: Application) => handlerOf(app, confirm) };
