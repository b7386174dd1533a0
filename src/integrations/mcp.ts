/**
 * The gate behind an MCP server's `input_required` flow.
 *
 * @module mcp
 */

import { z } from "zod";
import { callback } from "../extensions/extension.ts";
import { required } from "../extensions/required.ts";
import type { AgentCall, Gate, ToolListing } from "../host/index.ts";
import type { Ask, Elicitation } from "./mcp-elicitation.ts";
import { type Repeats, StoredRepeats } from "./mcp-repeats.ts";
import { type Elicit, notRun, type RoundResult, serveRound, type ToolReply, told } from "./mcp-rounds.ts";
import { longestTimer } from "./mcp-tools.ts";
import { type RetryOption, retrySeconds } from "./relay.ts";
import { isToolResult, type ToolResult } from "./results.ts";
import { type DescribedInput, describedInput, objectSchema, parsedArguments } from "./schemas.ts";

export type { Ask, Elicitation, InputRequired } from "./mcp-elicitation.ts";
export { callKeyMeta, type ToolReply } from "./mcp-rounds.ts";
export { fromMcp, type ListedTool, type ToolClient } from "./mcp-tools.ts";
export type { RetryOption } from "./relay.ts";
export type { ContentBlock, ToolResult } from "./results.ts";
export type { DescribedInput } from "./schemas.ts";

/** As much of the MCP SDK's `ServerContext` as is read here, or is likely to name the caller. */
export interface RequestContext {
  readonly sessionId?: string | undefined;
  readonly http?: { readonly authInfo?: { readonly clientId: string; readonly extra?: Record<string, unknown> } };
  readonly mcpReq: {
    readonly _meta?: Record<string, unknown> | undefined;
    readonly envelope?: { readonly "io.modelcontextprotocol/clientCapabilities"?: unknown } | undefined;
    readonly inputResponses?: Record<string, unknown> | undefined;
    readonly signal: AbortSignal;
    /** Sends a request to a client of an older revision. */
    send?(request: Elicitation, options: { signal: AbortSignal; timeout: number }): Promise<unknown>;
  };
}

/** As much of the MCP SDK's `McpServer` as is used here. */
export interface ToolServer {
  /** Knows what a client of an older revision declared as it connected. */
  readonly server?: {
    /** The capabilities of the connected client. */
    getClientCapabilities(): unknown;
  };
  /** Adds a tool to the server. */
  registerTool(
    name: string,
    definition: Pick<ToolListing, "title" | "description" | "annotations"> & {
      inputSchema: DescribedInput;
      outputSchema?: DescribedInput;
    },
    handler: (input: unknown, request: RequestContext) => Promise<ToolReply>,
  ): unknown;
}

/** The options of {@link registerGatedTools}. */
export interface McpOptions<Context = unknown> extends RetryOption {
  /**
   * Who sends this request, from the server's own authentication. With nobody, nothing runs. It must be the same for
   * the request that gets a question and the one that carries its answer.
   */
  principal(
    request: RequestContext,
  ): AgentCall["principal"] | undefined | PromiseLike<AgentCall["principal"] | undefined>;
  /** Where the person answers. */
  readonly ask: Ask;
  /** The `context` for the gate's risk function and tools. */
  context?(request: RequestContext): Context;
  /**
   * For how many seconds a request waits for an answer, before it tells the model to call again. 30 by default, since
   * clients give up after 60. A client that has been sent `input_required` counts as waiting for as long, or until the
   * question is answered elsewhere; the same request in that time is another call.
   */
  readonly wait?: number;
}

const settings = z.object({
  principal: callback,
  ask: z.union([z.literal("client"), callback], 'expected "client", or a function from a prompt to its address'),
  wait: z.number().nonnegative().default(30),
  retry: retrySeconds,
});

/**
 * Registers each of the gate's tools on an MCP server, with its `title`, `annotations` and `outputSchema`.
 *
 * A value that is a {@link ToolResult} passes unchanged. Any other becomes one text block, and also the
 * `structuredContent` if the tool has an output schema. Every status but `succeeded` is an error result.
 *
 * A call is identified by the name of its entry in `inputRequests`, so `requestState` stays free for your other tools.
 * The SDK parses a request before the gate sees it: of a key that occurs twice, the gate gets only the last value,
 * which is the one that is shown and run.
 *
 * @throws TypeError if `principal` or `ask` is missing, or if a tool has a schema that MCP cannot serve or a name that
 * every object inherits, such as `constructor`. `createMcpHandler` builds a server for each request, so build one at
 * start-up too, to see such errors there.
 * @example
 * const server = new McpServer({ name: "billing", version: "1.0.0" });
 * registerGatedTools(server, gate, { principal: principalOf, ask: "client" });
 */
export function registerGatedTools<Context>(
  server: ToolServer,
  gate: Gate<Context>,
  options: McpOptions<Context>,
): void {
  const { wait, retry } = required("options", settings, options);
  const { repeats, definitions } = servedBy(gate);
  const { ask } = options;
  for (const [tool, definition] of definitions) {
    server.registerTool(tool, definition, async (input, request) => {
      const principal = await options.principal(request);
      if (!principal) return notRun("nobody is logged in.");
      const { _meta: meta, envelope, inputResponses, signal } = request.mcpReq;
      const declared = envelope?.["io.modelcontextprotocol/clientCapabilities"];
      const client = declared
        ? { capabilities: declared }
        : { capabilities: server.server?.getClientCapabilities(), elicit: elicitFor(request) };
      const call = { principal, tool, args: parsedArguments(input), context: options.context?.(request), signal };
      const reply = await serveRound({ gate, repeats, ask, wait, retry }, { ...call, ...client, meta, inputResponses });
      return "result" in reply ? report(reply, ask, definition.outputSchema !== undefined) : reply;
    });
  }
}

interface Served {
  readonly repeats: Repeats;
  readonly definitions: ReadonlyMap<string, ReturnType<typeof definitionOf>>;
}

// A server may be built for each request, and the gate outlives it.
const servedByAgent = new WeakMap<object, Served>();

function servedBy<Context>({ agent }: Gate<Context>): Served {
  const served = servedByAgent.get(agent) ?? {
    repeats: new StoredRepeats(agent),
    definitions: new Map(agent.tools.map((listing) => [listing.name, definitionOf(listing)])),
  };
  servedByAgent.set(agent, served);
  return served;
}

/** The SDK's own way to ask an older client drops the question when that client's request times out. */
function elicitFor({ mcpReq }: RequestContext): Elicit | undefined {
  const send = mcpReq.send?.bind(mcpReq);
  return send && ((request, signal) => send(request, { signal, timeout: longestTimer }));
}

function report(outcome: RoundResult, ask: Ask, hasOutputSchema: boolean): ToolResult {
  const { result } = outcome;
  const value: unknown = "value" in result ? result.value : undefined;
  // The tool's own account of its failure passes unchanged.
  if (result.status === "failed" && isToolResult(value) && !result.edited) return { ...value, isError: true };
  const account = told(outcome, (prompt) => (ask === "client" ? "" : `They can answer at ${ask(prompt)}`));
  if (!hasOutputSchema || account.isError || isToolResult(value)) return account;
  // A client rejects a success that lacks what the output schema promises.
  return value === null && result.message ? { ...account, isError: true } : { ...account, structuredContent: value };
}

function definitionOf(listing: ToolListing): Parameters<ToolServer["registerTool"]>[1] {
  const { name, title, description, annotations, outputSchema } = listing;
  // The SDK keeps its tools in a plain object, where an inherited name seems to be taken.
  if (name in Object.prototype)
    throw new TypeError(`the tool ${name} cannot be served: the MCP SDK cannot hold that name`);
  const inputSchema = describedInput(objectSchema(listing));
  return { title, description, annotations, inputSchema, outputSchema: outputSchema && describedInput(outputSchema) };
}
