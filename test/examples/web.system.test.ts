import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseEnv, promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { launch, serving } from "../inbox/browser.ts";

/** Runs the manual's two blocks as they stand, but for the port, in a folder that looks like a checkout. */
async function following() {
  const folder = mkdtempSync(join(tmpdir(), "countersign-web-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ["docs", "node_modules"]) symlinkSync(resolve(name), join(folder, name));
  const { origin, close } = await serving(() => () => new Response());
  close();
  const manual = readFileSync("docs/inbox.md", "utf8").replaceAll("3000", new URL(origin).port);
  const [starting, calling] = Array.from(manual.matchAll(/^```sh\n(.*?)^```$/gms), ([, block]) => block);

  async function start() {
    const shell = spawn("bash", ["-c", starting], {
      cwd: folder,
      detached: true,
      stdio: ["ignore", "pipe", "inherit"],
    });
    const closed = once(shell, "close");
    async function stop() {
      if (shell.exitCode === null && shell.signalCode === null) process.kill(-shell.pid);
      await closed;
    }
    onTestFinished(stop);
    expect(String(await Promise.race([once(shell.stdout, "data"), closed])).trim()).toBe(`${origin}/approvals`);
    return stop;
  }
  const call = async () =>
    JSON.parse((await promisify(execFile)("bash", ["-c", calling], { cwd: folder })).stdout).status;
  return { origin, start, call, read: (name) => readFileSync(join(folder, "web-example", name), "utf8") };
}

test("a page that was opened before a restart by the manual's commands still approves, and the invoice is paid once", async () => {
  const { origin, start, call, read } = await following();
  const stop = await start();
  expect(await call()).toBe("confirmation_required");
  const { ALICE_PASSWORD: password, AGENT_TOKEN: token } = parseEnv(read(".env"));
  for (const authorization of [`Bearer ${token}`, `Basic ${btoa(`bob:${password}`)}`]) {
    expect((await fetch(`${origin}/approvals`, { headers: { authorization } })).status).toBe(401);
  }
  const browser = await launch();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ httpCredentials: { username: "alice", password } });
  await page.goto(`${origin}/approvals`);
  expect(await page.locator(".card").innerText()).toMatch(/Amount in cents\s+125000/);

  await stop();
  await start();
  await page.getByRole("button", { name: "Approve" }).click();
  await page.locator(".state", { hasText: "Approved, not yet run" }).waitFor();
  expect([await call(), await call()]).toEqual(["succeeded", "succeeded"]);
  expect(read("payments.jsonl").trim().split("\n")).toHaveLength(1);
});

test("it does not start without its credentials", async () => {
  const folder = mkdtempSync(join(tmpdir(), "countersign-web-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const command = ["--import", import.meta.resolve("tsx"), resolve("docs/examples/web/server.ts")];
  const env = { PORT: "0", COUNTERSIGN_SECRET: crypto.randomUUID() };
  await expect(promisify(execFile)(process.execPath, command, { cwd: folder, env })).rejects.toThrow(
    /AGENT_TOKEN.*ALICE_PASSWORD.*BOB_PASSWORD/s,
  );
});
