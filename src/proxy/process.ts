/** The proxy as a process: it starts the server, serves standard input and output, and leaves nothing running. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { within } from "../extensions/attempt.ts";
import { quote } from "../protocol/escape.ts";
import { McpProxy } from "./proxy.ts";
import type { ProxySettings } from "./settings.ts";

/** In seconds. Together they stay under the four after which the SDKs' clients kill the proxy. */
const grace = { calls: 1, afterInput: 1, afterSignal: 0.5, records: 1 };

const hasGroups = process.platform !== "win32";

/**
 * Serves until either side has gone, or a signal comes.
 *
 * @returns Whether that was an orderly end, and not the server's failure.
 * @throws Error if the server cannot be started.
 */
export async function runProxy(settings: ProxySettings): Promise<boolean> {
  const { log } = settings;
  const signalled = new Promise<undefined>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve(undefined));
  });
  const [program = "", ...args] = settings.command;
  // In a group of its own, so that what it starts in turn, as npx does, can be stopped with it.
  const server = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"], detached: hasGroups });
  await once(server, "spawn").catch(({ code, message }: NodeJS.ErrnoException) => {
    const why = code === "ENOENT" ? "there is no such program on the PATH" : message;
    throw new Error(`cannot start the server ${quote(program)}: ${why}`);
  });
  process.once("exit", () => signalAll(server, "SIGKILL"));
  const exited = once(server, "exit");

  const client = { input: process.stdin, output: process.stdout };
  const proxy = new McpProxy({ client, server: { input: server.stdout, output: server.stdin } }, settings);
  setTimeout(() => proxy.prune(), 10_000).unref();
  setInterval(() => proxy.prune(), 3_600_000).unref();

  const { by, fault } = await Promise.race([
    proxy.gone.client.then((fault) => ({ by: "client", fault })),
    proxy.gone.server.then((fault) => ({ by: "server", fault })),
    // Something that the server started may hold its output open.
    exited.then(() => within(proxy.gone.server, grace.afterSignal)).then(() => ({ by: "server", fault: undefined })),
    signalled.then((fault) => ({ by: "signal", fault })),
  ]);
  if (fault) log(`${fault}.`);
  if (by === "client") await within(Promise.race([proxy.calls.finished(), signalled]), grace.calls);
  if (by !== "server") proxy.calls.cancelAll();

  server.stdin.end();
  await within(Promise.race([exited, signalled]), grace.afterInput);
  if (by === "server" && !fault) log(`the server ${endOf(server)}.`);
  const isOrderly = !fault && (by !== "server" || server.exitCode === 0);
  signalAll(server, "SIGTERM");
  await within(Promise.all([exited, proxy.gone.server]), grace.afterSignal);
  signalAll(server, "SIGKILL");
  server.stdout.destroy();
  await within(proxy.calls.finished(), grace.records);
  await within(new Promise((flushed) => process.stdout.write("", flushed)), grace.records);
  return isOrderly;
}

function endOf({ exitCode, signalCode }: ChildProcess): string {
  if (signalCode) return `was ended by ${signalCode}`;
  return exitCode === null ? "closed its output" : `exited with status ${exitCode}`;
}

function signalAll(server: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (hasGroups && server.pid) process.kill(-server.pid, signal);
    else server.kill(signal);
  } catch {
    // None of them is left.
  }
}
