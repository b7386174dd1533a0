/** The built `countersign proxy` in front of server.js, and a client that writes its own lines. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished, vi } from "vitest";
import { createGate } from "../../src/host/index.ts";
import { localTenant, localUser, StateFolder } from "../../src/proxy/state.ts";
import { cli } from "./command.ts";

const properties = { path: { type: "string" }, act: { type: "string" } };
export const tool = (name: string, more = {}) => ({ name, inputSchema: { type: "object", properties }, ...more });

export const yes = { action: "accept", content: { confirm: true } };
export const elicits = { elicitation: {} };

/** The `_meta` of a client of revision 2026-07-28 that can elicit. */
export const _meta = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": elicits,
};

export const until = <Value>(found: () => Value) => vi.waitUntil(found, { timeout: 60_000, interval: 10 });

/** The status that the gate gave, or else the server's own words. */
export const statusOf = ({ result }) => result.content[0].text.split(":")[0];

/** A folder with the server's files and the proxy's state, in which any number of proxies can be started. */
export function machine() {
  const folder = mkdtempSync(join(tmpdir(), "countersign-proxy-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const state = join(folder, "state");
  const lines = (file: string) =>
    existsSync(join(folder, file)) ? readFileSync(join(folder, file), "utf8").split("\n").slice(0, -1) : [];
  const list = (tools) => writeFileSync(join(folder, "tools.json"), JSON.stringify(tools));
  list([tool("read", { annotations: { readOnlyHint: true } }), tool("write")]);

  async function inbox(name = "files") {
    const opened = new StateFolder(state);
    const server = opened.servers().find((each) => each.name === name);
    const store = await opened.storeOf(server);
    const gate = createGate({ host: name, secret: opened.secrets, store, tools: {}, risk: {} });
    const person = (subject: string) => ({ tenant: localTenant, subject });
    const pending = (subject = localUser()) => gate.human.pending(person(subject));
    async function answer(response = "affirmative", subject = localUser()) {
      const [{ id, digest }] = await pending(subject);
      return gate.human.respond({ id, digest, by: person(subject), response });
    }
    return { gate, pending, answer };
  }

  return {
    folder,
    state,
    list,
    inbox,
    received: () => lines("received"),
    /** The calls that have reached the server. */
    calls: () => lines("received").flatMap((line) => (line.includes('"tools/call"') ? JSON.parse(line).params : [])),
    running: () => lines("pids").map(Number).filter(isRunning),
    policy(policy) {
      writeFileSync(join(folder, "policy.json"), typeof policy === "string" ? policy : JSON.stringify(policy));
      return ["--policy", join(folder, "policy.json")];
    },
    /** Starts a proxy with no `--name`, in front of the server with these further arguments. */
    startUnnamed: (...more: string[]) =>
      connect([
        "--state",
        state,
        "--wait",
        "0.05",
        "--",
        process.execPath,
        resolve("test/proxy/server.js"),
        folder,
        ...more,
      ]),
    start: (options: string[] = [], server = [process.execPath, resolve("test/proxy/server.js"), folder]) =>
      connect(["--state", state, "--name", "files", "--wait", "0.05", ...options, "--", ...server]),
  };
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A container may have no process that reaps the dead.
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

function connect(args: string[]) {
  const child = spawn(process.execPath, [cli, "proxy", ...args]);
  const exited = once(child, "exit").then(([status]) => status);
  child.stdin.on("error", () => {});
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  const lines: string[] = [];
  createInterface(child.stdout).on("line", (line) => lines.push(line));
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });

  let sent = 0;
  const messages = () => lines.map((line) => JSON.parse(line));
  const write = (line: string) => child.stdin.write(`${line}\n`);
  const send = (message) => write(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const response = (id) => until(() => messages().find((message) => message.id === id && !message.method));
  const begin = (method: string, params?) => {
    send({ id: sent, method, params });
    return sent++;
  };
  const request = (method: string, params?) => response(begin(method, params));
  const call = (name: string, args = {}, more = {}) => request("tools/call", { name, arguments: args, ...more });
  return {
    ...{ child, exited, lines, messages, write, send, response, begin, request, call },
    status: (...sent: Parameters<typeof call>) => call(...sent).then(statusOf),
    questions: () => messages().filter(({ method }) => method === "elicitation/create"),
    logged: (text: string) => until(() => log.includes(text) && log),
  };
}
