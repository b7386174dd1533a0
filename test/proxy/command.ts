/** The built command, for tests here and with the real clients. */
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const cli = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));

/** Starts `countersign inbox`, and gives the link that it prints. */
export async function openInbox(state: string): Promise<string> {
  const child = spawn(process.execPath, [cli, "inbox", "--state", state], { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  for await (const line of createInterface(child.stdout)) if (line.includes("http://")) return line.trim();
  throw new Error("the inbox printed no link");
}
