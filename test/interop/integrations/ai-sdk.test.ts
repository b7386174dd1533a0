/** What the conformance profiles cannot see of the AI SDK integration. */
import {
  convertToModelMessages,
  dynamicTool,
  generateText,
  isToolUIPart,
  jsonSchema,
  type ModelMessage,
  readUIMessageStream,
  stepCountIs,
  streamText,
  tool,
  type UIMessage,
  wrapLanguageModel,
  zodSchema,
} from "ai";
import { convertArrayToReadableStream, convertReadableStreamToArray } from "ai/test";
import { describe, expect, expectTypeOf, test, vi } from "vitest";
import { z } from "zod";
import { createGate, type Gate, type Prompt, type Risk } from "../../../src/host/index.ts";
import {
  CallError,
  deliverAnswers,
  fromAiSdk,
  gatedTools,
  type SdkTool,
  unambiguousCalls,
} from "../../../src/integrations/ai-sdk.ts";
import { answered, assistantParts, scriptedModel } from "../frameworks/ai-sdk.ts";
import { alice, billing, bob, principal, setup } from "./billing.ts";

const pay = (cents = 5, id = "call_0") => ({ id, tool: "pay", args: `{"cents":${cents}}` });
const user = (content = "Pay"): ModelMessage => ({ role: "user", content });
const outputs = (messages: ModelMessage[]) =>
  messages
    .flatMap(({ role, content }) => (role === "tool" ? content : []))
    .flatMap((p) => ("output" in p ? p.output : []));
const edited = (messages: ModelMessage[], from: string | RegExp, to: string): ModelMessage[] =>
  JSON.parse(JSON.stringify(messages).replace(from, to));

describe.each([
  ["generateText", generateText],
  ["streamText", streamText],
])("with %s", (_name, generate) => {
  /** One request. Only with `by` are its answers delivered. */
  async function send(gate: Gate, messages: ModelMessage[], calls = [pay()], by?: typeof alice, isMended = true) {
    if (by) await deliverAnswers(gate, { messages, principal, by });
    const model = wrapLanguageModel({ model: scriptedModel(calls), middleware: isMended ? unambiguousCalls : [] });
    const result = await generate({ model, messages, ...gatedTools(gate, { principal, context: "request-7" }) });
    return [...messages, ...(await result.responseMessages)];
  }

  test("parallel calls are decided alone, parsed once, and given the request's context", async () => {
    const { gate, paid } = billing();
    const asked = await send(gate, [user()], [pay(5), pay(7, "call_1")]);
    const done = await send(gate, answered(asked, false, true), [], alice);
    expect(paid.mock.calls).toEqual([[14, "request-7"]]);
    expect(outputs(done)).toEqual([
      { type: "json", value: { cents: 14 } },
      { type: "execution-denied", reason: expect.stringMatching(/^declined: /) },
    ]);
    expect(await gate.human.pending(alice)).toEqual([]);
  });

  test("a yes with a reason, as the SDK's own examples send it, runs the call", async () => {
    const { gate, paid } = billing();
    const approved = answered(await send(gate, [user()]), true);
    await send(gate, edited(approved, '"approved":true', '"approved":true,"reason":"Confirmed"'), [], alice);
    expect(paid).toHaveBeenCalledOnce();
  });

  test("an allowed call runs in the same request, and a denied one is reported as denied", async () => {
    const [allowing, denying] = [billing("allow"), billing("deny")];
    expect(outputs(await send(allowing.gate, [user()]))).toEqual([{ type: "json", value: { cents: 10 } }]);
    expect(outputs(await send(denying.gate, [user()]))).toMatchObject([{ type: "execution-denied" }]);
    expect(denying.paid).not.toHaveBeenCalled();
  });

  test("the SDK's own yes only wakes the run, until the supervisor has answered", async () => {
    const { gate, paid, approveElsewhere } = billing({ verdict: "confirm", approver: "bob" });
    const woken = answered(await send(gate, [user()]), true);
    expect(JSON.stringify(outputs(await send(gate, woken, [], alice)))).toContain("confirmation_required");
    expect(paid).not.toHaveBeenCalled();
    await approveElsewhere(bob);
    await send(gate, woken);
    expect(paid).toHaveBeenCalledOnce();
  });

  test("the caller's no takes the call back, even after the supervisor's yes", async () => {
    const { gate, paid, approveElsewhere } = billing({ verdict: "confirm", approver: "bob" });
    const asked = await send(gate, [user()]);
    await approveElsewhere(bob);
    await send(gate, answered(asked, false), [], alice);
    expect(JSON.stringify(outputs(await send(gate, answered(asked, true))))).toContain("withdrawn");
    expect(paid).not.toHaveBeenCalled();
  });

  test("a no is delivered from wherever it stands, once, and a yes only from the last message", async () => {
    const { gate } = billing();
    const asked = await send(gate, [user()], [pay(5), pay(7, "call_1")]);
    // The declined call's id is used again further on.
    const messages = await send(gate, [user("Pay this instead")], [pay(9)]);
    const delivery = { messages: [...answered(asked, false, true), ...messages], principal, by: alice };
    expect(await deliverAnswers(gate, delivery)).toEqual([{ ok: true, status: "declined", toolCallId: "call_0" }]);
    expect(await deliverAnswers(gate, delivery)).toEqual([]);
    expect(await gate.human.pending(alice)).toHaveLength(2);
  });

  test("an earlier no takes back a supervisor's yes, even if its call has been pruned from the history", async () => {
    const { gate, approveElsewhere } = billing({ verdict: "confirm", approver: "bob" });
    const declined = edited(answered(await send(gate, [user()]), false), '"tool-call"', '"pruned"');
    await approveElsewhere(bob);
    const messages = [...declined, user("Stop")];
    expect(await deliverAnswers(gate, { messages, principal, by: alice })).toMatchObject([{ status: "withdrawn" }]);
  });

  test("a repeated yes gets what is on record, before the run and after it", async () => {
    const { gate } = billing();
    const delivery = { messages: answered(await send(gate, [user()]), true), principal, by: alice };
    const affirmed = await deliverAnswers(gate, delivery);
    expect(affirmed).toMatchObject([{ ok: true, status: "affirmed" }]);
    expect(await deliverAnswers(gate, delivery)).toEqual(affirmed);
    await send(gate, delivery.messages);
    expect(await deliverAnswers(gate, delivery)).toEqual(affirmed);
  });

  test.each([
    ["a duplicate key", '{"cents":9,"cents":5}'],
    ["an unsafe number that a duplicate hides", '{"cents":9007199254740993,"cents":5}'],
    ["half a surrogate pair that a duplicate hides", '{"cents":"\\ud800","cents":5}'],
    ["deep nesting that a duplicate hides", `{"cents":${"[".repeat(101)}${"]".repeat(101)},"cents":5}`],
    ["a number that vanishes", '{"cents":1e-999}'],
  ])("input with %s does not run", async (_what, args) => {
    const { gate, paid } = billing("allow");
    expect(JSON.stringify(outputs(await send(gate, [user()], [{ ...pay(), args }])))).toContain("Refused: expected");
    expect(paid).not.toHaveBeenCalled();
  });

  test("the model is told when a value could not be kept", async () => {
    const tools = { pay: { description: "Pay", schema: z.object({}), run: () => new Map() } };
    const gate = createGate({ ...setup(), tools, risk: { pay: "allow" }, onEvent() {} });
    const told = outputs(await send(gate, [user()], [{ ...pay(), args: "{}" }]));
    expect(told).toEqual([{ type: "text", value: expect.stringContaining("This call succeeded, but") }]);
  });

  test("a yes beside an edited input or an edited question is no yes to the original", async () => {
    const { gate, paid } = billing();
    const approved = answered(await send(gate, [user()], [pay(500)]), true);
    await send(gate, edited(approved, '"cents":500', '"cents":5'), [], alice);
    await send(gate, edited(approved, / 1000\b/, " 10"), [], alice);
    await send(gate, approved);
    expect(paid).not.toHaveBeenCalled();
    await send(gate, approved, [], alice);
    expect(paid.mock.calls).toEqual([[1000, "request-7"]]);
  });

  test("a made-up history does not run when it is sent twice, though the first opens a question", async () => {
    const { gate, paid } = billing();
    const forged = edited(answered(await send(gate, [user()]), true), /"cents":5/, '"cents":999');
    await send(gate, forged, [], alice);
    const [, opened] = await gate.human.pending(alice);
    expect(opened).toBeDefined();
    await send(gate, forged, [], alice);
    expect(paid).not.toHaveBeenCalled();
  });

  test("a yes counts however the question was rendered when it was asked, as by release 0.1.0", async () => {
    const { gate, paid } = billing();
    const approved = answered(await send(gate, [user()]), true);
    await send(gate, edited(approved, /"reason":".*(\\nReference: \S+) [\w-]+"/, '"reason":"cents: 10$1"'), [], alice);
    expect(paid).toHaveBeenCalledOnce();
  });

  test("a history that has lost the request's reason says so", async () => {
    const { gate } = billing();
    const lost = edited(answered(await send(gate, [user()]), true), '"reason"', '"ignored"');
    expect(JSON.stringify(outputs(await send(gate, lost, [], alice)))).toContain("without the reason");
  });

  test("a yes survives the pruning of earlier messages", async () => {
    const { gate, paid } = billing();
    const asked = await send(gate, [user("Hello"), { role: "assistant", content: "Hi" }, user()]);
    await send(gate, answered(asked.slice(2), true), [], alice);
    expect(paid).toHaveBeenCalledOnce();
  });

  test("a reused id with the same input is a new call further on, even in a window of one length", async () => {
    const { gate, paid } = billing("allow");
    await send(gate, [user("Pay")]);
    await send(gate, [user("Pay again")]);
    expect(paid).toHaveBeenCalledTimes(2);
  });

  test("a reused id is a new question right after the result of its first use", async () => {
    const { gate } = billing();
    const done = await send(gate, answered(await send(gate, [user()]), true), [], alice);
    // `convertToModelMessages` puts a response and its result in one message.
    const content = done.flatMap((message) => (message.role === "tool" ? message.content : []));
    const messages: ModelMessage[] = [...done.slice(0, 2), { role: "tool", content }];
    const { toolApproval } = gatedTools(gate, { principal });
    const status = await toolApproval.pay?.({ cents: 5 }, { toolCallId: "call_0", messages });
    expect(status).toMatchObject({ type: "user-approval" });
  });

  test("calls that share an id are both asked about; without the middleware, a yes still runs no other call", async () => {
    const [mended, bare] = [billing(), billing()];
    await send(mended.gate, answered(await send(mended.gate, [user()], [pay(5), pay(7)]), true, false), [], alice);
    expect(mended.paid.mock.calls).toEqual([[10, "request-7"]]);

    const asked = await send(bare.gate, [user()], [pay(5), pay(7)], alice, false);
    const first = assistantParts(asked).find((part) => part.type === "tool-approval-request");
    const content = [{ type: "tool-approval-response" as const, approvalId: first?.approvalId ?? "", approved: true }];
    await send(bare.gate, [...asked, { role: "tool", content }], [], alice, false);
    expect(bare.paid).not.toHaveBeenCalled();
  });

  test("input that is a string of JSON is not parsed a second time", async () => {
    const { gate, paid } = billing("allow");
    await send(gate, [user()], [{ ...pay(), args: JSON.stringify(pay().args) }]);
    expect(paid).not.toHaveBeenCalled();
  });
});

test("the model is told the tool's schema, and never the reference", async () => {
  const { gate } = billing();
  const model = scriptedModel([pay()]);
  const { responseMessages } = await generateText({ model, messages: [user()], ...gatedTools(gate, { principal }) });
  const [prompt] = await gate.human.pending(alice);
  const messages = answered([user(), ...responseMessages], true);
  await generateText({ model, messages, ...gatedTools(gate, { principal }) });
  expect(model.doGenerateCalls[0]?.tools).toMatchObject([{ name: "pay", inputSchema: { required: ["cents"] } }]);
  expect(JSON.stringify(messages)).toContain(prompt?.digest);
  expect(JSON.stringify(model.doGenerateCalls)).not.toContain(prompt?.digest);
});

test("a late yes is refused, and the tool's error says that the call expired", async () => {
  const { gate, clock } = billing();
  const settings = { model: scriptedModel([pay()]), ...gatedTools(gate, { principal }) };
  const messages = answered((await generateText({ ...settings, prompt: "Pay" })).responseMessages, true);
  clock.now += 3600;
  expect(await deliverAnswers(gate, { messages, principal, by: alice })).toMatchObject([{ ok: false }]);
  const error = await settings.tools.pay?.execute({ cents: 5 }, { toolCallId: "call_0", messages }).catch((e) => e);
  expect(error).toBeInstanceOf(CallError);
  expect(error.result.status).toBe("expired");
});

test("streamed input comes under the id that its call will get, and no id is given twice", async () => {
  const parts = ["a", "a_1", "a"].flatMap((id) => [
    { type: "tool-input-start", id },
    { type: "tool-call", toolCallId: id, input: "{}" },
  ]);
  const { stream } = await unambiguousCalls.wrapStream({
    doStream: async () => ({ stream: convertArrayToReadableStream(parts) }),
  });
  const ids = (await convertReadableStreamToArray(stream)).map((part) => part.id ?? part.toolCallId);
  expect(ids).toEqual(["a", "a", "a_1", "a_1", "a_2", "a_2"]);
});

describe("with a browser's history", () => {
  const typed = (text: string): UIMessage => ({ id: text, role: "user", parts: [{ type: "text", text }] });

  /** What the route and `useChat` do. It gives the model's prompt, and the browser's history after the reply. */
  async function send(gate: Gate, history: UIMessage[], calls = [pay()], context: ModelMessage[] = []) {
    const messages = [...(await convertToModelMessages(history)), ...context];
    await deliverAnswers(gate, { messages, principal, by: alice });
    const model = scriptedModel(calls);
    const settings = { allowSystemInMessages: true, ...gatedTools(gate, { principal }) };
    const stream = streamText({ model, messages, ...settings }).toUIMessageStream({
      originalMessages: history,
      onError: (error) => (error instanceof CallError ? error.message : "An error occurred."),
    });
    const continued = history.at(-1)?.role === "assistant" ? history.at(-1) : undefined;
    let reply = structuredClone(continued);
    for await (reply of readUIMessageStream({ message: reply, stream, terminateOnError: true }));
    const before = continued ? history.slice(0, -1) : history;
    return { prompt: model.doStreamCalls[0]?.prompt ?? [], history: reply ? [...before, reply] : before };
  }

  const clicked = (history: UIMessage[], answer: { approved: boolean; reason?: string }): UIMessage[] =>
    history.map((message) => ({
      ...message,
      parts: message.parts.map((part) => {
        if (!isToolUIPart(part) || part.state !== "approval-requested") return part;
        return { ...part, state: "approval-responded" as const, approval: { ...part.approval, ...answer } };
      }),
    }));

  test("after a no, the model reads the gate's message in that turn and in later ones", async () => {
    const { gate } = billing();
    const asked = await send(gate, [typed("Pay")]);
    const declined = await send(gate, clicked(asked.history, { approved: false, reason: "Too much" }));
    const later = await send(gate, [...declined.history, typed("Why?")], []);
    expect(declined.history.at(-1)?.parts.find(isToolUIPart)).toMatchObject({ state: "output-denied" });
    for (const { prompt } of [declined, later]) expect(JSON.stringify(prompt)).toMatch(/declined: .*Too much/);
  });

  test.each(["user", "system"] as const)("a yes runs once, though the route adds a %s message", async (role) => {
    const { gate, paid } = billing();
    const approved = clicked((await send(gate, [typed("Pay")])).history, { approved: true });
    for (const content of ["The page is /invoices", "The page is /home"]) {
      const { prompt, history } = await send(gate, approved, [pay()], [{ role, content }]);
      expect(prompt.map((message) => message.role)).toEqual(["user", role, "assistant", "tool"]);
      expect(history.at(-1)?.parts.find(isToolUIPart)).toMatchObject({ output: { cents: 10 } });
    }
    expect(paid).toHaveBeenCalledOnce();
  });

  test("if the person says yes and writes on, the call runs only when the model repeats it, and is not asked again", async () => {
    const { gate, paid } = billing();
    const approved = clicked((await send(gate, [typed("Pay")])).history, { approved: true });
    const held = await send(gate, [...approved, typed("Wait")], []);
    expect(held.prompt.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "user"]);
    expect(paid).not.toHaveBeenCalled();
    const { history } = await send(gate, [...held.history, typed("Go on")]);
    expect(history.at(-1)?.parts.find(isToolUIPart)).toMatchObject({ output: { cents: 10 } });
    expect([paid.mock.calls.length, await gate.human.pending(alice)]).toEqual([1, []]);
  });

  test("a yes that did not count can be given again, once the person has written", async () => {
    const { gate, paid } = billing();
    const approved = clicked((await send(gate, [typed("Pay")])).history, { approved: true });
    const mangled = await send(gate, JSON.parse(JSON.stringify(approved).replace("alice", "Alice")));
    expect(paid).not.toHaveBeenCalled();
    const again = await send(gate, [...mangled.history, typed("Try again")]);
    expect(await gate.human.pending(alice)).toHaveLength(1);
    await send(gate, clicked(again.history, { approved: true }));
    expect(paid).toHaveBeenCalledOnce();
  });
});

describe("a helper agent inside a tool", () => {
  /** The outer model delegates once for each id. The helper pays, and reports what it was told. */
  async function delegate(gate: Gate, ask: (prompt: Prompt) => unknown, ids: string[], abortSignal?: AbortSignal) {
    const helper = tool({
      inputSchema: z.object({}),
      async execute(_input, options) {
        const model = scriptedModel([pay(5, crypto.randomUUID())]);
        const settings = gatedTools(gate, { principal, helper: { of: options, ask } });
        const { abortSignal } = options;
        const result = await generateText({ model, prompt: "Pay", stopWhen: stepCountIs(2), abortSignal, ...settings });
        return JSON.stringify(outputs(result.responseMessages));
      },
    });
    const model = scriptedModel(ids.map((id) => ({ id, tool: "helper", args: "{}" })));
    const { toolResults } = await generateText({ model, prompt: "Delegate", tools: { helper }, abortSignal });
    return toolResults.map(({ output }) => output);
  }

  test("has its question taken to the person, and goes on after the yes, once", async () => {
    const { gate, paid, approveElsewhere } = billing();
    const ask = vi.fn(() => void setTimeout(approveElsewhere, 10, alice));
    for (const id of ["one delivery", "another"])
      expect(await delegate(gate, ask, [id])).toEqual([expect.stringContaining('{"cents":10}')]);
    expect([ask.mock.calls.length, paid.mock.calls.length]).toEqual([1, 1]);
  });

  test("makes calls of its own each time that it is called", async () => {
    const { gate, paid } = billing("allow");
    await delegate(gate, () => {}, ["a", "b"]);
    expect(paid).toHaveBeenCalledTimes(2);
  });

  test("stops waiting when the request ends, and a later yes runs only for a caller who asks again", async () => {
    const { gate, paid, approveElsewhere } = billing();
    const request = new AbortController();
    await delegate(gate, () => request.abort(), ["a"], request.signal).catch(() => {});
    await approveElsewhere(alice);
    expect(paid).not.toHaveBeenCalled();
    await delegate(gate, () => {}, ["b"]);
    expect(paid).toHaveBeenCalledOnce();
  });
});

describe("fromAiSdk", () => {
  const fit = { description: "Pay", inputSchema: z.object({ cents: z.int() }), execute: () => "paid" };

  test("a tool keeps the SDK's options, and a generator's last value is its result", async () => {
    const seen = vi.fn();
    const streaming = tool({
      ...fit,
      async *execute(input, { toolCallId, messages }) {
        seen(input, toolCallId, messages);
        yield* ["paying", "paid"];
      },
    });
    const gate = createGate({ ...setup(), tools: fromAiSdk({ pay: streaming }), risk: { pay: "allow" } });
    const model = scriptedModel([pay()]);
    const { toolResults } = await generateText({ model, messages: [user()], ...gatedTools(gate, { principal }) });
    expect(seen.mock.calls).toEqual([[{ cents: 5 }, "call_0", [user()]]]);
    expect(toolResults).toMatchObject([{ output: "paid" }]);
  });

  /** Calls an adopted tool, and gives the output that the application gets and the one that the model reads. */
  async function callOnce(given: SdkTool, args = pay().args) {
    const gate = createGate({ ...setup(), tools: fromAiSdk({ pay: given }), risk: { pay: "allow" }, onEvent() {} });
    const model = scriptedModel([{ ...pay(), args }]);
    const result = await generateText({ model, messages: [user()], ...gatedTools(gate, { principal }) });
    return { result: result.toolResults[0], read: outputs(result.responseMessages)[0] };
  }
  const cents = { type: "object", properties: { cents: { type: "integer" } }, required: ["cents"] } as const;

  test.each([
    ["jsonSchema()", jsonSchema(structuredClone(cents) as object)],
    ["a lazy one", () => jsonSchema(structuredClone(cents) as object)],
  ])("takes %s as a schema, and enforces it", async (_what, inputSchema) => {
    expect((await callOnce({ ...fit, inputSchema })).read).toEqual({ type: "text", value: "paid" });
    const { read } = await callOnce({ ...fit, inputSchema }, '{"cents":"five"}');
    expect(read).toEqual({ type: "error-text", value: expect.stringContaining("refused: ") });
  });

  test("what a jsonSchema()'s validate gives is what runs", async () => {
    const validate = () => ({ success: true as const, value: { cents: 7 } });
    const inputSchema = jsonSchema(structuredClone(cents) as object, { validate });
    expect((await callOnce({ ...fit, inputSchema, execute: (input: unknown) => input })).result?.output).toEqual({
      cents: 7,
    });
  });

  test("a dynamic tool stays dynamic, and its isError is a failure", async () => {
    const content = [{ type: "text", text: "No such invoice" }];
    const dynamic = (isError: boolean) =>
      dynamicTool({ inputSchema: jsonSchema({ type: "object" }), execute: () => ({ content, isError }) });
    expect(await callOnce(dynamic(false))).toMatchObject({ result: { dynamic: true }, read: { value: content } });
    const { read } = await callOnce(dynamic(true));
    expect(read).toEqual({ type: "error-text", value: expect.stringMatching(/failed: .*No such invoice/s) });
  });

  const discreet = tool({
    ...fit,
    execute: ({ cents }) => ({ cents, card: "4242" }),
    toModelOutput: ({ output }) => ({ type: "text", value: `paid ${output.cents}` }),
  });

  test("toModelOutput works where it was written", async () => {
    expect(await callOnce(discreet)).toMatchObject({
      result: { output: { cents: 5, card: "4242" } },
      read: { type: "text", value: "paid 5" },
    });
  });

  test("after an edit, the model reads the gate's message and then what toModelOutput gives", async () => {
    const gate = createGate({ ...setup(), tools: fromAiSdk({ pay: discreet }), risk: { pay: "confirm" } });
    const settings = { model: scriptedModel([pay()]), ...gatedTools(gate, { principal }) };
    const messages = answered((await generateText({ ...settings, prompt: "Pay" })).responseMessages, true);
    for (const { id, digest } of await gate.human.pending(alice))
      await gate.human.edit({ id, digest, by: alice, args: { cents: 3 } });
    for (const { id, digest } of await gate.human.pending(alice))
      await gate.human.respond({ id, digest, by: alice, response: "affirmative" });
    const [read] = outputs((await generateText({ ...settings, messages })).responseMessages);
    expect(read).toEqual({ type: "text", value: expect.stringMatching(/edit.*\npaid 3$/s) });
    expect(JSON.stringify(read)).not.toContain("4242");
  });

  test("inputs keep their types", async () => {
    const risk = { pay: ({ args }: { args: { cents: number } }): Risk => (args.cents > 0 ? "allow" : "deny") };
    const gate = createGate({ ...setup(), tools: fromAiSdk({ pay: discreet }), risk });
    const model = scriptedModel([pay()]);
    const { staticToolCalls } = await generateText({ model, prompt: "Pay", ...gatedTools(gate, { principal }) });
    expectTypeOf(staticToolCalls.map(({ input }) => input)).toEqualTypeOf<{ cents: number }[]>();
    expect(staticToolCalls).toMatchObject([{ input: { cents: 5 } }]);
  });

  test.each([
    ["the provider executes it", { type: "provider", isProviderExecuted: true }],
    ["the provider defines it", { type: "provider", isProviderExecuted: false }],
    ["it has no execute function", { execute: undefined }],
    ["expected a Standard Schema or jsonSchema()", { inputSchema: { type: "object" } }],
    ["its schema validates asynchronously", { inputSchema: zodSchema(fit.inputSchema) }],
    ["its JSON Schema is a promise", { inputSchema: jsonSchema(Promise.resolve({})) }],
    ["expected a fixed description", { description: () => "Pay" }],
    ["its contextSchema would not be applied", { contextSchema: z.object({}) }],
  ])("refuses a tool at start-up: %s", (why, change) => {
    expect(() => fromAiSdk({ pay: { ...fit, ...change } })).toThrow(`the tool pay cannot be gated: ${why}`);
  });
});
