/** The tools of someone else's MCP server, as tools of a gate. */
import { messageOf } from "../host/gate/events.ts";
import { type JsonObject, type Tool, ToolError } from "../host/index.ts";
import { failIfError } from "./results.ts";

/** As much of a tool in a `tools/list` result as is read here. */
export interface ListedTool {
  readonly name: string;
  readonly title?: string | undefined;
  readonly description?: string | undefined;
  readonly inputSchema: object;
  readonly outputSchema?: object | undefined;
  readonly annotations?: object | undefined;
}

/** As much of the MCP SDK's `Client` as is used here. */
export interface ToolClient {
  /** Gives one page of the server's tools. */
  listTools(params?: { cursor?: string }): Promise<{ tools: ListedTool[]; nextCursor?: string | undefined }>;
  /** Calls one. */
  callTool(
    params: { name: string; arguments: Record<string, unknown> },
    options?: { signal?: AbortSignal; timeout?: number },
  ): Promise<unknown>;
}

/**
 * Turns the tools of a connected MCP client into the `tools` of `createGate`. Their annotations are the server's hints,
 * which are listed and allow nothing: `risk` decides.
 *
 * A result that says `isError` is recorded as `failed`, and an error of the protocol or the connection as `unknown`.
 * The list of tools is read once, so make a new gate if it changes.
 *
 * @example
 * const gate = createGate({ host, secret, store, tools: await fromMcp(client), risk: { write_file: "confirm" } });
 */
export async function fromMcp(client: ToolClient): Promise<Record<string, Tool<JsonObject>>> {
  return Object.fromEntries((await allTools(client)).map((tool) => [tool.name, adopt(client, tool)]));
}

/** Every page of a server's tools. */
export async function allTools(client: Pick<ToolClient, "listTools">): Promise<ListedTool[]> {
  const listed: ListedTool[] = [];
  const seen = new Set<string | undefined>();
  for (let cursor: string | undefined; !seen.has(cursor); ) {
    seen.add(cursor);
    const page = await client.listTools(cursor === undefined ? undefined : { cursor });
    listed.push(...page.tools);
    cursor = page.nextCursor;
  }
  return listed;
}

/** For a request that the gate ends, through its signal. The SDK would do so after a minute. */
export const longestTimer = 2 ** 31 - 1;

function adopt(client: ToolClient, listed: ListedTool): Tool<JsonObject> {
  // It came as JSON, and `createGate` checks each member.
  const { name, title, description, inputSchema, outputSchema, annotations } = listed as ListedTool &
    Pick<Tool, "outputSchema" | "annotations"> & { inputSchema: JsonObject };
  return {
    title,
    description: description || title || name,
    schema: inputSchema,
    outputSchema,
    annotations,
    async run(args, { signal }) {
      const sent = client.callTool({ name, arguments: args as JsonObject }, { signal, timeout: longestTimer });
      // A tool that fails says so in its result. Any other error can come after the server has acted.
      const result = await sent.catch((error) => {
        throw new ToolError(messageOf(error), { outcome: "unknown" });
      });
      return failIfError(result);
    },
  };
}
