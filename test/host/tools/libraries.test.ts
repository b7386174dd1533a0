import { inspect } from "node:util";
import { toStandardJsonSchema as standard } from "@valibot/to-json-schema";
import { type } from "arktype";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as zod3 } from "zod/v3";
import { z as older } from "zod-4.1";
import { z as newer } from "zod-4.7";
import { renderText, secret } from "../../../src/host/index.ts";
import { application } from "./application.ts";

const pin = "hunter2";
const whole = (value) => inspect(value, { depth: null, maxStringLength: null });

const payments = {
  zod: z.object({ to: z.string().meta({ title: "Payee" }), pin: secret(z.string().min(4)), n: z.int().default(1) }),
  "another copy of zod": newer.object({
    to: newer.string().meta({ title: "Payee" }),
    pin: secret(newer.string().min(4)),
    n: newer.int().default(1),
  }),
  "zod/mini": mini.object({
    to: mini.string().check(mini.meta({ title: "Payee" })),
    pin: secret(mini.string().check(mini.minLength(4))),
    n: mini._default(mini.int(), 1),
  }),
  Valibot: standard(
    v.object({
      to: v.pipe(v.string(), v.trim(), v.title("Payee"), v.check(Boolean)),
      pin: v.pipe(secret(v.string()), v.minLength(4)),
      n: v.optional(v.number(), 1),
    }),
  ),
  ArkType: type({
    to: type("string").configure({ title: "Payee" }),
    pin: secret(type("string")).atLeastLength(4),
    n: "number = 1",
  }),
  "JSON Schema": {
    type: "object",
    properties: { to: { type: "string", title: "Payee" }, pin: { $ref: "#/definitions/pin" }, n: { default: 1 } },
    required: ["to", "pin"],
    definitions: { pin: { type: "string", minLength: 4, secret: true } },
  },
};

describe.each(Object.entries(payments))("a tool written with %s", (library, schema) => {
  test("is listed, asks with its labels, withholds its secret and runs", async () => {
    const app = application({ schema });
    expect(app.listing.inputSchema).toMatchObject({ type: "object", properties: { to: { type: "string" } } });
    const args = { to: "bob", pin };
    const [result, prompt] = [await app.send(args), await app.ask(args)];
    expect(prompt.fields.slice(0, 2)).toMatchObject([{ label: "Payee", text: '"bob"' }, { kind: "withheld" }]);
    // A plain JSON Schema changes nothing, and so fills in no default.
    expect(await app.ran(args)).toEqual(library === "JSON Schema" ? args : { ...args, n: 1 });
    expect(whole([result, prompt, renderText(prompt), app.events])).not.toContain(pin);
  });

  test("names the field of a fault, and does not repeat a secret", async () => {
    const app = application({ schema });
    expect(await app.send({ to: 5, pin })).toMatchObject({
      status: "refused",
      message: expect.stringContaining("to: "),
    });
    const { message } = await app.send({ to: "bob", pin: "zq9" });
    expect(message).toContain("pin: ");
    expect(message).not.toContain("zq9");
  });
});

const ofAnother = (jsonSchema, validate = (value) => ({ value })) => ({
  "~standard": {
    version: 1,
    vendor: "other",
    validate,
    jsonSchema: { input: () => jsonSchema, output: () => jsonSchema },
  },
});

test("any other Standard Schema works, if it can give its JSON Schema", async () => {
  const schema = ofAnother({ type: "object" }, ({ n }) =>
    n > 0 ? { value: { n: n * 2 } } : { issues: [{ message: "too small", path: [{ key: "n" }] }] },
  );
  const app = application({ schema });
  expect(await app.ran({ n: 2 })).toEqual({ n: 4 });
  expect((await app.send({ n: 0 })).message).toContain("n: too small");
});

test("a title, annotations and an output schema are listed, and the title heads the prompt", async () => {
  const annotations = { readOnlyHint: true, "vendor/hint": 1 };
  const outputSchema = z.object({ at: z.date() });
  const app = application({ schema: z.object({}), title: "Do it", annotations, outputSchema });
  expect(app.listing).toMatchObject({ name: "act", title: "Do it", description: "Act", annotations });
  expect(app.listing.outputSchema.properties).toEqual({ at: { type: "string", format: "date-time" } });
  expect((await app.ask({})).title).toBe("Do it");
  expect(Object.keys(application({ schema: {} }).listing)).toEqual(["name", "description", "inputSchema"]);
});

describe("a plain JSON Schema", () => {
  test("is not edited, and a later edit of it reaches no gate", async () => {
    const schema = { properties: { n: { type: "integer" } } };
    const app = application({ schema });
    expect(Reflect.ownKeys(schema)).toEqual(["properties"]);
    schema.properties.n.type = "string";
    expect((await app.send({ n: 1 })).status).toBe("confirmation_required");
  });

  test("may have a tuple of draft 7, with a secret in it", async () => {
    const schema = { properties: { login: { items: [{ type: "string" }], additionalItems: { secret: true } } } };
    const app = application({ schema });
    expect((await app.send({ login: ["bob", pin] })).params).toEqual({ login: ["bob", "[withheld]"] });
    expect((await app.send({ login: [5] })).message).toContain("login: fails type");
  });

  test.each(["draft-04/schema#", "draft-06/schema#", "draft-07/schema", "draft/2020-12/schema", "schema#"])(
    "may be of %s",
    async (draft) => {
      const app = application({ schema: { $schema: `http://json-schema.org/${draft}`, uniqueItems: true } });
      expect([(await app.send([1, 1])).status, (await app.send([1, 2])).status]).toEqual([
        "refused",
        "confirmation_required",
      ]);
    },
  );

  test("says what is wrong, and not the way to it", async () => {
    const app = application({
      schema: { properties: { a: { properties: { n: { type: "integer" } }, additionalProperties: false } } },
    });
    expect((await app.send({ a: { n: "5" } })).message).toMatch(
      /a\.n: Instance type "string" is invalid\. Expected "integer"\./,
    );
    expect((await app.send({ a: { n: "5" } })).message).not.toContain("does not match schema");
    expect((await app.send({ a: { more: 1 } })).message).toContain('"more"');
  });

  test("takes at most 1,000 items where they must be unique", async () => {
    const app = application({ schema: { uniqueItems: true } });
    const statusOf = async (list) => (await app.send(list)).status;
    const distinct = (length) => Array.from({ length }, (_, index) => index);
    expect([await statusOf([1, 1]), await statusOf(distinct(1000))]).toEqual(["refused", "confirmation_required"]);
    expect((await app.send(distinct(1001))).message).toContain("too many items");
  });
});

const card = z.object({ pin: secret(z.string()), note: z.string() });
const copy = (given) => ({ ...given, note: given.pin });
const valibotCard = v.object({ pin: secret(v.string()), note: v.string() });
const arkCard = type({ pin: secret(type("string")), note: "string" });
const moved = "field card: expected no transform over a secret field";

test.each([
  ["overwrite", z.object({ card: card.overwrite(copy) }), moved],
  ["preprocess", z.object({ card: z.preprocess(copy, card) }), moved],
  ["transform", z.object({ card: card.transform(copy) }), moved],
  ["a codec", z.object({ card: z.codec(z.any(), card, { decode: copy, encode: copy }) }), moved],
  ["catch", z.object({ card: card.catch(({ value }) => copy(value)) }), moved],
  ["an intersection", z.object({ card: card.and(z.any().transform(copy)) }), moved],
  ["zod/mini's overwrite", mini.object({ card: card.check(mini.overwrite(copy)) }), moved],
  [
    "a mark in meta",
    z.object({ a: z.object({ b: z.string().meta({ secret: true }) }) }),
    "field a.b: expected secret(schema)",
  ],
  ["an older zod", older.object({ pin: older.string().meta({ secret: true }) }), "schema: expected zod 4.2 or later"],
  ["a field of an older zod", z.object({ pin: secret(older.string()) }), "field pin: expected zod 4.2 or later"],
  ["zod 3", zod3.object({}), "use zod 4"],
  [
    "a bigint",
    z.object({ lines: z.array(z.object({ n: z.coerce.bigint() })) }),
    "field lines.n: expected JSON or a Date, got a bigint",
  ],
  ["a class", z.object({ link: z.instanceof(URL) }), "field link: expected JSON or a Date, got a URL"],
  ["a set", z.object({ tags: z.set(z.string()) }), "field tags: expected JSON or a Date, got a set"],
  ["an async check", z.object({ to: z.string().refine(async () => true) }), "field to: expected a synchronous schema"],
  ["bare Valibot", v.object({}), "wrap it in toStandardJsonSchema()"],
  [
    "Valibot's transform",
    standard(v.object({ card: v.pipe(valibotCard, v.transform(copy), v.object({ note: v.string() })) })),
    "field card.pin: expected no second schema",
  ],
  ["Valibot's transform first", standard(v.object({ card: v.pipe(v.any(), v.transform(copy), valibotCard) })), moved],
  [
    "Valibot's second schema",
    standard(v.object({ card: v.pipe(valibotCard, v.object({ pin: v.string() })) })),
    "field card.pin: ",
  ],
  ["Valibot's fallback", standard(v.object({ card: v.fallback(valibotCard, ({ value }) => copy(value)) })), moved],
  [
    "Valibot's map",
    standard(v.object({ m: v.map(v.string(), v.string()) })),
    "field m: expected JSON or a Date, got a map",
  ],
  ["async Valibot", standard(v.objectAsync({})), "expected a synchronous schema"],
  ["ArkType's morph", type({ card: arkCard.pipe(copy) }), "field card: expected no morph of a secret field"],
  [
    "ArkType's configure",
    type({ pin: type("string").configure({ secret: true }) }),
    "field pin: expected secret(type)",
  ],
  ["ArkType's bigint", type({ n: "bigint" }), "field n: expected JSON or a Date, got a bigint"],
  [
    "another library's secret",
    ofAnother({ properties: { pin: { secret: true } } }),
    "field pin: expected no secret field",
  ],
  ["a reference to nothing", { properties: { a: { $ref: "#/$defs/gone" } } }, "field a: expected a $ref"],
  ["an unknown type", { properties: { a: { type: "text" } } }, 'field a: expected a type of JSON Schema, got "text"'],
  ["a flag as required", { properties: { a: { required: true } } }, 'field a: expected a list as "required"'],
  ["an unknown draft", { $schema: "https://example.com/dialect" }, "expected a draft from 4 to 2020-12"],
  ["a bad pattern", { properties: { a: { pattern: "(" } } }, "field a: expected a pattern"],
  [
    "a secret under else",
    { if: {}, else: { properties: { pin: { secret: true } } } },
    'expected no secret field under "else"',
  ],
  [
    "a secret by an anchor",
    { properties: { pin: { $ref: "#p" } }, $defs: { p: { $anchor: "p", secret: true } } },
    "field pin: ",
  ],
  ["a bare shape", { to: z.string() }, "expected a Standard Schema"],
  ["text", "object", "expected a Standard Schema"],
])("%s is refused at start-up, by tool and field", (_, schema, message) => {
  expect(() => application({ schema })).toThrow(/^tools\.act\.schema/);
  expect(() => application({ schema })).toThrow(message);
});

test("secret() refuses a schema that would lose its mark", () => {
  for (const schema of [type("'a' | 'b'"), type("boolean"), type({ a: "string" }), zod3.string(), { type: "string" }]) {
    expect(() => secret(schema)).toThrow(TypeError);
  }
});

test.each([
  ["register", z.object({ pin: secret(z.string()).register(z.globalRegistry, { title: "PIN" }) })],
  [
    "register, and then more",
    z.object({ pin: secret(z.string()).register(z.globalRegistry, {}).describe("x").optional() }),
  ],
  ["a mark set to false", z.object({ pin: secret(z.string()).meta({ secret: false }) })],
  ["overwrite of the field", z.object({ pin: secret(z.string()).overwrite((text) => text.trim()) })],
  ["preprocess of the field", z.object({ pin: z.preprocess(String, secret(z.string())) })],
  ["a wrapped transform", z.object({ pin: secret(z.preprocess((text) => ({ pin: text, note: text }), card)) })],
  [
    "Valibot's transform of the field",
    standard(
      v.object({
        pin: v.pipe(
          secret(v.string()),
          v.transform((text) => [text]),
        ),
      }),
    ),
  ],
  [
    "Valibot's own metadata",
    standard(v.object({ pin: v.pipe(v.string(), v.transform(String), v.metadata({ secret: true })) })),
  ],
  ["ArkType's union", type({ pin: secret(type("string")).or("null") })],
])("a secret stays withheld after %s", async (_, schema) => {
  const app = application({ schema });
  expect((await app.send({ pin })).params).toEqual({ pin: "[withheld]" });
  expect(whole(await app.ask({ pin }))).not.toContain(pin);
});
