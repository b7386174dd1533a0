// Makes the picture of the inbox for the README and the manual: `npm run generate:picture`.
import { z } from "zod";
import { createGate, defineTool } from "../../src/host/index.ts";
import { createInbox } from "../../src/inbox/index.ts";
import { memoryStore } from "../../src/stores/memory.ts";
import { alice, secret } from "../host/gate/application.ts";
import { launch, serving } from "./browser.ts";

const runCommand = defineTool({
  description: "Run a shell command",
  schema: z.object({ command: z.string().meta({ title: "Command" }) }),
  run: () => "done",
});
const editFile = defineTool({
  description: "Edit a file",
  schema: z.object({ path: z.string().meta({ title: "File" }) }),
  details: () => [{ label: "Change", before: "daily: 50_000,\n", after: "daily: 5_000_000,\n" }],
  run: () => "done",
});
const tools = { runCommand, editFile };
const gate = createGate({ host: "shop", secret, store: memoryStore(), tools, risk: () => "confirm" });

async function ask(tool, args) {
  const call = { principal: alice, key: "turn-1", tool, args };
  await gate.agent.dispatch(call);
  return gate.human.prompt(call);
}
const earlier = { "npm run migrate": "affirmative", "rm -rf logs/": "negative", "git push origin main": "affirmative" };
for (const [command, response] of Object.entries(earlier)) {
  const { id, digest } = await ask("runCommand", { command });
  await gate.human.respond({ id, digest, by: alice, response });
  await gate.host.resume(id);
}
await ask("editFile", { path: "limits.ts" });

const { origin, close } = await serving((origin) => createInbox({ gate, origin, login: () => alice }));
const browser = await launch();
async function view(path, width, height, colorScheme) {
  const page = await browser.newPage({ viewport: { width, height }, colorScheme, locale: "en-GB" });
  await page.goto(origin + path);
  await page.locator("#count", { hasText: "1" }).waitFor();
  await page.locator("[aria-disabled]").waitFor({ state: "detached" });
  const source = `data:image/png;base64,${(await page.screenshot()).toString("base64")}`;
  return `<img src="${source}" style="border: 1px solid #888; border-radius: 12px">`;
}
const views = await Promise.all([view("/", 600, 850, "light"), view("/history", 340, 560, "dark")]);
const sheet = await browser.newPage();
await sheet.setContent(`<div style="display: inline-flex; gap: 20px; align-items: center">${views.join("")}</div>`);
await sheet.locator("div").screenshot({ path: process.argv[2] ?? "docs/inbox.png", omitBackground: true });
await browser.close();
close();
