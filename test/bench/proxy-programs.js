// The processes of proxy.bench.ts: `server`, and in front of it `bare` or `memory`.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [program, script] = [process.argv[2], process.argv[1]];
const command = [process.execPath, script, "server"];
const eachMessage = (input, take) => createInterface(input).on("line", (line) => take(JSON.parse(line)));
const write = (output, message) => output.write(`${JSON.stringify(message)}\n`);

if (program === "server") {
  const inputSchema = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };
  const tools = ["read", "write"].map((name) => ({ name, inputSchema }));
  eachMessage(process.stdin, ({ id, method }) => {
    const result = method === "tools/list" ? { tools } : { content: [{ type: "text", text: "done" }] };
    write(process.stdout, { jsonrpc: "2.0", id, result });
  });
} else if (program === "bare") {
  const server = spawn(command[0], command.slice(1));
  eachMessage(process.stdin, (message) => write(server.stdin, message)).on("close", () => server.stdin.end());
  eachMessage(server.stdout, (message) => write(process.stdout, message));
} else {
  const { runProxy } = await import("../../dist/src/proxy/process.js");
  const { readPolicy } = await import("../../dist/src/proxy/policy.js");
  const { memoryStore } = await import("../../dist/src/stores/memory.js");
  await runProxy({
    name: "files",
    command,
    principal: { tenant: "local", subject: "alice", session: "one" },
    secrets: ["s".repeat(32)],
    store: memoryStore(),
    policy: readPolicy({ allow: ["read"] }),
    ask: "client",
    wait: 30,
    timeout: 3600,
    log: console.error,
  });
  process.exit();
}
