/** A server of revision 2026-07-28, whose tool asks for input of its own. `node newer-server.ts FILE` logs to FILE. */
import { appendFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

serveStdio(() => {
  const server = new McpServer({ name: "travel", version: "1" });
  server.registerTool("book", { inputSchema: z.object({ city: z.string() }) }, ({ city }, { mcpReq }) => {
    if (!mcpReq.inputResponses) {
      const requestedSchema = { type: "object", properties: { seat: { type: "string" } } } as const;
      const seat = { method: "elicitation/create", params: { message: "Which seat?", requestedSchema } } as const;
      return { resultType: "input_required", inputRequests: { seat }, requestState: "the server's own" };
    }
    const booking = { city, input: mcpReq.inputResponses, state: mcpReq.requestState() };
    appendFileSync(process.argv[2] ?? "", `${JSON.stringify(booking)}\n`);
    return { content: [{ type: "text", text: `booked ${city}` }] };
  });
  return server;
});
