import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { openInbox } from "../../proxy/command.ts";
import { clients, filesystem, folders, proxied } from "./clients.ts";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
afterAll(() => browser.close());

test.each(["older", "newer"] as const)(
  "after the %s client's time-out, a yes in the inbox writes the file when the call is sent again",
  async (name) => {
    const { files, state } = folders();
    const args = { path: join(files, "note.txt"), content: "hello" };
    const [client, link] = await Promise.all([clients[name](proxied(state, [], filesystem, files)), openInbox(state)]);
    const page = await browser.newPage();
    await page.goto(link);

    expect(JSON.stringify(await client.call("write_file", args))).toMatch(/confirmation_required: .* inbox /);
    // The repeat waits for the answer, and the client gives up: here after 0.3 s, and by default after a minute.
    await expect(client.call("write_file", args, { timeout: 300 })).rejects.toThrow(/timed out/);
    await page.locator(".card", { hasText: "note.txt" }).getByRole("button", { name: "Approve" }).click();
    await page.getByText("Approved, not yet run").first().waitFor();
    await client.tools();
    expect(existsSync(args.path)).toBe(false);

    expect((await client.call("write_file", args)).isError).toBeUndefined();
    expect(readFileSync(args.path, "utf8")).toBe("hello");
    expect(JSON.stringify(await client.call("write_file", args))).toContain("confirmation_required: ");
    await page.close();
  },
);
