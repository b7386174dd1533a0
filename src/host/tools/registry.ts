/** What the gate works out about each tool, once, at start-up. */
import { hash } from "node:crypto";
import { types } from "node:util";
import { z } from "zod";
import { callback } from "../../extensions/extension.ts";
import { required } from "../../extensions/required.ts";
import type { Arguments, PolicyDecision } from "../../kernel/index.ts";
import { canonicalJson } from "../../protocol/canonical.ts";
import { copyJson, isJsonObject, type Json, type JsonObject } from "../../protocol/json.ts";
import { type Capability, capability } from "../../protocol/values.ts";
import { parseArguments, type Sent } from "../intake.ts";
import { redact } from "../presentation/fields.ts";
import { type Layout, writeLayout } from "../presentation/layout.ts";
import { describeSchema } from "../presentation/schema.ts";
import { isSecret } from "../presentation/shape.ts";
import { type Tool, timeout } from "./tool.ts";

/** A tool as a model is told of it. */
export interface ToolListing {
  readonly name: string;
  readonly description: string;
  /** The JSON Schema of the arguments that it takes. */
  readonly inputSchema: JsonObject;
}

/** A tool, and what follows from its definition. */
export interface Registered {
  readonly tool: Tool;
  readonly listing: ToolListing;
  readonly capabilities: readonly Capability[];
  /** The schema from which prompts take their labels. */
  readonly described: ReturnType<typeof describeSchema>;
  /** If any field is secret, the names that the schema declares. */
  readonly discreetly: readonly string[] | undefined;
  /** A SHA-256 of the whole definition, in hexadecimal. An open call is stale once it differs. */
  readonly definition: string;
  /** Whether any field is secret. What the tool's code throws may then repeat a secret. */
  readonly hasSecrets: boolean;
  /** How this call is shown, now and after the tool has changed. */
  layoutOf(parsed: Arguments): Layout;
  /** Parses what was sent, once. The result is what is bound, stored, shown and run. */
  parse(sent: Sent): ReturnType<typeof parseArguments> | Promise<ReturnType<typeof parseArguments>>;
  /** The arguments for the risk function and `resourceVersion`, which cannot change what runs. */
  toRead(parsed: Arguments): unknown;
  /** The same with secret fields withheld, for `resources`, `details` and `preview`. */
  toShow(parsed: Arguments): unknown;
  /** A copy of the arguments that `run` may change. */
  toRun(parsed: Arguments): unknown;
  /** What store format 1 would have recorded as the `definition`, if it could hold this tool. */
  definitionInFormat1(): string | undefined;
}

const toolShape = z.strictObject({
  description: z.string().min(1),
  schema: z.custom((schema) => schema instanceof z.ZodType, "expected a zod 4 schema"),
  run: callback.refine((run) => !types.isGeneratorFunction(run), "expected no generator: nothing would run its body"),
  version: z.union([z.string(), z.number()]).nullable().default(null),
  capabilities: z.array(capability).default([]),
  resources: callback.optional(),
  resourceVersion: callback.optional(),
  preview: callback.optional(),
  timeout: timeout.optional(),
});

/** @throws TypeError if the definition is not a tool's. */
export function register(name: string, tool: Tool): Registered {
  const { description, version, capabilities } = required(`tools.${name}`, toolShape, tool);
  const facts = factsBySchema.get(tool.schema) ?? factsOf(tool.schema);
  factsBySchema.set(tool.schema, facts);
  const { described, discreetly, inputSchema, schemas } = facts;
  const layout = writeLayout(description, described);
  const definition = hash("sha256", canonicalJson({ name, description, schemas, version, capabilities }));
  return {
    tool,
    // A copy, because frameworks edit the schemas that they are given.
    listing: { name, description, inputSchema: asJson(inputSchema) },
    capabilities,
    described,
    discreetly,
    definition,
    hasSecrets: discreetly !== undefined,
    layoutOf: () => layout,
    parse: (sent) => parseArguments(tool.schema, sent, discreetly),
    toRead: (parsed) => parsed.value,
    toShow: (parsed) => (discreetly ? redact(described, parsed.value) : parsed.value),
    toRun(parsed) {
      const copy = copyJson(parsed.value, { exactNumbers: true });
      return copy.ok ? copy.value : undefined;
    },
    definitionInFormat1: () => definition,
  };
}

// Converting a schema is most of the cost of making a gate, and some applications make one for each request.
const factsBySchema = new WeakMap<z.ZodType, ReturnType<typeof factsOf>>();

function factsOf(schema: z.ZodType) {
  const described = describeSchema(schema);
  const input = asJson(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }));
  // Defaults may be random, and what they filled in is bound with the arguments anyway.
  const schemas = [withoutDefaults(asJson(described)), withoutDefaults(input)];
  const hasSecrets = holdsMark(schemas);
  const declared = Object.keys(isJsonObject(input.properties) ? input.properties : {});
  // A secret field's default is a secret too.
  const inputSchema = hasSecrets ? withoutDefaults(input) : input;
  return { described, schemas, inputSchema, discreetly: hasSecrets ? declared : undefined };
}

/** The tool of a decision, if it is still defined as it was then. No other may show, rate or run those arguments. */
export function toolOf(tools: ReadonlyMap<string, Registered>, decision: PolicyDecision): Registered | undefined {
  const registered = tools.get(decision.tool);
  return registered && decision.registry.startsWith(registered.definition) ? registered : undefined;
}

/** Arguments with their secret fields withheld. */
export function paramsOf({ described, discreetly }: Registered, parsed: Arguments): Json {
  return discreetly ? redact(described, parsed.value) : parsed.value;
}

function asJson(schema: unknown): JsonObject {
  return JSON.parse(JSON.stringify(schema));
}

const mapsOfNames = new Set(["properties", "patternProperties", "$defs"]);

function withoutDefaults(schema: JsonObject, keysAreNames = false): JsonObject {
  const within = (value: Json, ofNames: boolean): Json => {
    if (isJsonObject(value)) return withoutDefaults(value, ofNames);
    return Array.isArray(value) ? value.map((item) => within(item, false)) : value;
  };
  const kept = Object.entries(schema).filter(([key]) => keysAreNames || key !== "default");
  return Object.fromEntries(kept.map(([key, value]) => [key, within(value, !keysAreNames && mapsOfNames.has(key))]));
}

function holdsMark(part: Json, keysAreNames = false): boolean {
  if (!isJsonObject(part)) return Array.isArray(part) && part.some((item) => holdsMark(item));
  if (!keysAreNames && isSecret(part)) return true;
  return Object.entries(part).some(([key, inner]) => holdsMark(inner, !keysAreNames && mapsOfNames.has(key)));
}
