/** The wire reference: each published JSON Schema as tables. */
import type { core } from "zod";
import { blocks, code, codes, list, page, prose, table } from "../markdown.ts";
import { entryOf, type PageTree } from "./contents.ts";

type Schema = core.JSONSchema.BaseSchema;

/** The reference, from the schemas by file name. */
export function wirePages(schemas: Readonly<Record<string, object>>): PageTree {
  const names = Object.keys(schemas).map((file) => file.replace(".schema.json", ""));
  const children = schemasIn(Object.values(schemas)).map((schema, index) =>
    entryOf(
      page(
        `wire/${names[index]}.md`,
        `${names[index]}`,
        prose(schema.description ?? ""),
        `The same as [a JSON Schema](${names[index]}.schema.json).`,
        variants(schema).map((variant, place, all) =>
          blocks(
            all.length > 1 && `## ${nameOf(variant) ?? `Form ${place + 1}`}`,
            table(["Field", "Type", "Meaning"], fieldRows(variant, "")) || typeOf(variant),
          ),
        ),
      ),
    ),
  );
  const index = page(
    "wire/README.md",
    "Wire reference",
    "Every message between the runner and an adapter, and the runner's report. These tables come from the schemas that the runner itself parses with. [Adapters](../spec/adapter.md) says how the messages are exchanged.",
    list(names.map((name) => `[${name}](${name}.md)`)),
  );
  return { ...entryOf(index), children };
}

function schemasIn(parts: unknown): Schema[] {
  return [parts].flat().filter((part): part is Schema => typeof part === "object" && part !== null);
}

function variants(schema: Schema): Schema[] {
  const forms = schemasIn(schema.oneOf ?? schema.anyOf);
  return forms.length > 0 ? forms.flatMap(variants) : [schema];
}

function nameOf({ properties }: Schema): string | undefined {
  return schemasIn(properties?.op)[0]?.const?.toString();
}

function fieldRows({ properties = {}, required = [] }: Schema, prefix: string): string[][] {
  return Object.entries(properties).flatMap(([name, property]) => {
    const [field = {}] = schemasIn(property);
    const nested = variants(field).flatMap((form) => [
      ...fieldRows(form, `${prefix}${name}.`),
      ...schemasIn(form.items)
        .flatMap(variants)
        .flatMap((item) => fieldRows(item, `${prefix}${name}[].`)),
    ]);
    const type = `${typeOf(field)}${required.includes(name) ? "" : ", optional"}`;
    return [[code(prefix + name), type, prose(field.description ?? "")], ...nested];
  });
}

function typeOf(schema: Schema): string {
  const types = variants(schema).map((form) => {
    const values = form.enum ?? ("const" in form ? [form.const] : undefined);
    if (values) return codes(values.map((value) => JSON.stringify(value)));
    if (form.type === "array") return `list of ${typeOf(schemasIn(form.items)[0] ?? {})}`;
    return [form.type ?? "any JSON"].flat().join(" or ");
  });
  return [...new Set(types)].join(" or ");
}
