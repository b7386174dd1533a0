import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openInbox } from "./command.ts";
import { machine } from "./harness.ts";

test("the inbox shows every proxy's questions, to its link alone, and offers no edit", async () => {
  const { start, state } = machine();
  const link = await openInbox(state);
  expect(link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{48}\/$/);
  await Promise.all(
    ["staging", "production"].map((name) => start(["--name", name]).call("write", { path: `${name}.txt` })),
  );

  const page = await (await fetch(link)).text();
  expect(page).toContain("staging.txt");
  expect(page).toContain("production.txt");
  expect(page).not.toMatch(/href="[^"]*\/edit/);

  const { origin, pathname } = new URL(link);
  const token = pathname.slice(1, -1);
  for (const guess of ["/", "/open", `/${"0".repeat(48)}/`]) {
    const response = await fetch(origin + guess);
    expect([response.status, (await response.text()).includes(token)]).toEqual([404, false]);
  }
  const files = readdirSync(state, { recursive: true }).map((file) => join(state, file));
  expect(files.filter((file) => statSync(file).isFile() && readFileSync(file).includes(token))).toEqual([]);
});
