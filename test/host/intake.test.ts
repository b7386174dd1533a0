import { expect, test } from "vitest";
import { z } from "zod";
import { parseArguments, readArguments } from "../../src/host/intake.ts";
import { readSchema } from "../../src/host/tools/schema.ts";
import { jsonLimits } from "../../src/protocol/json.ts";

const verdict = (result) => result.refusal ?? "accepted";
const atLimit = "é".repeat(jsonLimits.bytes / 2 - 2);

test.each([
  ["text", JSON.stringify],
  ["a value", (value) => value],
])("sent as %s, arguments are measured in bytes of JSON", (_, send) => {
  const sent = [[atLimit], [`${atLimit}.`], Array(170_000).fill(-0.0000012345678901234567)];
  expect(sent.map((value) => verdict(readArguments(send(value))))).toEqual(["accepted", "too_large", "too_large"]);
});

test("so is what the schema makes of them", () => {
  const padded = (text: string) =>
    parseArguments(
      readSchema(
        "schema",
        z.any().transform(() => [text]),
      ),
      readArguments({}).value,
    );
  expect([verdict(padded(atLimit)), verdict(padded(`${atLimit}.`))]).toEqual(["accepted", "too_large"]);
});
