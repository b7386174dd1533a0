import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { z } from "zod";
import { type Ark, arktypeSecret } from "./libraries/arktype.ts";
import { isStandard } from "./libraries/standard.ts";
import { valibotSecret } from "./libraries/valibot.ts";
import { isZod, zodSecret } from "./libraries/zod.ts";

/**
 * Marks an argument as secret: it is bound and run, and shown to nobody. It takes a schema of zod, Valibot or ArkType.
 * In a plain JSON Schema, write `"secret": true`.
 *
 * In ArkType it takes a string or a number with no morph. In any other library, a secret field is refused at start-up.
 *
 * A transform of an object that holds a secret field could copy it to a field that is shown, so `createGate` refuses
 * it. That includes zod's `overwrite`, `preprocess`, codecs and a `catch` that reads its input, and Valibot's
 * `fallback`. Transform each field by itself, or wrap the whole result in `secret`.
 *
 * For a tool with a secret field, the gate also drops the text of schema errors and of anything that the tool's code
 * throws, because either can repeat a value.
 *
 * @throws TypeError for a schema that could lose the mark.
 * @example
 * z.object({ to: z.string(), pin: secret(z.string().length(4)) });
 */
export function secret<Inner extends z.core.$ZodType>(schema: Inner): z.ZodLazy<Inner>;
export function secret<Inner extends StandardSchemaV1>(schema: Inner): Inner;
export function secret(schema: StandardSchemaV1): StandardSchemaV1 {
  if (isZod(schema)) return zodSecret(schema);
  const vendor = isStandard(schema) && schema["~standard"].vendor;
  if (vendor === "valibot" && "~run" in schema) return valibotSecret(schema);
  // The vendor's name says which library made it.
  if (vendor === "arktype") return arktypeSecret(schema as Ark);
  throw new TypeError('expected a schema of zod 4, Valibot or ArkType in secret(); a JSON Schema takes "secret": true');
}
