// Run by large-calls.system.test.ts in a process with a small heap, which is the test: it prints what each call gave.
import { toStandardJsonSchema as standard } from "@valibot/to-json-schema";
import { type } from "arktype";
import * as v from "valibot";
import { z } from "zod";
import { renderText } from "../../../src/host/index.ts";
import { alice, application } from "./application.ts";

const listOf = (item, first = item) => `{"items":[${first}${`,${item}`.repeat(4_000_000 / (item.length + 1))}]}`;
const row = { type: "object", required: ["a", "b", "c"] };
const zodRow = z.object({ a: z.string(), b: z.string(), c: z.string() });
const zodRows = z.object({ items: z.array(zodRow) });
const other = (schema) => ({ "~standard": { ...schema["~standard"], vendor: "other" } });

async function refusals() {
  const empty = listOf("{}", '{"a":"","b":"","c":""}');
  const blank = listOf('""');
  const record = `{${Array.from({ length: 300_000 }, (_, index) => `"${index.toString(36)}_":{}`)}}`;
  const cases = [
    [zodRows, empty],
    [z.union([zodRows, z.string()]), empty],
    [standard(v.object({ items: v.array(v.object({ a: v.string(), b: v.string(), c: v.string() })) })), empty],
    [type({ items: type({ a: "string", b: "string", c: "string" }).array() }), empty],
    [{ properties: { items: { items: row } } }, empty],
    [other(zodRows), empty],
    [z.object({ items: z.array(z.email()) }), blank],
    [z.object({ items: z.array(z.string().refine(Boolean)) }), blank],
    [standard(v.object({ items: v.array(v.pipe(v.string(), v.email())) })), blank],
    [type({ items: "string.email[]" }), blank],
    [z.record(z.string(), zodRow), record],
    [{ additionalProperties: row }, record],
  ];
  for (const [schema, args] of cases)
    console.log((await application({ schema }, { risk: { act: "deny" } }).send(args)).message);
}

async function prompts() {
  const app = application({ schema: z.object({ items: z.array(z.number()) }) });
  for (const first of ["1", "2", "3"]) await app.send(listOf("0", first));
  for (const prompt of await app.deploy().gate.human.pending(alice))
    console.log(renderText(prompt).match(/, 0/g).length);
}

await { refusals, prompts }[process.argv[2]]();
