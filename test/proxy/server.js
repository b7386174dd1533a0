// An MCP server that misbehaves on request. `node server.js FOLDER` appends each line that it reads to FOLDER/received,
// lists the tools in FOLDER/tools.json, and does what a call's argument `act` says.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const folder = process.argv[2];
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const said = (text) => ({ content: [{ type: "text", text }] });
appendFileSync(join(folder, "pids"), `${process.pid}\n`);

const acts = {
  hang() {},
  die: () => process.exit(3),
  fail: (id) => send({ id, result: { ...said("no such file"), isError: true } }),
  error: (id) => send({ id, error: { code: -32603, message: "internal", data: { at: 7 } } }),
  exact: (id) => console.log(`{"result":{"content":[],"n":9007199254740993,"new":1.0},"jsonrpc":"2.0","id":"${id}"}`),
  flood: () => process.stdout.write("x".repeat(65 * 2 ** 20)),
  noise(id) {
    for (let line = 0; line < 1000; line++) console.log("\u001b[2Jlistening");
    send({ id, result: said("done") });
  },
  stay(id) {
    const stubborn = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)";
    appendFileSync(join(folder, "pids"), `${spawn(process.execPath, ["-e", stubborn]).pid}\n`);
    process.on("SIGTERM", () => {});
    send({ id, result: said("done") });
  },
  ask(id, { requestState }) {
    const inputRequests = { seat: { method: "elicitation/create", params: { message: "Which seat?" } } };
    send({
      id,
      result: requestState ? said("done") : { resultType: "input_required", inputRequests, requestState: "s" },
    });
  },
};

createInterface(process.stdin).on("line", (line) => {
  appendFileSync(join(folder, "received"), `${line}\n`);
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || method === undefined) return;
  if (method === "tools/list") {
    // One tool on each page.
    const tools = JSON.parse(readFileSync(join(folder, "tools.json"), "utf8"));
    const page = Number(params?.cursor ?? 0);
    if (tools) send({ id, result: { tools: [tools[page]], nextCursor: tools[page + 1] && String(page + 1) } });
  } else if (method !== "tools/call") send({ id, result: { echo: params } });
  else if (params.arguments.act) acts[params.arguments.act](id, params);
  else send({ id, result: said("done") });
});
