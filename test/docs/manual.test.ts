import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { groupedAsIn } from "../../src/docgen/site/contents.ts";

const pageAt = (path) => ({ path, text: readFileSync(path, "utf8") });
const readme = pageAt("README.md");
const manual = readdirSync("docs")
  .filter((name) => name.endsWith(".md"))
  .map((name) => pageAt(`docs/${name}`));

test("the README lists every page of the manual", () => {
  const listing = readme.text.slice(readme.text.indexOf("## Manual"));
  expect(manual.map(({ path }) => path).filter((path) => !listing.includes(`](${path}) |`))).toEqual([]);
});

test("the site's navigation has the README's four jobs, and each opens with its way in", () => {
  const jobs = [...readme.text.matchAll(/^\| ([\w ]+) \| .* \| \[.*\]\((docs\/.*)\) \|$/gm)];
  expect(jobs).toHaveLength(4);
  const groups = groupedAsIn(readme, manual);
  expect(groups.slice(0, 4).map(({ title, children }) => [title, children[0].page.path])).toEqual(
    jobs.map(([, job, path]) => [job, path]),
  );
  expect(groups.flatMap(({ children }) => children)).toHaveLength(manual.length);
});
