/** What is particular to the LangChain integration. */
import { AIMessage, type BaseMessage, HumanMessage, type ToolMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { Command, MemorySaver } from "@langchain/langgraph";
import { type AgentMiddleware, createAgent, createMiddleware, humanInTheLoopMiddleware, tool } from "langchain";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { createGate, type Gate } from "../../../src/host/index.ts";
import {
  type Decision,
  type Delivery,
  deliverAnswers,
  fromLangChain,
  gateMiddleware,
  type LangChainTool,
} from "../../../src/integrations/langchain.ts";
import "../frameworks/langchain.ts";
import { alice, billing, bob, principal, setup } from "./billing.ts";

const call = (name: string, args = {}) => ({ name, args, id: crypto.randomUUID() });
const pay = (cents = 5) => call("pay", { cents });
const config = { configurable: { thread_id: "chat-1" } };
const gated = (gate: Gate) => gateMiddleware(gate, { principal: () => principal, context: () => "r-7" });
const results = (messages: BaseMessage[]) => messages.filter(({ type }) => type === "tool") as ToolMessage[];

function modelOf(...responses: ReturnType<typeof call>[][]) {
  const model = fakeModel();
  for (const tool_calls of [...responses, []]) model.respond(new AIMessage({ content: "", tool_calls }));
  return model;
}

/** An agent whose model gives these responses, run as far as it goes. */
async function started(gate: Gate, responses = [[pay()]], more: { tools?: []; inner?: AgentMiddleware[] } = {}) {
  const model = modelOf(...responses);
  const middleware = [gated(gate), ...(more.inner ?? [])];
  const agent = createAgent({ model, middleware, tools: more.tools, checkpointer: new MemorySaver() });
  const { messages, __interrupt__: interrupts = [] } = await agent.invoke({ messages: "Pay" }, config);
  const resumeWith = (resume: unknown, update?: { messages: BaseMessage[] }) =>
    agent.invoke(new Command({ resume, update }), config);
  return { agent, model, messages, interrupts, resumeWith };
}

function deliver(gate: Gate, interrupts: Delivery["interrupts"], ...given: Decision[]) {
  const decisions = Object.fromEntries(given.map((decision, index) => [interrupts[index]?.id, decision]));
  return deliverAnswers(gate, { interrupts, decisions, principal, by: alice });
}
const approve = { type: "approve" } as const;

test("the model is told the tool's schema, in a form that providers take", async () => {
  const seen = vi.fn();
  const wrapModelCall: AgentMiddleware["wrapModelCall"] = (request, handler) => {
    seen(request.tools.map((each) => convertToOpenAITool(each)));
    return handler(request);
  };
  await started(billing().gate, [], { inner: [createMiddleware({ name: "spy", wrapModelCall })] });
  expect(seen.mock.calls[0]).toMatchObject([[{ function: { name: "pay", parameters: { required: ["cents"] } } }]]);
});

test("calls of one response are answered one at a time, and an old yes is not spent on the next", async () => {
  const { gate, paid } = billing();
  const { interrupts, resumeWith } = await started(gate, [[pay(5), pay(7)]]);
  for (const _click of [1, 2]) {
    const { __interrupt__ } = await resumeWith((await deliver(gate, interrupts, approve)).resume);
    expect(__interrupt__).toEqual(interrupts.slice(1));
  }
  expect(paid.mock.calls).toEqual([[10, "r-7"]]);
  const { messages } = await resumeWith((await deliver(gate, interrupts.slice(1), { type: "reject" })).resume);
  expect(results(messages).map(({ status }) => status)).toEqual(["success", "error"]);
});

test("a yes that goes straight to the run approves nothing, and a loop that gives it to everything ends", async () => {
  const { gate, paid } = billing();
  const { resumeWith } = await started(gate, [[pay()], [pay()], [pay()]]);
  const { messages, __interrupt__ } = await resumeWith(approve);
  expect(results(messages).map(({ text }) => text.split(":")[0])).toEqual(Array(3).fill("confirmation_required"));
  expect([__interrupt__, paid.mock.calls, (await gate.human.pending(alice)).length]).toEqual([undefined, [], 1]);
});

test.each([
  [alice, "declined"],
  [bob, "withdrawn"],
])("a no that goes straight to the run counts, even after a supervisor's yes (%#)", async ({ subject }, status) => {
  const { gate, paid, approveElsewhere } = billing({ verdict: "confirm", approver: subject });
  const { resumeWith } = await started(gate);
  await approveElsewhere(bob);
  const { messages } = await resumeWith({ type: "reject", message: "Too much" });
  expect(results(messages)[0]?.text).toMatch(new RegExp(`^${status}: .*Too much`));
  expect(paid).not.toHaveBeenCalled();
});

test("a yes beside changed arguments is no yes to the original", async () => {
  const { gate } = billing();
  const { interrupts } = await started(gate);
  const { results } = await deliver(
    gate,
    JSON.parse(JSON.stringify(interrupts).replace('"cents":5', '"cents":1')),
    approve,
  );
  expect(Object.values(results)).toMatchObject([{ ok: false }]);
  expect(await gate.human.pending(alice)).toHaveLength(1);
});

test("a yes with a member that it cannot have is refused", async () => {
  const { gate } = billing();
  const { interrupts } = await started(gate);
  const { results, resume } = await deliver(gate, interrupts, { ...approve, args: { cents: 1 } } as Decision);
  expect([Object.values(results), resume]).toMatchObject([[{ refusal: "not_affirmative" }], undefined]);
});

test("an edit brings a new question, and the model is told what really ran", async () => {
  const { gate, paid } = billing();
  const { interrupts, resumeWith } = await started(gate);
  const edit = (cents: unknown): Decision => ({ type: "edit", edited_action: { name: "pay", args: { cents } } });
  const unfit = await deliver(gate, interrupts, edit("three"));
  expect([Object.values(unfit.results), unfit.resume]).toMatchObject([[{ ok: false }], undefined]);

  const { __interrupt__: asked = [] } = await resumeWith((await deliver(gate, interrupts, edit(3))).resume);
  expect(asked).toMatchObject([{ value: { type: "tool_approval", description: expect.stringMatching(/cents:? +6/) } }]);
  const { messages } = await resumeWith((await deliver(gate, asked, approve)).resume);
  expect(results(messages)[0]?.text).toMatch(/^succeeded: .*edit/);
  expect(paid.mock.calls).toEqual([[6, "r-7"]]);
});

test("a message that is added with the yes comes after the result", async () => {
  const { gate, paid } = billing();
  const { model, interrupts, resumeWith } = await started(gate);
  const { resume } = await deliver(gate, interrupts, approve);
  await resumeWith(resume, { messages: [new HumanMessage("The page is /invoices")] });
  expect(model.calls.at(-1)?.messages.map(({ type }) => type)).toEqual(["human", "ai", "tool", "human"]);
  expect(paid).toHaveBeenCalledOnce();
});

test("going back to a checkpoint before the call does not run it again", async () => {
  const { gate, paid } = billing("allow");
  const { agent, model } = await started(gate);
  const states = [];
  for await (const state of agent.graph.getStateHistory(config)) states.push(state);
  model.respond(new AIMessage({ content: "", tool_calls: [pay()] })).respond(new AIMessage("Done."));
  const { messages } = await agent.invoke(null, states.findLast(({ next }) => next.includes("model_request"))?.config);
  expect([model.callCount, results(messages).length, paid.mock.calls.length]).toEqual([4, 1, 1]);
});

test("a helper agent's question reaches the person, and each yes resumes the helper", async () => {
  const { gate, paid } = billing();
  const model = modelOf([pay()], [pay()], [], [pay()]);
  const helper = createAgent({ model, middleware: [gated(gate)] });
  const refunds = tool(async () => results((await helper.invoke({ messages: "Refund" })).messages).at(-1)?.text, {
    name: "refunds",
    schema: z.object({}),
  });
  const outer = modelOf([call("refunds")], [call("refunds")]);
  const agent = createAgent({ model: outer, tools: [refunds], checkpointer: new MemorySaver() });
  let result = await agent.invoke({ messages: "Refund" }, config);
  for (const runs of [0, 1, 2]) {
    expect(paid).toHaveBeenCalledTimes(runs);
    const { resume } = await deliver(gate, result.__interrupt__ ?? [], approve);
    result = await agent.invoke(new Command({ resume }), config);
  }
  expect(results(result.messages).map(({ text }) => text)).toEqual(['{"cents":10}', '{"cents":10}']);
  expect(paid).toHaveBeenCalledTimes(3);
});

test("a decision for another middleware's interrupt is passed on", async () => {
  const { gate, paid } = billing();
  const other = tool(() => "done", { name: "other", schema: z.object({}) });
  const review = humanInTheLoopMiddleware({ interruptOn: { other: true }, interruptMode: "per_call" });
  const model = modelOf([call("other"), pay()]);
  const middleware = [gated(gate), review];
  const agent = createAgent({ model, tools: [other], middleware, checkpointer: new MemorySaver() });
  const { __interrupt__ = [] } = await agent.invoke({ messages: "Pay" }, config);
  const { resume } = await deliver(gate, __interrupt__, approve, approve);
  const { messages } = await agent.invoke(new Command({ resume }), config);
  expect([results(messages).map(({ text }) => text), paid.mock.calls.length]).toEqual([["done", '{"cents":10}'], 1]);
});

test("other middleware sees the result, and its rewriting stands", async () => {
  const wrapToolCall: AgentMiddleware["wrapToolCall"] = async (request, handler) => {
    const message = (await handler(request)) as ToolMessage;
    return Object.assign(message, { content: message.text.replace("10", "**") });
  };
  const inner = [createMiddleware({ name: "redact", wrapToolCall })];
  const { messages } = await started(billing("allow").gate, [[pay()]], { inner });
  expect(results(messages)).toMatchObject([{ content: '{"cents":**}' }]);
});

test("a tool that is given to the agent as well is an error, and not a way round", async () => {
  const body = vi.fn();
  const tools = [tool(body, { name: "pay", schema: z.object({}) })];
  const agent = createAgent({ model: modelOf([pay()]), tools, middleware: [gated(billing().gate)] });
  await expect(agent.invoke({ messages: "Pay" })).rejects.toThrow("the tool pay is the gate's");
  expect(body).not.toHaveBeenCalled();
});

test("with no checkpointer a question is an error, and an allowed call runs", async () => {
  const run = (gate: Gate) =>
    createAgent({ model: modelOf([pay()]), middleware: [gated(gate)] }).invoke({ messages: "" });
  await expect(run(billing().gate)).rejects.toThrow("No checkpointer set");
  expect(results((await run(billing("allow").gate)).messages)).toMatchObject([{ status: "success" }]);
});

describe("fromLangChain", () => {
  const fields = { name: "pay", description: "Pay", schema: z.object({ cents: z.int().transform((n) => n * 2) }) };
  async function resultOf(given: LangChainTool) {
    const gate = createGate({ ...setup(), tools: fromLangChain([given]), risk: () => "allow" });
    // As it comes back from its checkpoint.
    const { values } = await (await started(gate)).agent.graph.getState(config);
    return results(values.messages)[0];
  }

  test("a tool's arguments are parsed once, and it keeps LangChain's runtime", async () => {
    const paying = tool(
      ({ cents }, { configurable, toolCall }) => [cents, configurable?.thread_id, toolCall?.name],
      fields,
    );
    expect(await resultOf(paying)).toMatchObject({ content: '[10,"chat-1","pay"]' });
  });

  test("a tool with a JSON Schema, content blocks and an artifact keeps them apart", async () => {
    const blocks = [{ type: "image_url", image_url: { url: "data:image/png;base64,iVBORw0KGgo=" } }];
    const schema = { type: "object", properties: { cents: { type: "integer" } } } as const;
    const given = tool(() => [blocks, { card: "4242" }], { ...fields, schema, responseFormat: "content_and_artifact" });
    expect(await resultOf(given)).toMatchObject({ content: blocks, artifact: { card: "4242" } });
  });

  test("a generator's result is what it returns", async () => {
    async function* paying() {
      yield "paying";
      return "paid";
    }
    expect(await resultOf(tool(paying, fields))).toMatchObject({ content: "paid" });
  });

  test.each([
    ["expected one that was made with tool()", [fields]],
    ["its returnDirect would not be applied", [tool(() => "", { ...fields, returnDirect: true })]],
    ["expected one tool named pay", [tool(() => "", fields), tool(() => "", fields)]],
  ])("refuses at start-up: %s", (why, tools) => {
    expect(() => fromLangChain<LangChainTool>(tools)).toThrow(why);
  });
});
