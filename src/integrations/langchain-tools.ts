/** Tools that were written for LangChain, as tools of a gate. */
import { AsyncLocalStorage } from "node:async_hooks";
import { types } from "node:util";
import { z } from "zod";
import type { CheckResult, Tool, ToolListing, ToolSchema } from "../host/index.ts";
import { isToolResult, partsOf, textOf, textOrParts, toolResultOf } from "./results.ts";

/** As much of LangChain's `DynamicStructuredTool` as is read here. */
export interface LangChainTool {
  readonly name: string;
  readonly description: string;
  readonly schema: unknown;
  readonly responseFormat?: string | undefined;
  readonly returnDirect?: boolean;
  /** The tool's body. `invoke` would parse the arguments a second time. */
  readonly func?: unknown;
}

/** What LangChain passed to the gate's stand-in for a tool, for the tool that the gate then runs. */
export const toolConfig = new AsyncLocalStorage<object>();

/**
 * Turns tools that were made with LangChain's `tool()` into the `tools` of `createGate`. Tools from `defineTool` need
 * no conversion.
 *
 * It keeps a tool's description, schema, body and `responseFormat`. A result is recorded as JSON, so a tool cannot
 * return a `Command` or a `ToolMessage`, or call `interrupt`.
 *
 * @throws TypeError for a tool whose behaviour would change behind a gate, such as one with `returnDirect`.
 * @example
 * const gate = createGate({ host, secret, store, tools: fromLangChain([payInvoice]), risk: { payInvoice: "confirm" }
 * });
 */
export function fromLangChain<Given extends LangChainTool>(
  tools: readonly Given[],
): { [Each in Given as Each["name"]]: Tool<Each["schema"] extends ToolSchema ? Each["schema"] : ToolSchema> } {
  const names = tools.map(({ name }) => name);
  const twin = names.find((name, index) => names.indexOf(name) !== index);
  if (twin !== undefined) throw new TypeError(`expected one tool named ${twin}, got more`);
  return Object.fromEntries(tools.map((tool) => [tool.name, adopt(tool)])) as ReturnType<typeof fromLangChain<Given>>;
}

function adopt(tool: LangChainTool): Tool {
  const { name, description, func, responseFormat } = tool;
  const unfit = (why: string): TypeError => new TypeError(`the tool ${name} cannot be gated: ${why}`);
  if (typeof func !== "function") throw unfit("expected one that was made with tool()");
  if (tool.returnDirect) throw unfit("its returnDirect would not be applied");
  return {
    description,
    // The gate judges it.
    schema: tool.schema as ToolSchema,
    extras: { langChainFormat: responseFormat },
    run: async (args, { signal }) =>
      returnedValue(await func.call(tool, args, undefined, { ...toolConfig.getStore(), signal })),
  };
}

/** A generator does nothing until it is read. What it returns is the tool's result, as in LangChain. */
async function returnedValue(output: unknown): Promise<unknown> {
  if (!types.isGeneratorObject(output)) return output;
  for (;;) {
    const { done, value } = await output.next();
    if (done) return value;
  }
}

/** The fields of the ToolMessage for a result, and its content as one string. */
export function messageOf(result: CheckResult, { extras }: ToolListing) {
  const given = "value" in result ? result.value : undefined;
  const hasArtifact = extras?.langChainFormat === "content_and_artifact" && Array.isArray(given);
  // An artifact is for the application alone.
  const [value, artifact] = hasArtifact ? given : [given, isToolResult(given) ? given : undefined];
  const isNative = extras?.langChainFormat !== undefined && nativeBlocks.safeParse(value).success;
  const told = toolResultOf({ ...result, ...(value !== undefined && { value }) });
  const parts = partsOf(told);
  const content =
    isNative && Array.isArray(value)
      ? [...parts.slice(0, -1), ...value]
      : textOrParts(parts, (data, mimeType) => ({ type: "image", data, mimeType }));
  return { text: textOf(parts), content, fields: { status: told.isError ? "error" : "success", artifact } };
}

/** What LangChain takes for a list of content blocks. */
const nativeBlocks = z.array(z.object({ type: z.string() })).min(1);
