/** What the model reads of a call. Every integration starts from MCP's form of a tool's result. */
import { z } from "zod";
import { type CheckResult, type Json, ToolError } from "../host/index.ts";

const embedded = z.union([
  z.looseObject({ uri: z.string(), text: z.string() }),
  z.looseObject({ uri: z.string(), blob: z.string() }),
]);
const block = z.discriminatedUnion("type", [
  z.looseObject({ type: z.literal("text"), text: z.string() }),
  z.looseObject({ type: z.enum(["image", "audio"]), data: z.string(), mimeType: z.string() }),
  z.looseObject({ type: z.literal("resource"), resource: embedded }),
  z.looseObject({ type: z.literal("resource_link"), uri: z.string(), name: z.string() }),
]);
// Strict, so that an ordinary value which happens to have a `content` loses none of its other members.
const toolResult = z.strictObject({
  content: z.array(block),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional(),
  resultType: z.literal("complete").optional(),
  _meta: z.record(z.string(), z.unknown()).optional(),
});

/** One part of a {@link ToolResult}. */
export type ContentBlock =
  | { type: "text"; text: string }
  | { type: "image" | "audio"; data: string; mimeType: string }
  | { type: "resource"; resource: { uri: string; text: string } | { uri: string; blob: string } }
  | { type: "resource_link"; uri: string; name: string };

/**
 * A tool's result in MCP's form: an object with a `content` list, and no other members than these. A tool that returns
 * one has its blocks passed on in every integration, the first time and on every retry.
 *
 * MCP gets it unchanged. The other frameworks give text and images to the model in their own form, and describe audio
 * and binary resources in a line of text. To have it recorded as a failure, throw `new ToolError(message, { value:
 * result })`.
 */
export type ToolResult = {
  content: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
  _meta?: Record<string, unknown>;
};

/** What any framework can give to a model. */
export type Part = { type: "text"; text: string } | { type: "image"; data: string; mimeType: string };

export function isToolResult(value: unknown): value is ToolResult {
  // A parse that fails is slow, and most values are no such result.
  return Array.isArray(Object(value).content) && toolResult.safeParse(value).success;
}

/** Whether a call with this status has yet to end, so that to send it again can give something new. */
export function isOpen(status: string): boolean {
  return ["confirmation_required", "ready", "unavailable", "running"].includes(status);
}

/** For the body of a tool: a result that says `isError` is recorded as a failure, and kept whole. */
export function failIfError<Value>(value: Value): Value {
  if (!isToolResult(value) || !value.isError) return value;
  throw new ToolError("the tool reported an error.", { value: value as Json });
}

/** The gate's message, if it has one, and then the tool's value. */
export function toolResultOf(result: CheckResult): ToolResult {
  const value: unknown = "value" in result ? result.value : undefined;
  const said = result.message === undefined ? [] : [text(`${result.status}: ${result.message}`)];
  const isError = result.status !== "succeeded";
  if (isToolResult(value)) return { ...value, content: [...said, ...value.content], ...(isError && { isError }) };
  const isAbsent = value === undefined || (value === null && said.length > 0);
  return { content: isAbsent ? said : [...said, text(value)], isError };
}

/** A result's blocks for a framework that is not MCP. Those that few models can take are described in words. */
export function partsOf({ content, structuredContent }: ToolResult): Part[] {
  const parts = content.map((each): Part => {
    if (each.type === "text") return text(each.text);
    if (each.type === "image") return { type: "image", data: each.data, mimeType: each.mimeType };
    if (each.type === "audio") return text(`[${each.mimeType} audio, left out]`);
    if (each.type === "resource" && "blob" in each.resource)
      return text(`[the bytes of ${each.resource.uri}, left out]`);
    return text(each);
  });
  const json = structuredContent === undefined ? undefined : text(structuredContent);
  // Servers usually repeat their structured content as text.
  return json && !parts.some((part) => part.type === "text" && part.text === json.text) ? [...parts, json] : parts;
}

/** Parts as one string. An image is only mentioned. */
export function textOf(parts: readonly Part[]): string {
  return parts.map((part) => (part.type === "text" ? part.text : `[${part.mimeType} image, left out]`)).join("\n");
}

/** Parts as one string where that loses nothing, since not every provider takes a list. */
export function textOrParts<Image>(
  parts: readonly Part[],
  image: (data: string, mimeType: string) => Image,
): string | ({ type: "text"; text: string } | Image)[] {
  if (parts.every(({ type }) => type === "text")) return textOf(parts);
  return parts.map((part) => (part.type === "text" ? part : image(part.data, part.mimeType)));
}

export function text(value: unknown): { type: "text"; text: string } {
  return { type: "text", text: typeof value === "string" ? value : JSON.stringify(value) };
}
