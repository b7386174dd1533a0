import { expect, test } from "vitest";
import { defaultName } from "../../src/proxy/name.ts";

const nameOf = (line: string, salt = "salt") => defaultName(line.split(" "), () => salt);

test.each([
  "npx -y @modelcontextprotocol/server-filesystem /home/alice/notes",
  "uvx mcp-server-git --repository .",
  "node dist/index.js",
])("%s is its own name", (line) => expect(nameOf(line)).toBe(line));

test.each([
  ["mcp-server-postgres postgres://app:hunter2@db/prod", "mcp-server-postgres …"],
  ["npx @acme/mcp --token hunter2", "npx @acme/mcp --token …"],
  ["npx @acme/mcp --token=hunter2 -phunter2", "npx @acme/mcp … …"],
  ["env KEY=/hunter2+AbC server.py /hunter2AbC/x", "env … server.py …"],
])("%s is named without its credential, and unlike any other command line", (line, shown) => {
  expect(nameOf(line).replace(/ #[0-9a-f]{16}$/, "")).toBe(shown);
  expect(
    new Set([nameOf(line), nameOf(line), nameOf(line.replaceAll("hunter2", "hunter3")), nameOf(line, "other")]).size,
  ).toBe(3);
});
