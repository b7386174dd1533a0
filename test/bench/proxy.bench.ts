// What the proxy adds to the round trip of a call, by the clock, with one call at a time to a server that does nothing.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createGate } from "../../dist/src/host/index.js";
import { sqliteStore } from "../../dist/src/stores/sqlite.js";
import { compare, rate } from "./measure.ts";

const programs = "test/bench/proxy-programs.js";
const folder = mkdtempSync(join(tmpdir(), "countersign-bench-"));
const args = { path: "notes/today.txt" };

/** A client that says yes at once. */
async function connect(...command: string[]) {
  const child = spawn(process.execPath, command, { stdio: ["pipe", "pipe", "ignore"] });
  const send = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let [sent, resolve] = [0, (_result) => {}];
  createInterface(child.stdout).on("line", (line) => {
    const { id, method, result } = JSON.parse(line);
    if (method === "elicitation/create") send({ id, result: { action: "accept", content: { confirm: true } } });
    else if (!method) resolve(result);
  });
  async function request(method: string, params: object) {
    send({ id: sent++, method, params });
    const result = await new Promise((settle) => {
      resolve = settle;
    });
    if (result?.content[0].text !== "done")
      throw new Error(`expected the server's result, got ${JSON.stringify(result)}`);
  }
  await request("initialize", { capabilities: { elicitation: {} } });
  return {
    call: (name: string) => () => request("tools/call", { name, arguments: args }),
    close: () => once(child.stdin.end() && child, "exit"),
  };
}

const state = ["--state", join(folder, "state"), "--allow", "read"];
const direct = await connect(programs, "server");
const bare = await connect(programs, "bare");
const inMemory = await connect(programs, "memory");
const onSqlite = await connect("dist/src/cli/main.js", "proxy", ...state, "--", process.execPath, programs, "server");

const tool = { description: "A tool", schema: { type: "object", properties: { path: { type: "string" } } }, run() {} };
const gate = createGate({
  host: "files",
  secret: "s".repeat(32),
  store: sqliteStore(join(folder, "alone.db")),
  tools: { read: tool, write: tool },
  risk: { read: "allow", write: "confirm" },
});

const gateAlone = (name: string) => async () => {
  const principal = { tenant: "local", subject: "alice", session: "one" };
  const call = { principal, key: crypto.randomUUID(), tool: name, args };
  if ((await gate.agent.dispatch(call)).status === "succeeded") return;
  const { id, digest } = await gate.human.prompt(call);
  await gate.human.respond({ id, digest, by: principal, response: "affirmative" });
  if ((await gate.agent.dispatch(call)).status !== "succeeded") throw new Error("expected the call to run");
};

const microseconds = async (work: () => unknown) => 1e6 / (await rate(work));

async function added(proxy: typeof direct, name: string): Promise<[proxy: number, bare: number]> {
  const alone = await microseconds(direct.call(name));
  return [(await microseconds(proxy.call(name))) - alone, (await microseconds(bare.call(name))) - alone];
}

await compare("Allowed, memory store / bare forwarding", { atMost: 3 }, "µs added", () => added(inMemory, "read"));
for (const [kind, name] of Object.entries({ Allowed: "read", Confirmed: "write" })) {
  await compare(`${kind}, SQLite / bare forwarding and the gate alone`, { atMost: 1.25 }, "µs added", async () => {
    const [ours, forwarding] = await added(onSqlite, name);
    return [ours, forwarding + (await microseconds(gateAlone(name)))];
  });
}

await Promise.all([direct, bare, inMemory, onSqlite].map(({ close }) => close()));
rmSync(folder, { recursive: true });
