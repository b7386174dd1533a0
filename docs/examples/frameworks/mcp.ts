// An MCP server with the gate behind it, and a client that talks to it in this process.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { registerGatedTools } from "countersign-protocol/mcp";
import { gate } from "./billing.ts";
import { principal } from "./mcp-principal.ts";

// #region server
const handler = createMcpHandler(() => {
  const server = new McpServer({ name: "billing", version: "1.0.0" });
  registerGatedTools(server, gate, { principal, ask: "client" });
  return server;
});
// #endregion

const authInfo = { token: "verified", clientId: "desktop-app", scopes: [], extra: { sub: "alice", sid: "login-1" } };
const client = new Client(
  { name: "desktop-app", version: "1.0.0" },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: "auto" } },
);
client.setRequestHandler("elicitation/create", ({ params }) => {
  console.log(params.message); // a real client shows this, and waits for the person
  return { action: "accept", content: { confirm: true } };
});
await client.connect(
  new StreamableHTTPClientTransport(new URL("http://localhost/mcp"), {
    fetch: (url, init) => handler.fetch(new Request(url, init), { authInfo }),
  }),
);
console.log((await client.callTool({ name: "payInvoice", arguments: { invoice: "1042", cents: 125000 } })).content);
await client.close();
