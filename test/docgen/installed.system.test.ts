import { execFileSync, execSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { usingChromium } from "./browser.ts";
import { followLinks } from "./dead-links.ts";

// One build serves two claims, since it is slow: the package is an installed one, and the model a changed one.
const project = mkdtempSync(join(tmpdir(), "countersign-installed-docs-"));
const env = { ...process.env, npm_config_audit: "false", npm_config_fund: "false", npm_config_prefer_offline: "true" };
const inProject = { cwd: project, env, encoding: "utf8", stdio: "pipe" };
const docs = (...args) => spawnSync(process.execPath, ["node_modules/.bin/countersign", "docs", ...args], inProject);
const read = (path) => readFileSync(join(project, "site", path), "utf8");
const visit = usingChromium();

let withoutPeers: ReturnType<typeof docs>;
beforeAll(() => {
  const packed = execFileSync("npm", ["pack", "--json", "--ignore-scripts", "--pack-destination", project], {
    ...inProject,
    cwd: ".",
  });
  writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
  execFileSync("npm", ["install", `./${JSON.parse(packed)[0].filename}`], inProject);
  withoutPeers = docs("never");
  execSync(/npm install .*/.exec(withoutPeers.stderr)?.[0] ?? "true", inProject);
  copyFileSync("docs/examples/changed-model.js", join(project, "changed-model.js"));
  const { status, stderr } = docs("site", "--model", "changed-model.js");
  expect(status, stderr).toBe(0);
});
afterAll(() => rmSync(project, { recursive: true }));

test("without its optional peers the command gives the line that installs them, and writes nothing", () => {
  expect(withoutPeers.stderr).toMatch(/npm install --save-dev typedoc@.* typescript@.* @viz-js\/viz@.* esbuild@/);
  expect(withoutPeers.status).toBe(2);
  expect(existsSync(join(project, "never"))).toBe(false);
});

test("a file that holds no model is refused by name", () => {
  writeFileSync(join(project, "empty.js"), "export default {};");
  expect(docs("never", "--model", "empty.js")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("empty.js must export a model"),
  });
  expect(docs("never", "--model", "absent.js")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("absent.js does not exist"),
  });
});

test("an installed package gives the whole site", () => {
  expect(followLinks(join(project, "site")).dead).toEqual([]);
  expect(read("api/functions/model.createModel.html")).toContain("Builds a model.");
  expect(read("docs/gate.html")).toContain(".HumanSide.html#respond");
});

test("the added rule and state are in the pages and the diagrams", () => {
  expect(read("rules/review.secondPerson.html")).toMatch(/MUST NOT be an approver.*submitted.reviewer ∉.*not classed/s);
  expect(read("spec/lifecycle.html")).toMatch(
    /id="state&#45;reviewed".*Two people have seen the call.*rules\/review.secondPerson.html/s,
  );
  expect(read("spec/refusals.html")).toContain("rules/review.secondPerson.html");
  expect(read("spec/confirmed-path.svg")).toContain(">review<");
});

test("they are in the explorer too", async () => {
  const page = await visit(`${pathToFileURL(join(project, "site/explorer.html"))}`);
  for (let step = 0; step < 11; step++) await page.press("#next", "Enter");
  await page.click("#tab-By-hand");
  await page.selectOption("#field-reviewer", { label: "something else…" });
  await page.keyboard.type("alice");
  await page.click("#send");
  expect(await page.innerText(".card.refused")).toContain("review.secondPerson The reviewer MUST NOT be an approver.");
  await page.click("#next");
  expect(await page.locator(".node.current").getAttribute("id")).toBe("state-reviewed");
  await page.click("#tab-Rules");
  expect(await page.isChecked('[id="rule-review.secondPerson"]')).toBe(true);
});
