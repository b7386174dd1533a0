// A gate with those tools, and one from someone else's MCP server. It works in the current folder.
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createGate } from "countersign-protocol";
import { fromMcp } from "countersign-protocol/mcp";
import { memoryStore } from "countersign-protocol/stores/memory";
import * as tools from "./tools.ts";

const server = fileURLToPath(import.meta.resolve("@modelcontextprotocol/server-filesystem/dist/index.js"));

/** Close this when the agent is done. */
export const files = new Client({ name: "support", version: "1.0.0" });
await files.connect(new StdioClientTransport({ command: process.execPath, args: [server, "."], stderr: "ignore" }));

const { write_file } = await fromMcp(files);
if (!write_file) throw new Error("expected the server to list write_file");

export const gate = createGate({
  host: "support",
  secret: process.env.COUNTERSIGN_SECRET,
  store: memoryStore(),
  tools: { ...tools, write_file },
  risk: () => "confirm",
});
