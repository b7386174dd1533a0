/** Our gate in an MCP server, as docs/mcp.md says. The client names each call, so that the server can know a retry. */
import { createMcpHandler, type McpHttpHandler, McpServer } from "@modelcontextprotocol/server";
import type { Recipe } from "../../../../src/adapter/kit/index.ts";
import { startGate } from "../../../../src/adapter/reference-gate.ts";
import { callKeyMeta, registerGatedTools } from "../../../../src/integrations/mcp.ts";
import { gatePrincipal } from "../../../../src/protocol/gate-wire.ts";
import { mcpClient, type Retry } from "../../frameworks/mcp-client.ts";

export const countersign: Recipe<McpHttpHandler, (Retry | null)[]> = {
  ...mcpClient((turn, { id }) => ({ [callKeyMeta]: `${turn}/${id}` })),
  features: { policyFaults: true, storeFaults: true, reasons: true },
  async start(app) {
    const gate = await startGate(app);
    return createMcpHandler(() => {
      const server = new McpServer({ name: "billing", version: "1" });
      registerGatedTools(server, gate, {
        principal: ({ http }) => gatePrincipal.optional().parse(http?.authInfo?.extra?.principal),
        ask: "client",
        retry: 0,
      });
      return server;
    });
  },
};
