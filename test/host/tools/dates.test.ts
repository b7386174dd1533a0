import { toStandardJsonSchema as standard } from "@valibot/to-json-schema";
import { type } from "arktype";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { secret } from "../../../src/host/index.ts";
import { application } from "./application.ts";

const [sent, instant] = ["2030-01-31T10:30:00+01:00", new Date("2030-01-31T09:30:00Z")];
const codec = z.codec(z.iso.datetime({ offset: true }), z.date(), { decode: (text) => new Date(text), encode: String });

test.each([
  ["z.date()", z.object({ at: z.date() })],
  ["a coerced date", z.object({ at: z.coerce.date() })],
  ["instanceof", z.object({ at: z.instanceof(Date) })],
  ["a codec", z.object({ at: codec })],
  ["a transform", z.object({ at: z.string().transform((text) => new Date(text)) })],
  ["preprocess", z.object({ at: z.preprocess((text) => new Date(text.trim()), z.date()) })],
  ["a date that may be null", z.object({ at: z.date().min(new Date(0)).nullish() })],
  ["zod/mini", mini.object({ at: mini.date() })],
  ["v.date()", standard(v.object({ at: v.date() }))],
  ["v.toDate()", standard(v.object({ at: v.pipe(v.string(), v.toDate()) }))],
  [
    "Valibot's transform",
    standard(
      v.object({
        at: v.pipe(
          v.string(),
          v.transform((text) => new Date(text)),
        ),
      }),
    ),
  ],
  ["ArkType's Date", type({ at: "Date" })],
  ["ArkType's parser", type({ at: "string.date.iso.parse" })],
])("with %s the model sends text, the person sees it, and another worker runs a Date", async (_, schema) => {
  const app = application({ schema });
  expect(JSON.stringify(app.listing.inputSchema.properties.at)).toMatch(/^(?!.*x-date).*"type":"string"/);
  expect((await app.ask({ at: sent })).fields[0].text).toMatch(/^"2030-01-31T09:30:00.000(Z|-00:00)"$/);
  expect(await app.ran({ at: sent })).toEqual({ at: instant });
});

test("every function of a tool gets the Date, and none can change the one that runs", async () => {
  const seen = [];
  const look =
    (result) =>
    ({ at }) => {
      seen.push(new Date(at.getTime()));
      at.setTime(0);
      return result;
    };
  const schema = z.object({ at: z.date(), pin: secret(z.date()) });
  const tool = { schema, resources: look([]), resourceVersion: look(1), preview: look("") };
  const app = application(tool, { risk: { act: ({ args }) => look("confirm")(args) } });
  expect(await app.ran({ at: sent, pin: sent })).toEqual({ at: instant, pin: instant });
  expect(seen.length).toBeGreaterThan(3);
  expect(new Set(seen.map(Number))).toEqual(new Set([instant.getTime()]));
});

test("text stays text, however much it looks like a date", async () => {
  const schema = z.object({
    list: z.array(z.date()),
    text: z.string(),
    any: z.unknown(),
    made: z.string().transform(String),
  });
  const texts = { text: instant.toISOString(), any: "2030-01-31T09:30:00.000-00:00", made: instant.toISOString() };
  expect(await application({ schema }).ran({ list: ["2030-01-31"], ...texts })).toEqual({
    list: [new Date("2030-01-31T00:00Z")],
    ...texts,
  });
});

test.each(["2030-02-31", "2030-01-31T09:30:00", "tomorrow", 5])(
  "%j is no date, and the model is told what is",
  async (at) => {
    const result = await application({ schema: z.object({ at: z.date() }) }).send({ at });
    expect(result).toMatchObject({
      status: "refused",
      message: expect.stringContaining('at: expected a date such as "2030'),
    });
  },
);

test("a Date that could not be made again is a fault, and never runs as text", async () => {
  const app = application({ schema: type({ at: type("string").pipe((text) => new Date(text)) }) });
  expect((await app.send({ at: sent })).message).toContain('where the schema declares one, got a mismatch in "at"');
  expect(app.events.map((event) => event.type)).toContain("fault");
});

test("a transform that makes an invalid Date is the model's mistake, and no fault", async () => {
  const app = application({ schema: z.object({ at: z.string().transform((text) => new Date(text)) }) });
  expect((await app.send({ at: "soon" })).message).toContain("expected a date such as");
  expect(app.events.map((event) => event.type)).toEqual(["refused"]);
});
