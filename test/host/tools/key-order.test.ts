import { toStandardJsonSchema as standard } from "@valibot/to-json-schema";
import { type } from "arktype";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import { application } from "./application.ts";

const first = '{"orderBy":{"priority":"desc","created":"asc"}}';
const second = '{"orderBy":{"created":"asc","priority":"desc"}}';
const columns = z.object({ created: z.string(), priority: z.string() });

test.each([
  ["a record", z.object({ orderBy: z.record(z.string(), z.string()) })],
  ["an object", z.object({ orderBy: columns })],
  ["a transform", z.object({ orderBy: columns }).transform((same) => same)],
  ["Valibot", standard(v.object({ orderBy: v.object({ created: v.string(), priority: v.string() }) }))],
  ["ArkType", type({ orderBy: { created: "string", priority: "string" } })],
  ["JSON Schema", { type: "object" }],
])("through %s, another order is the same call, which is shown and run as first proposed", async (_, schema) => {
  const app = application({ schema });
  const { id } = await app.ask(first);
  const other = app.deploy();
  const prompt = await other.ask(JSON.parse(second));
  expect([prompt.id, prompt.fields[0].fields.map(({ text }) => text)]).toEqual([id, ['"desc"', '"asc"']]);
  expect(JSON.stringify((await other.send(second)).params)).toBe(first);
  expect(JSON.stringify(await app.ran(second))).toBe(first);
});

test("what the schema adds comes last, and each item of a list keeps its own order", async () => {
  const schema = z.object({ limit: z.int().default(5), sorts: z.array(columns) });
  const sorts = '[{"priority":"a","created":"b"},{"created":"c","priority":"d"}]';
  expect(JSON.stringify(await application({ schema }).ran(`{"sorts":${sorts}}`))).toBe(`{"sorts":${sorts},"limit":5}`);
});

test.each(["transform", "overwrite"])("an item that %s moves does not take another's order", async (method) => {
  const schema = z.array(z.record(z.string(), z.int()))[method]((list) => list.toReversed());
  expect(JSON.stringify(await application({ schema }).ran('[{"b":1,"a":2},{"a":3,"b":4}]'))).toBe(
    '[{"a":3,"b":4},{"b":1,"a":2}]',
  );
});
