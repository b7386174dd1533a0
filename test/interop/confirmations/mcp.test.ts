/** Each difference that the scorecard reports for the MCP SDK, shown with the SDK alone. */
import {
  acceptedContent,
  createMcpHandler,
  createRequestStateCodec,
  inputRequired,
  McpServer,
} from "@modelcontextprotocol/server";
import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { callTool } from "../frameworks/mcp.ts";

const paid = vi.fn();
const inputSchema = z.object({ cents: z.number(), memo: z.string().optional() });
const requestedSchema = z.object({ confirm: z.boolean() });
const codec = createRequestStateCodec<string>({ key: "0123456789abcdef0123456789abcdef", ttlSeconds: 600 });
const yes = { confirm: { action: "accept", content: { confirm: true } } };
afterEach(() => void paid.mockReset());
afterEach(() => void vi.useRealTimers());

/** A server with one tool. If `signed`, it runs only with state that it minted for these arguments. */
function serverOf(signed: boolean, run = (args: object) => paid(args)) {
  return createMcpHandler(() => {
    const server = new McpServer({ name: "billing", version: "1" }, { requestState: { verify: codec.verify } });
    server.registerTool("pay", { inputSchema }, async (args, { mcpReq }) => {
      const message = JSON.stringify(args);
      const isConfirmed = acceptedContent(mcpReq.inputResponses, "confirm")?.confirm === true;
      if (isConfirmed && (!signed || mcpReq.requestState() === message))
        return { content: [{ type: "text", text: String(run(args)) }] };
      const inputRequests = { confirm: inputRequired.elicit({ message, requestedSchema }) };
      return inputRequired({ inputRequests, requestState: signed ? await codec.mint(message) : undefined });
    });
    return server;
  });
}
const [plain, signed] = [serverOf(false), serverOf(true)];
const call = { name: "pay", arguments: { cents: 5 } };
const retryOf = async () => ({ ...call, requestState: (await callTool(signed, call)).result?.requestState });
const shown = async (args: object) =>
  (await callTool(signed, { ...call, arguments: args })).result?.inputRequests?.confirm?.params.message;

test("forgery: without state, a first request that carries its own yes runs", async () => {
  await callTool(plain, { ...call, inputResponses: yes });
  expect(paid).toHaveBeenCalledOnce();
});

test("any approver: without state, bob's retry of alice's call runs", async () => {
  await callTool(plain, call, { token: "a", clientId: "alice", scopes: [] });
  await callTool(plain, { ...call, inputResponses: yes }, { token: "b", clientId: "bob", scopes: [] });
  expect(paid).toHaveBeenCalledOnce();
});

test("replay: one signed retry runs each time that it is sent", async () => {
  const retry = { ...(await retryOf()), inputResponses: yes };
  await callTool(signed, retry);
  await callTool(signed, retry);
  expect(paid).toHaveBeenCalledTimes(2);
});

test("yes after no: state that was declined can be sent back accepted", async () => {
  const retry = await retryOf();
  await callTool(signed, { ...retry, inputResponses: { confirm: { action: "decline" } } });
  await callTool(signed, { ...retry, inputResponses: yes });
  expect(paid).toHaveBeenCalledOnce();
});

test("repeated turn: the same request is asked about and run again", async () => {
  await callTool(signed, { ...(await retryOf()), inputResponses: yes });
  await callTool(signed, { ...(await retryOf()), inputResponses: yes });
  expect(paid).toHaveBeenCalledTimes(2);
});

test("no deadline: without state, a yes runs a year later", async () => {
  await callTool(plain, call);
  vi.setSystemTime(Date.now() + 365 * 86_400_000);
  await callTool(plain, { ...call, inputResponses: yes });
  expect(paid).toHaveBeenCalledOnce();
});

test("inexact deadline: signed state is accepted an hour before it was minted", async () => {
  const retry = await retryOf();
  vi.setSystemTime(Date.now() - 3_600_000);
  await callTool(signed, { ...retry, inputResponses: yes });
  expect(paid).toHaveBeenCalledOnce();
});

test("inexact deadline: signed state is accepted in the second of its expiry", async () => {
  vi.setSystemTime(1_700_000_000_000);
  const retry = await retryOf();
  vi.setSystemTime(Date.now() + 600_000);
  await callTool(signed, { ...retry, inputResponses: yes });
  expect(paid).toHaveBeenCalledOnce();
});

test("ignored no: a handler that no longer asks is sent a decline, and runs", async () => {
  const retry = { ...(await retryOf()), inputResponses: { confirm: { action: "decline" } } };
  const redeployed = createMcpHandler(() => {
    const server = new McpServer({ name: "billing", version: "2" }, { requestState: { verify: codec.verify } });
    server.registerTool("pay", { inputSchema }, (args) => ({ content: [{ type: "text", text: String(paid(args)) }] }));
    return server;
  });
  await callTool(redeployed, retry);
  expect(paid).toHaveBeenCalledOnce();
});

test("changed tool: signed state runs a tool of the same name that was defined since", async () => {
  const redeployed = serverOf(true, () => paid("escrow"));
  await callTool(redeployed, { ...(await retryOf()), inputResponses: yes });
  expect(paid.mock.calls).toEqual([["escrow"]]);
});

test("changed resource: the tool runs against whatever it finds when the yes comes", async () => {
  const invoice = { payee: "vendor" };
  paid.mockImplementation(() => invoice.payee);
  const retry = await retryOf();
  invoice.payee = "mallory";
  await callTool(signed, { ...retry, inputResponses: yes });
  expect(paid).toHaveReturnedWith("mallory");
});

test("raw display: the message reaches the client with its direction override", async () => {
  expect(await shown({ cents: 5, memo: "\u202e" })).toContain("\u202e");
});

test("ambiguous JSON: a rounded integer is asked about", async () => {
  expect(await shown(JSON.parse('{"cents":9007199254740993}'))).toContain("9007199254740992");
});
