import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";

const page = readFileSync("docs/architecture.md", "utf8");
const { overrides } = JSON.parse(readFileSync("biome.json", "utf8"));
const rows = new Map(
  [...page.matchAll(/^\|[\w ]*\| `(models|src\/\w+)` \|.*\|(.*)\|$/gm)].map(([, path, imports]) => [path, imports]),
);
const paths = ["models", ...readdirSync("src").map((folder) => `src/${folder}`)];

function allowedIn(path) {
  const named = [...rows.get(path).matchAll(/`(\w+)`( may)?/g)];
  return named.flatMap(([, folder, isInherited]) => (isInherited ? allowedIn(`src/${folder}`) : [folder]));
}

test("the table has a row for each folder", () => {
  expect([...rows.keys()].sort()).toEqual(paths.sort());
});

test.each(paths.filter((path) => path !== "src/cli"))("the linter lets %s import just what the table says", (path) => {
  const allowed = ["protocol", basename(path), ...allowedIn(path)];
  const forbidden = paths.map((each) => basename(each)).filter((folder) => !allowed.includes(folder));
  const { linter } = overrides.find(({ includes }) => includes.join() === `${path}/**`);
  const [{ group }] = linter.rules.style.noRestrictedImports.options.patterns;
  expect(group.toSorted()).toEqual(forbidden.map((folder) => `**/${folder}/**`).sort());
});
