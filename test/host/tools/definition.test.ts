import { expect, test } from "vitest";
import { z } from "zod";
import { z as before } from "zod-4.6";
import { z as after } from "zod-4.7";
import { secret } from "../../../src/host/index.ts";
import { register } from "../../../src/host/tools/registry.ts";
import { application } from "./application.ts";

const definitionOf = (schema, more = {}) =>
  register("act", { description: "Act", schema, run() {}, ...more }).definition;

/** Schemas that all differ. */
function schemasOf(z) {
  const tree = (leaf) => {
    const node = z.object({
      leaf,
      get children() {
        return z.array(node);
      },
    });
    return node;
  };
  const formats =
    "email uuid uuidv4 guid url ipv4 ipv6 cidrv4 cidrv6 base64 base64url jwt e164 ulid nanoid cuid2 emoji hex hostname";
  return [
    ...formats.split(" ").map((format) => z[format]()),
    ...["date", "time", "datetime", "duration"].map((format) => z.iso[format]()),
    ...["a", "b"].flatMap((text) => ["startsWith", "endsWith", "includes"].map((check) => z.string()[check](text))),
    ...[/a/, /a/i, /b/].flatMap((pattern) => [z.string().regex(pattern), z.email({ pattern })]),
    ...[1, 2].flatMap((n) => [z.string().min(n), z.string().max(n), z.int().gt(n), z.int().gte(n), z.literal(n)]),
    ...[z.string(), z.int()].flatMap((inner) => [
      inner,
      inner.optional(),
      inner.nullable(),
      inner.meta({ title: "A" }),
      inner.meta({ title: "B" }),
      inner.describe("A"),
      inner.transform(String),
      inner.refine(Boolean),
      secret(inner),
      z.lazy(() => inner),
      z.array(inner),
      z.tuple([], inner),
      z.tuple([inner]),
      z.record(z.string(), inner),
      z.union([inner, z.null(), z.boolean()]),
      z.templateLiteral(["a", inner]),
      z.object({ a: inner }).and(z.object({ b: inner })),
      ...["a", "_a", "defaultValue", "pattern"].map((key) => z.object({ [key]: inner })),
      z.strictObject({ a: inner }),
      z.looseObject({ a: inner }),
      tree(inner),
    ]),
    z.string().includes("a", { position: 2 }),
    z.string().lowercase(),
    z.string().trim(),
    z.string().default("a"),
    z.iso.datetime({ offset: true }),
    z.url({ hostname: /a/ }),
    z.enum(["a"]),
    z.enum(["a", "b"]),
    z.number(),
    z.coerce.number(),
    z.date(),
    z.discriminatedUnion("k", [z.object({ k: z.literal("a") }), z.object({ k: z.literal("b") })]),
  ];
}

test("a schema has one definition in zod 4.6.7 and 4.7.0, and no other schema has that one", () => {
  const [old, upgraded] = [before, after].map((zod) =>
    schemasOf(zod).map((field) => definitionOf(zod.object({ field }))),
  );
  expect(old.flatMap((definition, index) => (definition === upgraded[index] ? [] : index))).toEqual([]);
  expect(new Set(old).size).toBe(old.length);
});

test("an open call runs after that upgrade, though its JSON Schema has changed", async () => {
  const schemaOf = (zod) => zod.object({ path: zod.string().startsWith("/srv/"), id: zod.uuid() });
  const args = { path: "/srv/a", id: "3f2c1b9e-8a57-4c1d-9e0b-2f6a7d4c5b13" };
  const app = application({ schema: schemaOf(before) });
  await app.approve(args);
  const upgraded = app.deploy({ schema: schemaOf(after) });
  expect(upgraded.listing.inputSchema).not.toEqual(app.listing.inputSchema);
  expect((await upgraded.send(args)).status).toBe("succeeded");
});

test("using a schema does not change its definition, and nor does a random default", () => {
  const [fresh, used] = [schemasOf(z), schemasOf(z)];
  for (const schema of used) for (const value of ["a", {}, { leaf: 1, children: [{}] }]) schema.safeParse(value);
  expect(used.map((schema) => definitionOf(schema))).toEqual(fresh.map((schema) => definitionOf(schema)));
  expect(definitionOf(z.number().default(Math.random()))).toBe(definitionOf(z.number().default(Math.random)));
});

test.each([
  { description: "Other" },
  { title: "Other" },
  { version: 2 },
  { annotations: { readOnlyHint: true } },
  { outputSchema: { type: "object" } },
  { capabilities: [{ kind: "WRITE", resource_type: "ledger", ifc_label: "PUBLIC", risk: "Low" }] },
  { schema: { properties: { n: { default: 2 } } } },
])("a deploy with %j voids the yes", async (change) => {
  const app = application({ schema: { properties: { n: { default: 1 } } } });
  await app.approve({});
  expect([(await app.deploy(change).send({})).status, app.runs]).toEqual(["stale", []]);
});
