import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { model } from "../../models/model.ts";
import { generatedFiles } from "../../src/docgen/generated.ts";
import { schemaFolder, wireFiles } from "../../src/docgen/spec/wire-files.ts";

const files = [...(await generatedFiles(model)), ...(await wireFiles())];

test.each(files)("$path is what the model and the wire schemas give", ({ path, text }) => {
  expect(readFileSync(path, "utf8"), "run `npm run generate`").toBe(text);
});

test("no schema is published that the runner does not use", () => {
  const published = readdirSync(schemaFolder).map((name) => `${schemaFolder}/${name}`);
  expect(files.map(({ path }) => path)).toEqual(expect.arrayContaining(published));
});

test("the example of a Consumption ID in the specification is the first vector's", () => {
  const [{ call }] = JSON.parse(readFileSync("spec/vectors/bindings.json", "utf8"));
  const page = readFileSync("spec/encoding.md", "utf8");
  for (const part of [call.text, call.consumptionId]) expect(page).toContain(part);
});
