/** What MCP's conformance suite asks a server for. Without it, most scenarios would fail alike on both sides. */
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

const server = new McpServer({ name: "suite", version: "1" }, { capabilities: { logging: {} } });
const text = (text: string) => ({ type: "text" as const, text });
const image = { type: "image", data: "iVBORw0KGgo=", mimeType: "image/png" } as const;
const resource = { type: "resource", resource: { uri: "test://a", mimeType: "text/plain", text: "A" } } as const;
const described = { description: "For the suite" };

const contents: Record<string, ContentBlock[]> = {
  test_simple_text: [text("Some text")],
  test_image_content: [image],
  test_audio_content: [{ type: "audio", data: "UklGRg==", mimeType: "audio/wav" }],
  test_embedded_resource: [resource],
  test_multiple_content_types: [text("Three kinds"), image, resource],
};
for (const [name, content] of Object.entries(contents)) server.registerTool(name, described, () => ({ content }));

server.registerTool("test_error_handling", described, () => ({ content: [text("It failed")], isError: true }));

server.registerTool("test_tool_with_logging", described, async () => {
  for (const data of ["started", "working", "done"]) await server.sendLoggingMessage({ level: "info", data });
  await server.server.ping();
  return { content: [text("Logged")] };
});

server.registerTool("test_tool_with_progress", described, async ({ _meta, sendNotification }) => {
  for (const progress of [0, 50, 100]) {
    const params = { progressToken: _meta?.progressToken ?? 0, progress, total: 100 };
    await sendNotification({ method: "notifications/progress", params });
  }
  // The client has then handled the notifications, however busy the machine is.
  await server.server.ping();
  return { content: [text("Done")] };
});

server.registerTool("test_sampling", { ...described, inputSchema: { prompt: z.string() } }, async ({ prompt }) => {
  const reply = await server.server.createMessage({
    messages: [{ role: "user", content: text(prompt) }],
    maxTokens: 9,
  });
  return { content: [text(JSON.stringify(reply.content))] };
});

server.registerTool("test_elicitation", { ...described, inputSchema: { message: z.string() } }, async ({ message }) => {
  const properties = { username: { type: "string" }, email: { type: "string" } } as const;
  const reply = await server.server.elicitInput({ message, requestedSchema: { type: "object", properties } });
  return { content: [text(JSON.stringify(reply))] };
});

for (const content of [
  { uri: "test://static-text", mimeType: "text/plain", text: "A" },
  { uri: "test://static-binary", mimeType: "image/png", blob: image.data },
])
  server.registerResource(content.uri, content.uri, described, () => ({ contents: [content] }));

const prompts = { test_simple_prompt: text("Hello"), test_prompt_with_image: image };
for (const [name, content] of Object.entries(prompts))
  server.registerPrompt(name, described, () => ({ messages: [{ role: "user", content }] }));

await server.connect(new StdioServerTransport());
