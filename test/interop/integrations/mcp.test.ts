/** What the conformance profiles cannot see of the MCP integration, with the SDK's own client. */
import { setImmediate } from "node:timers/promises";
import { Client, type ElicitResult, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createMcpHandler, createRequestStateCodec, InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { createGate, type Gate, type GateEvent } from "../../../src/host/index.ts";
import { callKeyMeta, fromMcp, type McpOptions, registerGatedTools } from "../../../src/integrations/mcp.ts";
import { StoredRepeats } from "../../../src/integrations/mcp-repeats.ts";
import { serveRound } from "../../../src/integrations/mcp-rounds.ts";
import { callTool } from "../frameworks/mcp.ts";
import { alice, billing, bob, principal, setup } from "./billing.ts";

const call = { name: "pay", arguments: { cents: 5 } };
const yes: ElicitResult = { action: "accept", content: { confirm: true } };
const page = ({ id }: { id: string }) => `https://billing.example/approvals/${id}`;

function serverOf(gate: Gate, options: Partial<McpOptions> = {}): McpServer {
  // Another tool's codec must not stand in the gate's way.
  const { verify } = createRequestStateCodec({ key: setup().secret });
  const server = new McpServer({ name: "billing", version: "1" }, { requestState: { verify } });
  registerGatedTools(server, gate, {
    principal: () => principal,
    ask: "client",
    context: () => "request-7",
    ...options,
  });
  return server;
}

describe.each(["auto", "legacy"] as const)("with %s version negotiation", (mode) => {
  async function connect(
    gate: Gate,
    answer?: (params: object) => ElicitResult | Promise<ElicitResult>,
    options: Partial<McpOptions> = {},
  ) {
    const capabilities = answer ? { elicitation: { form: {}, url: {} } } : {};
    const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation: { mode } });
    if (answer) client.setRequestHandler("elicitation/create", ({ params }) => answer(params));
    if (mode === "auto") {
      const handler = createMcpHandler(() => serverOf(gate, options));
      const fetch = (url: string | URL, init?: RequestInit) => handler.fetch(new Request(url, init));
      await client.connect(new StreamableHTTPClientTransport(new URL("http://localhost/mcp"), { fetch }));
    } else {
      const [near, far] = InMemoryTransport.createLinkedPair();
      await serverOf(gate, options).connect(far);
      await client.connect(near);
    }
    onTestFinished(() => client.close());
    return client;
  }

  test("a yes runs the call, parsed once, with the request's context", async () => {
    const { gate, paid } = billing();
    const answer = vi.fn(() => yes);
    const client = await connect(gate, answer);
    expect((await client.listTools()).tools).toMatchObject([{ name: "pay", inputSchema: { required: ["cents"] } }]);
    expect((await client.callTool(call)).content).toEqual([{ type: "text", text: '{"cents":10}' }]);
    expect(answer.mock.calls).toMatchObject([[{ message: expect.stringMatching(/cents:? +10/) }]]);
    expect(paid.mock.calls).toEqual([[10, "request-7"]]);
  });

  test.each<[ElicitResult, string]>([
    [{ action: "decline" }, "declined"],
    [{ action: "accept", content: { confirm: false } }, "declined"],
    [{ action: "cancel" }, "dismissed"],
  ])("%j is reported as %s", async (response, status) => {
    const { gate, paid } = billing();
    const result = await (await connect(gate, () => response)).callTool(call);
    expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(`^${status}: `) }] });
    expect(paid).not.toHaveBeenCalled();
  });

  test("the same request is a new call, unless the client names it", async () => {
    const { gate, paid } = billing();
    const client = await connect(gate, () => yes);
    const named = { ...call, _meta: { [callKeyMeta]: "turn-1/call-0" } };
    for (const request of [call, call, named, named]) await client.callTool(request);
    expect(paid).toHaveBeenCalledTimes(3);
  });

  test("with an approval page, the client's yes approves nothing", async () => {
    const { gate, paid } = billing();
    const answer = vi.fn(() => yes);
    const { content } = await (await connect(gate, answer, { ask: page, wait: 0 })).callTool(call);
    expect(answer.mock.calls).toMatchObject([[{ mode: "url", url: expect.stringContaining("/approvals/") }]]);
    expect(JSON.stringify(content)).toMatch(/confirmation_required: .*\/approvals\/.*send the same call again/);
    expect(paid).not.toHaveBeenCalled();
  });

  test("a client that accepts a form without filling it in is not asked in a loop", async () => {
    const { gate } = billing();
    const answer = vi.fn((): ElicitResult => ({ action: "accept" }));
    expect(await (await connect(gate, answer)).callTool(call)).toMatchObject({ isError: true });
    expect(answer).toHaveBeenCalledOnce();
  });

  test("a client that cannot elicit gets the link, and its repeat runs after the yes", async () => {
    const { gate, paid, approveElsewhere } = billing();
    const client = await connect(gate, undefined, { ask: page, wait: 0 });
    const waiting = [await client.callTool(call), await client.callTool(call)];
    const links = (await gate.human.pending(alice)).map(page);
    expect(waiting.map((result) => JSON.stringify(result).match(/https:\S+/g))).toEqual([links, links]);
    await approveElsewhere(alice);
    expect(paid).not.toHaveBeenCalled();
    expect((await client.callTool(call)).content).toEqual([{ type: "text", text: '{"cents":10}' }]);
    // The model has its result, so the same request now means another payment.
    expect(await client.callTool(call)).toMatchObject({ isError: true });
    expect([paid.mock.calls.length, (await gate.human.pending(alice)).length]).toEqual([1, 1]);
  });

  test("a yes that is given elsewhere, after the client gave up on its question, runs at the repeat", async () => {
    const { gate, paid, approveElsewhere } = billing();
    const givenUp = new AbortController();
    const answer = vi.fn(() => new Promise<ElicitResult>(() => givenUp.abort()));
    const client = await connect(gate, answer);
    void client.callTool(call, { signal: givenUp.signal }).catch(() => {});
    await vi.waitUntil(() => givenUp.signal.aborted, 60_000);
    await approveElsewhere(alice);
    expect(paid).not.toHaveBeenCalled();
    expect((await client.callTool(call)).isError).toBe(false);
    expect([answer.mock.calls.length, paid.mock.calls.length]).toEqual([1, 1]);
  });

  test.runIf(mode === "legacy")("a question outlasts its request, and a late yes runs at the repeat", async () => {
    const { gate, paid } = billing();
    const late = Promise.withResolvers<ElicitResult>();
    const answer = vi.fn(() => late.promise);
    const client = await connect(gate, answer, { wait: 0.05 });
    for (const _attempt of [1, 2]) expect(JSON.stringify(await client.callTool(call))).toContain("same call again");
    late.resolve(yes);
    await vi.waitUntil(async () => (await gate.human.pending(alice)).length === 0, 60_000);
    expect(paid).not.toHaveBeenCalled();
    expect((await client.callTool(call)).isError).toBe(false);
    expect([answer.mock.calls.length, paid.mock.calls.length]).toEqual([1, 1]);
  });

  test("one yes runs one of two repeats that come together, and never another session's", async () => {
    const { gate, paid, approveElsewhere } = billing();
    const client = await connect(gate, undefined, { wait: 0 });
    const other = await connect(gate, undefined, { wait: 0, principal: () => ({ ...principal, session: "chat-2" }) });
    await client.callTool(call);
    await approveElsewhere(alice);
    const results = await Promise.all([other, client, client].map((each) => each.callTool(call)));
    expect(results.map(({ isError }) => isError)).toEqual([true, false, true]);
    expect(paid).toHaveBeenCalledOnce();
  });

  test("a tool's title, annotations and output schema are listed, and its value is its structured content", async () => {
    const listed = { title: "Pay an invoice", annotations: { readOnlyHint: false, idempotentHint: true } };
    const outputSchema = { type: "object", properties: { receipt: { type: "string" } }, required: ["receipt"] };
    const pay = { ...listed, outputSchema, description: "Pay", schema: z.object({}), run: () => ({ receipt: "r-1" }) };
    const client = await connect(createGate({ ...setup(), tools: { pay }, risk: { pay: "allow" } }));
    expect((await client.listTools()).tools).toMatchObject([{ ...listed, outputSchema }]);
    expect(await client.callTool({ name: "pay", arguments: {} })).toMatchObject({
      content: [{ type: "text", text: '{"receipt":"r-1"}' }],
      structuredContent: { receipt: "r-1" },
    });
  });

  describe("in front of another server", () => {
    const blocks = [
      { type: "image", data: "iVBORw0KGgo=", mimeType: "image/png", annotations: { audience: ["user"] } },
      { type: "audio", data: "UklGRg==", mimeType: "audio/wav" },
      { type: "resource", resource: { uri: "file:///a.txt", text: "A" } },
      { type: "resource_link", uri: "file:///b.txt", name: "b.txt" },
    ];
    async function inFrontOf(callTool: () => Promise<unknown>) {
      const tool = (name: string) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } });
      const listTools = async (params?: { cursor?: string }) =>
        params?.cursor ? { tools: [tool("pay")] } : { tools: [tool("read")], nextCursor: "2" };
      const events: GateEvent[] = [];
      const tools = await fromMcp({ listTools, callTool });
      const gate = createGate({ ...setup(), tools, risk: { pay: "confirm" }, onEvent: (event) => events.push(event) });
      return { client: await connect(gate, () => yes), events };
    }
    const named = { ...call, _meta: { [callKeyMeta]: "once" } };

    test.each([
      ["succeeded", { content: blocks, structuredContent: { pages: 2 } }],
      ["failed", { content: [{ type: "text", text: "No such file" }], structuredContent: { code: 2 }, isError: true }],
    ])("a result passes unchanged, on a retry too, and is recorded as %s", async (outcome, result) => {
      const upstream = vi.fn(async () => result);
      const { client, events } = await inFrontOf(upstream);
      for (const _attempt of [1, 2]) {
        const { _meta, ...got } = await client.callTool(named);
        expect(got).toEqual(result);
      }
      expect(upstream).toHaveBeenCalledOnce();
      expect(events.filter(({ type }) => type === "settled")).toMatchObject([{ outcome }]);
    });

    test("a lost connection leaves the outcome unknown, and a read-only hint allows nothing", async () => {
      const { client } = await inFrontOf(() => Promise.reject(new Error("Connection closed")));
      expect(JSON.stringify(await client.callTool(named))).toMatch(/unknown: .*Connection closed/);
      expect(JSON.stringify(await client.callTool({ name: "read", arguments: {} }))).toContain("denied: ");
    });
  });

  test.each([
    ["on an approval page", alice, { ask: page }],
    ["from a supervisor", bob, {}],
  ])("the retry waits for an answer %s, and asks once", async (_where, approver, options) => {
    const { gate, paid, approveElsewhere } = billing({ verdict: "confirm", approver: approver.subject });
    const answer = vi.fn((): ElicitResult => {
      // The page's clock is a second ahead.
      setTimeout(approveElsewhere, 300, approver, 1);
      return { action: "accept", content: {} };
    });
    await (await connect(gate, answer, options)).callTool(call);
    expect([answer.mock.calls.length, paid.mock.calls.length]).toEqual([1, 1]);
  });

  test("nothing runs for a client that cannot ask, or for nobody", async () => {
    const [asking, allowing] = [billing(), billing("allow")];
    expect(JSON.stringify(await (await connect(asking.gate)).callTool(call))).toContain("confirmation_required");
    const nobody = await (await connect(allowing.gate, undefined, { principal: () => undefined })).callTool(call);
    expect(JSON.stringify(nobody)).toContain("nobody is logged in");
    expect([...asking.paid.mock.calls, ...allowing.paid.mock.calls]).toEqual([]);
  });
});

describe("a client that writes its own requests", () => {
  async function asked() {
    const { gate, paid } = billing();
    const handler = createMcpHandler(() => serverOf(gate));
    const ask = async () => Object.keys((await callTool(handler, call)).result?.inputRequests ?? {}).join();
    const answer = async (inputResponses: Record<string, unknown>) =>
      (await callTool(handler, { ...call, inputResponses })).result?.content?.[0]?.text;
    return { gate, paid, ask, answer, name: await ask() };
  }

  test.each([
    [{ action: "decline", content: null }, "declined"],
    [{ action: "decline", content: "no" }, "declined"],
    [{ action: "decline", content: { confirm: true } }, "declined"],
    [{ action: "cancel", content: null }, "dismissed"],
    [{ action: "cancel", content: [] }, "dismissed"],
  ])("%j is reported as %s", async (response, status) => {
    const { answer, name } = await asked();
    expect(await answer({ [name]: response })).toMatch(new RegExp(`^${status}: `));
  });

  test("a no counts though another answer stands before it", async () => {
    const { gate, ask, answer, name } = await asked();
    await answer({ [name]: yes, [await ask()]: { action: "decline" } });
    expect(await gate.human.pending(alice)).toEqual([]);
  });

  test.each([7, null, { turn: 1 }])("a call that is named %j is refused, not run at each retry", async (named) => {
    const { gate, paid } = billing("allow");
    const handler = createMcpHandler(() => serverOf(gate));
    const { result } = await callTool(handler, { ...call, _meta: { [callKeyMeta]: named } });
    expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("expected a string") }] });
    expect(paid).not.toHaveBeenCalled();
  });
});

test("a yes after its request was cancelled runs nothing, until the call is sent again", async () => {
  const { gate, paid, approveElsewhere } = billing();
  const server = { gate, repeats: new StoredRepeats(gate.agent), ask: page, wait: 600, retry: 0 };
  const send = (signal?: AbortSignal) => {
    const round = {
      principal,
      tool: "pay",
      args: { cents: 5 },
      meta: {},
      inputResponses: {},
      capabilities: {},
      signal,
    };
    return serveRound(server, round);
  };
  await send();
  await expect(send(AbortSignal.timeout(50))).rejects.toThrow();
  await approveElsewhere(alice);
  expect(paid).not.toHaveBeenCalled();
  expect(await send()).toMatchObject({ result: { status: "succeeded" } });
});

describe("with each request served by one of several processes", () => {
  function service(...risk: Parameters<typeof billing>) {
    const app = billing(...risk);
    const process = (options: Partial<McpOptions> = {}) => {
      const gate = app.anotherProcess();
      const handler = createMcpHandler(() => serverOf(gate, { wait: 0, ...options }));
      return async (more = {}, signal?: AbortSignal) =>
        (await callTool(handler, { ...call, ...more }, undefined, signal)).result ?? {};
    };
    return { ...app, process };
  }
  const answering = ({ inputRequests = {} }) => ({ inputResponses: { [Object.keys(inputRequests).join()]: yes } });

  test("a repeat gets the yes that was given elsewhere, and the request after it is a new call", async () => {
    const { paid, approveElsewhere, process } = service();
    const [first, second] = [process({ ask: page }), process({ ask: page })];
    expect(await first(answering(await first()))).toMatchObject({ isError: true });
    await approveElsewhere(alice);
    expect(await second()).toMatchObject({ isError: false });
    expect(await first()).toHaveProperty("inputRequests");
    expect(paid).toHaveBeenCalledOnce();
  });

  test("the process that asked does not give the next call the result of one that was answered at another", async () => {
    const { paid, process } = service();
    const [first, second] = [process(), process()];
    for (const runs of [1, 2]) {
      expect(await second(answering(await first()))).toMatchObject({ isError: false });
      expect(paid).toHaveBeenCalledTimes(runs);
    }
  });

  test("a repeat of a request that was cancelled while its tool ran runs nothing, and gets the result", async () => {
    const { paid, process } = service("allow");
    const [cancel, slow] = [new AbortController(), Promise.withResolvers<{ cents: number }>()];
    paid.mockReturnValueOnce(slow.promise as never);
    void process()({}, cancel.signal).catch(() => {});
    await vi.waitUntil(() => paid.mock.calls.length > 0, 60_000);
    cancel.abort();
    await setImmediate();
    expect(JSON.stringify(await process()())).toContain("running: ");
    slow.resolve({ cents: 1 });
    await setImmediate();
    expect(await process()()).toMatchObject({ content: [{ text: '{"cents":1}' }] });
    expect(paid).toHaveBeenCalledOnce();
  });

  test("a request is another call while a client has the first one's question", async () => {
    const { gate, process } = service();
    for (const _request of [1, 2]) await process({ wait: 600 })();
    expect(await gate.human.pending(alice)).toHaveLength(2);
  });

  test("a yes outlasts a store that fails just as its repeat has come", async () => {
    const { paid, approveElsewhere, process, store } = service();
    const send = process();
    await send();
    await approveElsewhere(alice);
    const down = () => Promise.reject(new Error("down"));
    const failing = [vi.spyOn(store, "claimEntry").mockImplementation(down)];
    const { claim } = store;
    const claims = vi.spyOn(store, "claim").mockImplementationOnce(claim).mockImplementation(down);
    expect(await send()).toMatchObject({ isError: true });
    for (const spy of [...failing, claims]) spy.mockRestore();
    expect(await send()).toMatchObject({ isError: false });
    expect(paid).toHaveBeenCalledOnce();
  });

  test("a call that nobody repeats is forgotten by a prune a week later", async () => {
    const { gate, clock, process } = service();
    await process()();
    clock.now += 8 * 86_400;
    await gate.host.prune();
    expect(await process()()).toHaveProperty("inputRequests");
  });
});

describe("registration", () => {
  const register = (name: string, schema: z.ZodType) =>
    serverOf(
      createGate({ ...setup(), tools: { [name]: { description: "Pay", schema, run() {} } }, risk: () => "allow" }),
    );

  test.each([
    ["pay", z.string(), "expected a schema of an object"],
    ["pay", z.array(z.object({})), "expected a schema of an object"],
    ["pay", z.union([z.string().min(1), z.array(z.string())]), "expected a schema of an object"],
    ["constructor", z.object({}), "the MCP SDK cannot hold that name"],
    ["toString", z.object({}), "the MCP SDK cannot hold that name"],
  ])("refuses a tool that MCP cannot serve (%#)", (name, schema, why) => {
    expect(() => register(name, schema)).toThrow(`the tool ${name} cannot be served: ${why}`);
  });

  test("takes a union of objects, and an object with an id", () => {
    const [byCard, byBank] = [z.object({ card: z.string() }), z.object({ iban: z.string() })];
    for (const schema of [z.union([byCard, byBank]), byCard.meta({ id: "Card" })])
      expect(() => register("pay", schema)).not.toThrow();
  });
});

test("where to ask has no default", () => {
  expect(() => serverOf(billing().gate, { ask: undefined })).toThrow('options.ask: expected "client"');
});
