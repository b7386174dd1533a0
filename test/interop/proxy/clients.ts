/** Both of the SDK's clients, unchanged, with a real server behind the built `countersign proxy`. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OlderTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";
import { cli } from "../../proxy/command.ts";

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

export const filesystem = path("../../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
export const everything = path("../node_modules/@modelcontextprotocol/server-everything/dist/index.js");
export const newerServer = path("newer-server.ts");

/** A folder for the server's files, and one for the proxy's state. */
export function folders(): { files: string; state: string } {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "countersign-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  mkdirSync(join(root, "files"));
  return { files: join(root, "files"), state: join(root, "state") };
}

export type Answer = { action: "accept" | "decline" | "cancel"; content?: Record<string, string | boolean> };
type Person = (params: { message: string }) => Answer | Promise<Answer>;
type CallOptions = { timeout?: number; onprogress?: (progress: unknown) => void };

/** What the two clients have in common. */
export interface Connected {
  revision: string | undefined;
  tools(): Promise<unknown>;
  call(name: string, args: Record<string, unknown>, options?: CallOptions): Promise<Record<string, unknown>>;
}

const info = { name: "test", version: "1" };
const capabilitiesWith = (person?: Person) => (person ? { elicitation: { form: {} } } : {});
const node = (args: string[]) => ({ command: process.execPath, args, stderr: "ignore" as const });

/** Each starts Node with these arguments. With a person, it can elicit. */
export const clients = {
  async older(args: string[], person?: Person): Promise<Connected> {
    const client = new OlderClient(info, { capabilities: capabilitiesWith(person) });
    if (person) client.setRequestHandler(ElicitRequestSchema, ({ params }) => person(params));
    onTestFinished(() => client.close());
    await client.connect(new OlderTransport(node(args)));
    return {
      revision: undefined,
      tools: () => client.listTools(),
      call: (name, args, options) => client.callTool({ name, arguments: args }, undefined, options),
    };
  },
  /** It probes for revision 2026-07-28 with a process of its own, and falls back. */
  async newer(args: string[], person?: Person): Promise<Connected> {
    const client = new Client(info, { capabilities: capabilitiesWith(person), versionNegotiation: { mode: "auto" } });
    if (person) client.setRequestHandler("elicitation/create", ({ params }) => person(params));
    onTestFinished(() => client.close());
    await client.connect(new StdioClientTransport(node(args)));
    return {
      revision: client.getNegotiatedProtocolVersion(),
      tools: () => client.listTools(),
      call: (name, args, options) => client.callTool({ name, arguments: args }, options),
    };
  },
};

/** Node's arguments for a proxy in front of a server that Node runs. */
export function proxied(state: string, options: string[], ...server: string[]): string[] {
  return [cli, "proxy", "--state", state, ...options, "--", process.execPath, ...server];
}
