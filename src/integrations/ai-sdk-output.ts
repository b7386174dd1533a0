/** A call's result as the AI SDK takes it: an output for the application, and what the model reads of that. */
import { z } from "zod";
import type { DispatchResult, Json } from "../host/index.ts";
import { isToolResult, type Part, partsOf, text, textOf, toolResultOf } from "./results.ts";

/**
 * A call that has not succeeded. The SDK gives the message to the model as the tool's error.
 *
 * The SDK masks errors on their way to the browser, and the browser's copy is what the model reads in later turns. Let
 * this one through in `onError`, so that the model can still tell `unknown` from `expired`, and so that a repeat of a
 * waiting call is recognized.
 */
export class CallError extends Error {
  override readonly name = "CallError";
  /** What the gate said, such as `expired` or `unknown`. */
  readonly result: DispatchResult;

  constructor(result: DispatchResult) {
    super(textOf(partsOf(toolResultOf(result))));
    this.result = result;
  }
}

type ModelPart =
  { type: "text"; text: string } | { type: "file"; mediaType: string; data: { type: "data"; data: string } };

/** As much of the AI SDK's `ToolResultOutput` as is written here. */
export type ModelOutput =
  | { type: "text" | "error-text"; value: string }
  | { type: "json" | "error-json"; value: Json }
  | { type: "content"; value: ModelPart[] };

/** A tool's `toModelOutput`. */
export type ToModelOutput = (call: {
  toolCallId: string;
  input: unknown;
  output: Json;
}) => ModelOutput | PromiseLike<ModelOutput>;

const withMessage = z.strictObject({ gateMessage: z.string(), value: z.json() });

/** The tool's value. A message of the gate's travels with it, so that the model still reads it in later turns. */
export function outputOf(
  { value, message }: Extract<DispatchResult, { status: "succeeded" }>,
  own: ToModelOutput | undefined,
): Json {
  if (message === undefined) return value;
  return value === null && !own ? message : { gateMessage: message, value };
}

export async function modelOutput(
  call: Parameters<ToModelOutput>[0],
  own: ToModelOutput | undefined,
): Promise<ModelOutput> {
  const convert: ToModelOutput = own ?? plainModelOutput;
  const { gateMessage, value } =
    ("gateMessage" in Object(call.output) && withMessage.safeParse(call.output).data) || {};
  if (gateMessage === undefined) return convert(call);
  if (value === null || value === undefined) return { type: "text", value: gateMessage };
  const output = await convert({ ...call, output: value });
  if (output.type === "content") return { ...output, value: [text(gateMessage), ...output.value] };
  const type = output.type.startsWith("error-") ? "error-text" : "text";
  return { type, value: textOf([text(gateMessage), text(output.value)]) };
}

function plainModelOutput({ output }: { readonly output: Json }): ModelOutput {
  if (typeof output === "string") return { type: "text", value: output };
  if (!isToolResult(output)) return { type: "json", value: output };
  const parts = partsOf(output);
  return output.isError
    ? { type: "error-text", value: textOf(parts) }
    : { type: "content", value: parts.map(modelPart) };
}

function modelPart(part: Part): ModelPart {
  if (part.type === "text") return part;
  return { type: "file", mediaType: part.mimeType, data: { type: "data", data: part.data } };
}
