/** Tools that were written for the AI SDK, as tools of a gate. */
import { AsyncLocalStorage } from "node:async_hooks";
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject, Tool, ToolListing, ToolSchema } from "../host/index.ts";
import type { ToModelOutput } from "./ai-sdk-output.ts";
import { failIfError } from "./results.ts";

/** As much of the AI SDK's `Tool` as is read here. */
export interface SdkTool {
  readonly type?: string | undefined;
  readonly isProviderExecuted?: boolean;
  readonly title?: string | undefined;
  readonly description?: unknown;
  readonly inputSchema: unknown;
  readonly contextSchema?: unknown;
  readonly execute?: unknown;
  readonly toModelOutput?: unknown;
}

/** A tool's schema, so that its arguments keep their type in the gate's `risk` and in `gatedTools`. */
export type SchemaOf<Given extends SdkTool> = Given extends {
  /** The input's type is read from here, where the SDK's `tool()` keeps it. */
  execute?: (input: infer Input, options: never) => unknown;
}
  ? StandardSchemaV1<Input>
  : StandardSchemaV1;

/** What the SDK passed to `execute`, for the tool that the gate then runs. */
export const executionOptions = new AsyncLocalStorage<object>();

/**
 * Turns tools that were made with the AI SDK's `tool()` or `dynamicTool()`, or that came from its MCP client, into the
 * `tools` of `createGate`. Tools from `defineTool` need no conversion.
 *
 * It keeps a tool's title, description, schema, `execute` and `toModelOutput`. The gate's `risk` takes the place of
 * `needsApproval`. `toModelOutput` gets the input as the model wrote it, and the output as it was recorded, in JSON. Of
 * a tool that streams, only the last value is delivered. If a value is not JSON, the output is a sentence that says so.
 * A result in MCP's form that says `isError` is recorded as a failure.
 *
 * @throws TypeError for a tool that the provider executes or defines, that lacks `execute`, whose description is a
 * function, or that has a `contextSchema` or an asynchronous schema, such as `zodSchema()` makes.
 * @example
 * const gate = createGate({ host, secret, store, tools: fromAiSdk({ payInvoice }), risk: { payInvoice: "confirm" } });
 */
export function fromAiSdk<Tools extends Readonly<Record<string, SdkTool>>>(
  tools: Tools,
): { [Name in keyof Tools]: Tool<SchemaOf<Tools[Name]>> } {
  const adopted = Object.entries(tools).map(([name, tool]) => [name, adopt(name, tool)]);
  return Object.fromEntries(adopted);
}

/** What the gate has no use for, and `gatedTools` gives back to the SDK. */
interface Kept {
  readonly isDynamic?: boolean;
  readonly toModelOutput?: ToModelOutput;
}

export function keptWith({ extras }: ToolListing): Kept {
  return extras?.aiSdk ?? {};
}

function adopt(name: string, tool: SdkTool): Tool {
  const unfit = (why: string): TypeError => new TypeError(`the tool ${name} cannot be gated: ${why}`);
  const { title, description = title ?? name, execute, toModelOutput } = tool;
  if (tool.isProviderExecuted) throw unfit("the provider executes it, before any gate is asked");
  if (tool.type === "provider") throw unfit("the provider defines it, so the gate cannot vouch for its schema");
  if (typeof execute !== "function") throw unfit("it has no execute function, so it runs somewhere else");
  if (typeof description !== "string") throw unfit("expected a fixed description, since a yes is bound to it");
  if (tool.contextSchema)
    throw unfit("its contextSchema would not be applied; move it to the tool that gatedTools returns");
  const aiSdk: Kept = {
    isDynamic: tool.type === "dynamic",
    toModelOutput: typeof toModelOutput === "function" ? toModelOutput.bind(tool) : undefined,
  };
  return {
    title,
    description,
    schema: schemaOf(tool.inputSchema, unfit),
    extras: { aiSdk },
    async run(args, { id, signal }) {
      const options = executionOptions.getStore() ?? { toolCallId: id, messages: [] };
      return failIfError(await finalValue(execute.call(tool, args, { ...options, abortSignal: signal })));
    },
  };
}

/** What the SDK's `jsonSchema()` returns. */
interface SdkSchema {
  readonly jsonSchema: JsonObject;
  validate?(value: unknown): { success: true; value: unknown } | { success: false; error: Error };
}

function schemaOf(given: unknown, unfit: (why: string) => TypeError): ToolSchema {
  // The gate judges it. An ArkType schema is a function, and so is what `lazySchema()` returns.
  if ("~standard" in Object(given)) return given as ToolSchema;
  const schema: Partial<SdkSchema> | undefined = typeof given === "function" ? given() : given;
  const { jsonSchema, validate } = schema ?? {};
  if (!jsonSchema) throw unfit("expected a Standard Schema or jsonSchema() as its inputSchema");
  if (isThenable(jsonSchema)) throw unfit("its JSON Schema is a promise; await it first");
  if (!validate) return jsonSchema;

  // The gate would find this out only when the model first calls the tool.
  if (answersLater(() => validate({})))
    throw unfit(
      "its schema validates asynchronously, as zodSchema() does; give the schema itself, or a synchronous validate",
    );
  const described = () => jsonSchema;
  const standard: StandardSchemaV1.Props & StandardJSONSchemaV1.Props = {
    version: 1,
    vendor: "ai",
    validate(value) {
      const result = validate(value);
      return result.success ? { value: result.value } : { issues: [{ message: result.error.message }] };
    },
    jsonSchema: { input: described, output: described },
  };
  return { "~standard": standard };
}

function answersLater(attempt: () => unknown): boolean {
  try {
    const result = attempt();
    // Only its kind matters, so a rejection must not go unhandled.
    Promise.resolve(result).catch(() => {});
    return isThenable(result);
  } catch {
    return false;
  }
}

function isThenable(value: unknown): boolean {
  return typeof Object(value).then === "function";
}

/** A generator does nothing until it is read. Its last value is the tool's result, as in the SDK. */
async function finalValue(output: unknown): Promise<unknown> {
  if (!isAsyncIterable(output)) return output;
  let last: unknown;
  for await (const value of output) last = value;
  return last;
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}
