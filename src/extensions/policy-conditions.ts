/** The conditions of policy rules, in the Common Expression Language (https://cel.dev). */
import { Environment } from "@marcbachmann/cel-js";
import { z } from "zod";
import type { Json } from "../protocol/json.ts";
import { withheld } from "../protocol/values.ts";
import { compile, type Expression } from "./cel/compile.ts";
import { checked } from "./cel/syntax.ts";
import { type CelValue, Failure } from "./cel/values.ts";
import type { ExtensionCall } from "./extension.ts";

const environment = new Environment()
  .registerType("Capability", {
    fields: { schema: "string", kind: "string", resource_type: "string", ifc_label: "string", risk: "string" },
  })
  .registerVariable({
    name: "principal",
    schema: { tenant: "string", subject: "string", session: "string", delegation: "dyn" },
  })
  .registerVariable("attributes", "dyn")
  .registerVariable("tool", "string")
  .registerVariable("capabilities", "list<Capability>")
  .registerVariable("resources", "list<string>")
  .registerVariable("args", "dyn");

/** What conditions can name. */
export type Variables = ReadonlyMap<string, CelValue>;

/** Whether a condition holds, or else why it cannot be told. The cause holds no value, only the condition's own text. */
export type PolicyCondition = (variables: Variables) => boolean | { readonly cause: string };

/** The text of a condition, checked and compiled. */
export const condition = z
  .string()
  .min(1)
  .transform((source, context): PolicyCondition => {
    try {
      const { tree, type } = checked(environment, source);
      if (type === "bool" || type === "dyn") return asCondition(compile(tree));
      context.addIssue(`expected a condition that is true or false, got ${type}`);
    } catch (thrown) {
      if (!(thrown instanceof Failure || thrown instanceof Error)) throw thrown;
      context.addIssue(thrown instanceof Failure ? describe(thrown) : thrown.message);
    }
    return z.NEVER;
  });

function asCondition(expression: Expression): PolicyCondition {
  return (variables) => {
    try {
      const result = expression({ read: (name) => variables.get(name), patterns: new Map() });
      return typeof result === "boolean" ? result : { cause: "it is neither true nor false" };
    } catch (thrown) {
      if (thrown instanceof Failure) return { cause: describe(thrown) };
      throw thrown;
    }
  };
}

function describe({ problem, source = "" }: Failure): string {
  return `${problem} in \`${source.slice(0, 200)}\``;
}

/** The variables of one call. */
export function variablesOf({ principal, tool, scope, args }: ExtensionCall, attributes: Json): Variables {
  return new Map(Object.entries({ principal, tool, ...scope, args, attributes }).map(celEntryOf));
}

/** A condition that reads a secret field fails, where it would have compared a placeholder. */
const unreadable = Symbol(withheld);

function celEntryOf([key, value]: [string, unknown]): [string, CelValue] {
  return [key, celValueOf(value)];
}

function celValueOf(value: unknown): CelValue {
  if (Array.isArray(value)) return value.map(celValueOf);
  if (typeof value === "object" && value !== null) return new Map(Object.entries(value).map(celEntryOf));
  // Every variable is JSON, whose other values are CEL's too.
  return value === withheld ? unreadable : (value as CelValue);
}
