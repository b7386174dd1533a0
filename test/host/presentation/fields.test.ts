import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { fieldsOf, redact } from "../../../src/host/presentation/fields.ts";
import { readSchema } from "../../../src/host/tools/schema.ts";
import { secret } from "../../../src/host/tools/secret.ts";

const describeSchema = (schema) => readSchema("schema", schema).gives;

const hidden = () => secret(z.string());

function shown(schema: z.ZodType, input: unknown) {
  const [described, args] = [describeSchema(schema), schema.parse(input)];
  return { fields: fieldsOf(described, args), params: redact(described, args) };
}
const labels = (schema: z.ZodType, input: unknown) => shown(schema, input).fields.map(({ label }) => label);

/** Ways to hold a schema and its value inside another. */
const holders = [
  (schema, value) => [z.object({ a: schema }), { a: value }],
  (schema, value) => [z.object({}).catchall(schema), { constructor: value }],
  (schema, value) => [z.array(schema), [value, value]],
  (schema, value) => [z.tuple([z.int(), schema]), [1, value]],
  (schema, value) => [z.tuple([z.int()], schema), [1, value]],
  (schema, value) => [z.record(z.string(), schema), { k: value }],
  (schema, value) => [z.looseRecord(z.string().regex(/^k/i), schema), { K: value }],
  (schema, value) => [z.union([z.int(), schema]), value],
  (schema, value) => [z.xor([z.int(), schema]), value],
  (schema, value) => [z.object({ a: schema }).and(z.object({ b: z.int() })), { a: value, b: 1 }],
  (schema, value) => [schema.optional(), value],
  (schema, value) => [schema.nullable(), value],
  (schema, value) => [schema.default(value), value],
  (schema, value) => [schema.readonly().refine(() => true), value],
  (schema, value) => [z.lazy(() => schema), value],
  (schema, value) => [schema.meta({ id: `a/b~${crypto.randomUUID()}` }), value],
];

test("at any depth a secret is withheld, and the value beside it is shown", () => {
  const property = fc.property(fc.array(fc.constantFrom(...holders), { maxLength: 5 }), (path) => {
    const hold = (leaf, value) => path.reduce(([schema, inner], holder) => holder(schema, inner), [leaf, value]);
    const [[closed, password], [open, note]] = [hold(hidden(), "hunter2"), hold(z.string(), "visible")];
    for (const form of Object.values(shown(z.object({ closed, open }), { closed: password, open: note }))) {
      expect(JSON.stringify(form)).not.toContain("hunter2");
      expect(JSON.stringify(form)).toContain("visible");
    }
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});

const tree = z.object({
  pin: hidden(),
  get children() {
    return z.array(tree);
  },
});

test.each([
  [
    "a transform",
    z.object({
      a: hidden()
        .optional()
        .transform((pin) => [pin]),
    }),
    { a: "hunter2" },
  ],
  ["a pipe", z.object({ a: hidden().pipe(z.string()).pipe(z.string()) }), { a: "hunter2" }],
  ["a template", z.object({ a: z.templateLiteral(["h", hidden()]) }), { a: "hunter2" }],
  ["a record's keys", z.object({ a: z.record(hidden(), z.int()) }), { a: { hunter2: 1 } }],
  ["recursion", tree, { pin: "", children: [{ pin: "hunter2", children: [] }] }],
  ["the root", secret(z.looseObject({})), { hunter2: 1 }],
  ["a mistyped mark", z.object({ a: z.lazy(() => z.string()).meta({ secret: "yes" }) }), { a: "hunter2" }],
  ["an ambiguous union", z.union([z.object({ a: z.string() }), z.object({ a: hidden() })]), { a: "hunter2" }],
])("a secret is withheld through %s", (_, schema, input) => {
  expect(JSON.stringify(shown(schema, input))).not.toContain("hunter2");
});

test("one branch's secret and title do not cover another branch's value", () => {
  const schema = z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("login"), text: hidden().meta({ title: "Password" }) }),
    z.object({ kind: z.literal("shell"), text: z.string().meta({ title: "Command" }) }),
  ]);
  expect(shown(schema, { kind: "login", text: "hunter2" }).params).toEqual({ kind: "login", text: "[withheld]" });
  expect(shown(schema, { kind: "shell", text: "rm" }).fields[1]).toMatchObject({ label: "Command", text: '"rm"' });
});

test("nor do those of a branch that the value's keys rule out", () => {
  const command = z.strictObject({ shell: z.string().optional(), text: z.string() });
  for (const [login, input] of [
    [z.looseObject({ user: z.string(), text: hidden() }), { text: "rm -rf /" }],
    [z.strictObject({ text: hidden() }), { shell: "sh", text: "rm -rf /" }],
  ]) {
    expect(shown(z.union([login, command]), input).params).toEqual(input);
  }
});

test("a key that an intersection adds, or that a transform drops, rules out no secret", () => {
  const other = z.looseObject({ text: z.literal("x").or(z.string()), flag: z.boolean().optional() });
  const merged = z.union([z.object({ text: hidden() }), other]).and(z.looseObject({ more: z.int() }));
  const dropped = z.union([z.object({ text: hidden(), more: z.any().transform(() => undefined) }), other]);
  expect(redact(describeSchema(merged), { text: "hunter2", more: 1 })).toMatchObject({ text: "[withheld]" });
  expect(redact(describeSchema(dropped), { text: "hunter2" })).toEqual({ text: "[withheld]" });
});

test("a schema whose secrets cannot be followed is an error", () => {
  const moved = z.object({ inner: z.lazy(() => tree) }).transform(({ inner }) => ({ note: inner.pin }));
  expect(() => describeSchema(moved)).toThrow("expected no transform over a secret field");
  expect(shown(secret(moved), { inner: { pin: "", children: [] } }).params).toBe("[withheld]");
});

test("labels are the developer's, and the agent's keys are quoted", () => {
  const title = (text: string) => z.string().meta({ title: text });
  const schema = z.looseObject({ to: title("Payee").nullable(), memo: title("Memo").transform(String), n: z.int() });
  const input = { "\n": 1, Payee: "bob", n: 1, memo: "", to: "alice" };
  expect(labels(schema, input)).toEqual(["Payee", "Memo", "n", '"\\n"', '"Payee"']);
  expect(shown(schema, input).fields[4].labelledBy).toBe("agent");
});

test("two keys with one title are told apart, even when one is absent", () => {
  const account = z.string().meta({ title: "Account" }).optional();
  const schema = z.object({ from: account, to: account });
  expect([labels(schema, { from: "" }), labels(schema, { to: "" })]).toEqual([["Account (from)"], ["Account (to)"]]);
});

test("a pattern's secret does not cover other keys", () => {
  const schema = z.looseRecord(z.string().regex(/^token/i), hidden());
  expect(shown(schema, { TOKEN: "hunter2", command: "rm" }).params).toEqual({ TOKEN: "[withheld]", command: "rm" });
});

test("a text whose block would be mostly marks is only quoted, so that its receipt stays small enough to verify", () => {
  const [marked, plain] = fieldsOf({}, { marked: `\n${"\x7f".repeat(150_000)}`, plain: `\n${"x".repeat(1_100_000)}` });
  expect(["lines" in marked, "lines" in plain]).toEqual([false, true]);
});
