import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { filesIn } from "../../src/docgen/site/contents.ts";
import { checkDestination, install } from "../../src/docgen/site/destination.ts";

const scratch = mkdtempSync(join(tmpdir(), "countersign-destination-"));
afterAll(() => rmSync(scratch, { recursive: true }));

function folderWith(name, ...files) {
  for (const file of files) {
    mkdirSync(dirname(join(scratch, name, file)), { recursive: true });
    writeFileSync(join(scratch, name, file), file);
  }
  return join(scratch, name);
}

test("a folder of other files is refused, and so is a file", () => {
  const folder = folderWith("theirs", "index.html");
  expect(() => checkDestination(folder)).toThrow(/holds other files/);
  expect(() => checkDestination(join(folder, "index.html"))).toThrow(/is a file/);
});

test("a second build removes the first one's files and no others", () => {
  const site = folderWith("site", ".git/HEAD");
  checkDestination(site);
  install(folderWith("first", "index.html", "rules/old.html"), site);
  folderWith("site", "CNAME", "rules/mine.txt");
  checkDestination(site);
  install(folderWith("second", "index.html"), site);
  expect(filesIn(site)).toEqual([".countersign-site", ".git/HEAD", "CNAME", "index.html", "rules/mine.txt"]);
});

test("a list that names a file outside the folder does not remove it", () => {
  const outer = folderWith("outer", "precious", "site/.countersign-site");
  writeFileSync(join(outer, "site/.countersign-site"), `../precious\n${join(outer, "precious")}`);
  install(folderWith("third", "index.html"), join(outer, "site"));
  expect(readFileSync(join(outer, "precious"), "utf8")).toBe("precious");
});

test("a folder that could never be written is refused, with the reason", () => {
  const folder = folderWith("odd", "file");
  symlinkSync(join(folder, "gone"), join(folder, "link"));
  expect(() => checkDestination("")).toThrow(/got an empty one/);
  expect(() => checkDestination(join(folder, "file/sub/deeper"))).toThrow(`${join(folder, "file")} is a file`);
  expect(() => checkDestination(join(folder, "link/sub"))).toThrow(/link that leads nowhere/);
  expect(() => checkDestination(join(folder, "x".repeat(300)))).toThrow(/too long/);
  checkDestination(join(folder, "new/deeper"));
  expect(readdirSync(folder)).toEqual(["file", "link"]);
});

test.each(["", "package.json/sub"])("the command refuses %j before it reads the model, let alone builds", (folder) => {
  const command = ["dist/src/cli/main.js", "docs", folder, "--model", "absent.js"];
  const { status, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/empty one|is a file/)]);
});
