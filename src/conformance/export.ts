/** The suite as plain files. docs/conformance.md says how to run them. */
import { wireVersion } from "../protocol/wire.ts";
import { jsonSchemas, listCases } from "./catalog.ts";
import { vectors } from "./encoding/profile.ts";
import { groupBy } from "./group-by.ts";
import type { ListedCase } from "./selection.ts";

/** The text of each file, by its path. */
export async function exportedFiles(): Promise<Map<string, string>> {
  const pretty = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
  const profiles = groupBy(
    (await listCases()).filter((listed) => "run" in listed),
    ({ profile }) => profile,
  );
  const cases = [...profiles].map(([profile, listed]) => ({
    profile,
    file: `cases/${profile}.jsonl`,
    lines: listed.map(lineOf),
  }));
  const schemas = Object.entries(await jsonSchemas()).map(
    ([name, schema]) => [`schemas/${name}`, pretty(schema)] as const,
  );
  const vectorFiles = Object.entries(vectors).map(([name, list]) => [`vectors/${name}`, pretty(list)] as const);
  const index = {
    version: wireVersion,
    profiles: cases.map(({ profile, file, lines }) => ({ profile, file, cases: lines.length })),
    schemas: schemas.map(([path]) => path),
    vectors: vectorFiles.map(([path]) => path),
  };
  return new Map([
    ["index.json", pretty(index)],
    ...cases.map(({ file, lines }) => [file, lines.join("")] as const),
    ...schemas,
    ...vectorFiles,
  ]);
}

function lineOf({ id, attack, rules, invariant, level, summary, exported }: ListedCase): string {
  return `${JSON.stringify({ id, attack, rules, invariant, level, summary, ...Object(exported?.()) })}\n`;
}
