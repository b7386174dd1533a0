/** MCP's own conformance suite, which speaks only HTTP, on a server with and without the proxy. */
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { folders, proxied } from "./clients.ts";

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
const suite = path("../node_modules/@modelcontextprotocol/conformance/dist/index.js");

/** Serves one process over HTTP. The suite runs one scenario at a time, so each new session takes the process over. */
async function bridge(args: string[]): Promise<string> {
  const child = new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" });
  let session: StreamableHTTPServerTransport | undefined;
  let call: string | number | undefined;
  child.onmessage = (message) => {
    // What the server sends during a call goes on that call's stream.
    session?.send(message, "method" in message ? { relatedRequestId: call } : {}).catch(() => {});
  };
  await child.start();
  const http = createServer((request, response) => {
    if (!session || !request.headers["mcp-session-id"]) {
      session = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
      session.onmessage = (message) => {
        if ("method" in message && "id" in message) call = message.id;
        child.send(message);
      };
    }
    session.handleRequest(request, response);
  }).listen(0, "127.0.0.1");
  onTestFinished(async () => {
    http.close().closeAllConnections();
    await child.close();
  });
  await once(http, "listening");
  return `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`;
}

/** The status of each of the suite's checks. */
async function checksOf(args: string[]): Promise<string[]> {
  const { files } = folders();
  const url = await bridge(args);
  await new Promise((done) => execFile(process.execPath, [suite, "server", "--url", url, "-o", files], done));
  const checks = readdirSync(files).flatMap((run) => JSON.parse(readFileSync(join(files, run, "checks.json"), "utf8")));
  return checks.map(({ id, status }) => `${id} ${status}`).sort();
}

test("MCP's conformance suite gives the same results with and without the proxy", async () => {
  const { files, state } = folders();
  const server = path("suite-server.ts");
  writeFileSync(join(files, "policy.json"), '{ "otherwise": "allow" }');
  const [direct, through] = await Promise.all([
    checksOf([server]),
    checksOf(proxied(state, ["--policy", join(files, "policy.json")], server)),
  ]);
  expect(through).toEqual(direct);
  expect(direct.filter((check) => /^tools-.* SUCCESS/.test(check))).toHaveLength(11);
});
