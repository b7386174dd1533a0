/** What the gate works out about each tool, once, at start-up. */
import { hash } from "node:crypto";
import { types } from "node:util";
import { z } from "zod";
import { callback } from "../../extensions/extension.ts";
import { required } from "../../extensions/required.ts";
import { freezeDeeply } from "../../kernel/arguments.ts";
import type { Arguments } from "../../kernel/index.ts";
import { canonicalJson } from "../../protocol/canonical.ts";
import { copyJson, type Json, type JsonObject } from "../../protocol/json.ts";
import { type Capability, capability } from "../../protocol/values.ts";
import { parseArguments, type Sent } from "../intake.ts";
import { redact } from "../presentation/fields.ts";
import { type Layout, writeLayout } from "../presentation/layout.ts";
import { asJson, mapSchema } from "../presentation/schema.ts";
import { withDates } from "./dates.ts";
import { digestOf, isZod } from "./libraries/zod.ts";
import { type ArgumentSchema, readOutputSchema, readSchema, withoutDefaults, withoutMarks } from "./schema.ts";
import { type Tool, type ToolAnnotations, type ToolSchema, timeout } from "./tool.ts";

/** A tool as a model is told of it. */
export interface ToolListing {
  readonly name: string;
  readonly title?: string;
  readonly description: string;
  /** The JSON Schema of the arguments that it takes. */
  readonly inputSchema: JsonObject;
  /** The JSON Schema of what it returns. */
  readonly outputSchema?: JsonObject;
  readonly annotations?: ToolAnnotations;
  readonly extras?: Tool["extras"];
}

/** A tool, and what follows from its definition. */
export interface Registered {
  readonly tool: Tool;
  readonly listing: ToolListing;
  readonly capabilities: readonly Capability[];
  /** A SHA-256 of the whole definition, in hexadecimal. An open call is stale once it differs. */
  readonly definition: string;
  /** Whether any field is secret. What the tool's code throws may then repeat a secret. */
  readonly hasSecrets: boolean;
  /** How this call is shown, now and after the tool has changed. */
  layoutOf(parsed: Arguments): Layout;
  /** Parses what was sent, once. The result is what is bound, stored, shown and run. */
  parse(sent: Sent): ReturnType<typeof parseArguments>;
  /** The arguments for the risk function and `resourceVersion`, which cannot change what runs. */
  toRead(parsed: Arguments): unknown;
  /** The same with secret fields withheld, for `resources`, `details` and `preview`. */
  toShow(parsed: Arguments): unknown;
  /** A copy of the arguments that `run` may change. */
  toRun(parsed: Arguments): unknown;
  /** What store format 1 would have recorded as the `definition`, if it could hold this tool. */
  definitionInFormat1(): string | undefined;
}

const anySchema = z.custom<ToolSchema>(
  (schema) => Object(schema) === schema,
  "expected a Standard Schema, such as zod's, or a JSON Schema",
);
const text = z
  .string()
  .min(1)
  .refine((value) => value.isWellFormed(), "expected Unicode text");
const hint = z.boolean().optional();

const toolShape = z.strictObject({
  description: text,
  title: text.optional(),
  schema: anySchema,
  outputSchema: anySchema.optional(),
  annotations: z
    .object({
      title: z.string().optional(),
      readOnlyHint: hint,
      destructiveHint: hint,
      idempotentHint: hint,
      openWorldHint: hint,
    })
    .catchall(z.json())
    .optional(),
  extras: z.record(z.string(), z.unknown()).optional(),
  run: callback.refine((run) => !types.isGeneratorFunction(run), "expected no generator: nothing would run its body"),
  version: z.union([z.string(), z.number()]).nullable().default(null),
  capabilities: z.array(capability).default([]),
  resources: callback.optional(),
  resourceVersion: callback.optional(),
  details: callback.optional(),
  preview: callback.optional(),
  timeout: timeout.optional(),
  grant: z
    .strictObject({
      label: callback,
      ttl: z
        .int()
        .positive()
        .max(2 ** 31)
        .optional(),
      uses: z.int().min(1).max(1000).optional(),
    })
    .optional(),
});

/** @throws TypeError that names the tool and the field, if the definition cannot work. */
export function register(name: string, tool: Tool): Registered {
  const { title, description, annotations, version, capabilities } = required(`tools.${name}`, toolShape, tool);
  const schema = readSchema(`tools.${name}.schema`, tool.schema);
  const outputSchema = tool.outputSchema && readOutputSchema(`tools.${name}.outputSchema`, tool.outputSchema);
  const { gives, hasSecrets, mayGiveDates } = schema;
  const layout = writeLayout(title ?? (annotations?.title || description), gives);
  const restored = (args: Json) => (mayGiveDates ? withDates(gives, args) : args);
  const schemas = [
    schema.identity,
    outputSchema && (isZod(tool.outputSchema) ? digestOf(tool.outputSchema) : outputSchema),
  ];

  return {
    tool,
    // A copy, because frameworks edit the schemas that they are given. It has no member that is undefined.
    listing: {
      name,
      description,
      inputSchema: {},
      ...asJson({ title, inputSchema: schema.listed, outputSchema, annotations }),
      ...(tool.extras && { extras: tool.extras }),
    },
    capabilities,
    definition: hash(
      "sha256",
      canonicalJson(asJson({ name, title, description, annotations, schemas, version, capabilities })),
    ),
    hasSecrets,
    layoutOf: () => layout,
    parse: (sent) => parseArguments(schema, sent),
    toRead: (parsed) => (mayGiveDates ? freezeDeeply(withDates(gives, parsed.value)) : parsed.value),
    toShow: (parsed) => restored(hasSecrets ? redact(gives, parsed.value) : parsed.value),
    toRun(parsed) {
      const copy = copyJson(parsed.value, { exactNumbers: true });
      return copy.ok ? restored(copy.value) : undefined;
    },
    definitionInFormat1() {
      if (!isZod(tool.schema)) return undefined;
      return hash(
        "sha256",
        canonicalJson({ name, description, schemas: schemasInFormat1(schema), version, capabilities }),
      );
    },
  };
}

/** Format 1 took zod's two JSON Schemas, in which a Date was any value. */
function schemasInFormat1({ output, input }: ArgumentSchema): Json {
  const withoutDate = ({ type: _, format: __, ...part }: JsonObject) => part;
  return [output, input].map((schema) => {
    return withoutMarks(withoutDefaults(mapSchema(schema, (part) => (part["x-date"] ? withoutDate(part) : part))));
  });
}
