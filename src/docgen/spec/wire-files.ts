/** The generated files of spec/ that programs read: the JSON Schemas and the binding vectors. */
import { jsonSchemas } from "../../conformance/catalog.ts";
import type { GeneratedPage } from "../markdown.ts";
import { bindingVectors, quorumBindingVectors } from "./binding-vectors.ts";

/** The folder that holds the schemas, and nothing else. */
export const schemaFolder = "spec/schemas";

/** Each such file. */
export async function wireFiles(): Promise<GeneratedPage[]> {
  const schemas = Object.entries(await jsonSchemas()).map(([name, schema]) => ({
    path: `${schemaFolder}/${name}`,
    text: `${JSON.stringify(schema, null, 2)}\n`,
  }));
  return [
    ...schemas,
    { path: "spec/vectors/bindings.json", text: bindingVectors() },
    { path: "spec/vectors/quorum-bindings.json", text: quorumBindingVectors() },
  ];
}
