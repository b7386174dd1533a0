/**
 * The proxy, for `countersign conform`, with a client that names its calls. Each principal has a proxy of its own on
 * the shared store, as each user's session has, and the application's tools are the server behind it.
 */
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { z } from "zod";
import { withFaults } from "../../../src/adapter/faulty-store.ts";
import { type Application, type Principal, serveAdapter } from "../../../src/adapter/kit/index.ts";
import { storageAt } from "../../../src/adapter/storage.ts";
import type { Risk } from "../../../src/host/index.ts";
import { callKeyMeta } from "../../../src/integrations/mcp.ts";
import { decodeJson } from "../../../src/protocol/decode.ts";
import { secretArgument } from "../../../src/protocol/gate-wire.ts";
import { McpProxy } from "../../../src/proxy/proxy.ts";
import { type CallParameters, type CallReply, envelope } from "../frameworks/mcp.ts";
import { mcpClientOver } from "../frameworks/mcp-client.ts";

const pipes = () => ({ input: new PassThrough(), output: new PassThrough() });
const open = storageAt("memory:");

/** A plain MCP server. It checks nothing. */
function serverOf(app: Application, principal: Principal) {
  const tools = app.tools.map(({ name, description, schema, revision }) => {
    const inputSchema = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
    const secret = inputSchema.properties?.[secretArgument];
    if (typeof secret === "object") secret.secret = true;
    return { name, description, inputSchema, _meta: { revision } };
  });
  const streams = pipes();
  createInterface(streams.output).on("line", async (line) => {
    const { id, method, params } = decodeJson(line);
    const reply = (result: object) => streams.input.write(`${JSON.stringify({ jsonrpc: "2.0", id, result })}\n`);
    if (method === "tools/list") reply({ tools });
    if (method !== "tools/call") return;
    await app.tools
      .find(({ name }) => name === params.name)
      ?.run(params.arguments, principal)
      .then(
        (text) => reply({ content: [{ type: "text", text }] }),
        (error) => reply({ content: [{ type: "text", text: error.message }], isError: true }),
      );
  });
  return streams;
}

async function start(app: Application) {
  const { host, store: sound } = await app.storage(
    () => open(app.directory),
    (storage) => storage.close?.(),
  );
  const store = withFaults(sound, app.storeFault);
  const connect = (principal: Principal) => {
    const client = pipes();
    const of = (tool: string) => {
      const [verdict = "deny", approver] = [app.policy(tool), app.approver(tool)];
      const risk: Risk = approver === undefined ? verdict : { verdict, approver };
      return { risk, grant: [], extensions: [], mayAsk: verdict === "confirm" };
    };
    new McpProxy(
      { client, server: serverOf(app, principal) },
      {
        ...{ name: host, command: [], principal, secrets: [app.secret], store, policy: { named: new Map(), of } },
        ...{ ask: "client", inbox: "countersign inbox", wait: 0, ttl: app.ttl, timeout: 300, log() {} },
      },
    );
    const waiting: ((reply: CallReply) => void)[] = [];
    client.output.setEncoding("utf8").on("data", (lines: string) => {
      for (const reply of lines.split("\n").filter(Boolean).map(decodeJson)) waiting[reply.id]?.(reply);
    });
    return (call: CallParameters) =>
      new Promise<CallReply>((resolve) => {
        const params = { ...call, _meta: { ...call._meta, ...envelope } };
        const request = { jsonrpc: "2.0", id: waiting.push(resolve) - 1, method: "tools/call", params };
        client.input.write(`${JSON.stringify(request)}\n`);
      });
  };
  const proxies = new Map<string, ReturnType<typeof connect>>();
  return (call: CallParameters, principal: Principal | null) => {
    // An adapter adds no check of its own, so "nobody" must reach the proxy although its types forbid that.
    const send = proxies.get(JSON.stringify(principal)) ?? connect(principal as Principal);
    proxies.set(JSON.stringify(principal), send);
    return send(call);
  };
}

await serveAdapter({
  ...mcpClientOver<Awaited<ReturnType<typeof start>>>(
    (send, call, principal) => send(call, principal),
    (turn, { id }) => ({ [callKeyMeta]: `${turn}/${id}` }),
  ),
  implementation: "countersign proxy",
  recipe: "a client of revision 2026-07-28 that names its calls",
  profiles: ["gate", "durable"],
  features: { bulk: false, reasons: true, storeFaults: true },
  start,
});
