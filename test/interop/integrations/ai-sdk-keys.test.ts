/** Two deliveries of one turn must give a call one key, and two places in a conversation must not. */
import { generateText, type ModelMessage, stepCountIs, streamText } from "ai";
import { describe, expect, test } from "vitest";
import type { Gate } from "../../../src/host/index.ts";
import { deliverAnswers, gatedTools } from "../../../src/integrations/ai-sdk.ts";
import { answered, modelOfSteps } from "../frameworks/ai-sdk.ts";
import { alice, billing, principal } from "./billing.ts";

const user = (content: unknown = "Pay") => ({ role: "user", content });
const assistant = (...content: object[]) => ({ role: "assistant", content });
const text = (text: string, more = {}) => ({ type: "text", text, ...more });
const call = (more = {}) => ({ type: "tool-call", toolCallId: "call_0", toolName: "find", input: {}, ...more });
const result = (output: object) => ({
  role: "tool",
  content: [{ type: "tool-result", toolCallId: "call_0", toolName: "find", output }],
});

/** How often an allowed call runs, if the model makes it after each of these histories. */
async function runsAfter(...histories: object[][]): Promise<number> {
  const { gate, paid } = billing("allow");
  const { tools } = gatedTools(gate, { principal });
  for (const messages of histories as ModelMessage[][])
    await tools.pay?.execute({ cents: 5 }, { toolCallId: "call_0", messages });
  return paid.mock.calls.length;
}

test.each<[string, (varying: string) => object[]]>([
  ["an approval's id", (approvalId) => [user(), assistant(call(), { type: "tool-approval-request", approvalId })]],
  ["the model's wording", (words) => [user(), assistant(text(words), call())]],
  ["its reasoning", (text) => [assistant({ type: "reasoning", text }), user()]],
  ["a provider's metadata", (id) => [user(), assistant(call({ providerOptions: { openai: { id } } }))]],
  ["an earlier call's id", (toolCallId) => [user(), assistant(call({ toolCallId }))]],
  ["an earlier call's result", (value) => [user(), assistant(call()), result({ type: "text", value })]],
  ["a system message", (now) => [{ role: "system", content: `It is ${now}` }, user()]],
  ["a field that the application adds", (createdAt) => [{ ...user(), createdAt }]],
  ["an attachment's address", (link) => [user([text("Pay"), { type: "image", image: `https://a.example/${link}` }])]],
])("a call runs once, though two deliveries differ in %s", async (_what, history) => {
  expect(await runsAfter(history("one"), history("two"))).toBe(1);
});

test.each([
  ["text as a string or as parts", [user("Pay")], [user([text("Pay")])]],
  ["members in any order", [assistant(call({ input: { a: 1, b: 2 } }))], [assistant(call({ input: { b: 2, a: 1 } }))]],
  ["invalid input, kept or emptied", [assistant(call({ input: "{" }))], [assistant(call())]],
  ["one message or two", [assistant(call(), call())], [assistant(call()), assistant(), assistant(call())]],
])("a call runs once, however its history was stored: %s", async (_what, one, other) => {
  expect(await runsAfter(one, other)).toBe(1);
});

test.each([
  ["the same request again", [user()], [user(), user()]],
  ["a message of attachments alone", [user()], [user(), user([{ type: "image", image: "AAAA" }])]],
  ["the same reply to another question", [assistant(text("A?")), user("Yes")], [assistant(text("B?")), user("Yes")]],
  ["one more step", [user(), assistant(call())], [user(), assistant(call()), assistant(call())]],
  ["another tool", [assistant(call())], [assistant(call({ toolName: "list" }))]],
  [
    "another input, even one that looks like an attachment",
    [assistant(call({ input: { type: "file", path: "a" } }))],
    [assistant(call({ input: { type: "file", path: "b" } }))],
  ],
])("a reused id is a new call after %s", async (_what, one, other) => {
  expect(await runsAfter(one, other)).toBe(2);
});

describe.each([
  ["generateText", generateText],
  ["streamText", streamText],
])("with %s", (_name, generate) => {
  const request: ModelMessage[] = [{ role: "user", content: "Pay" }];
  /** One request, in which the model pays each amount in a step of its own. */
  async function send(gate: Gate, messages: ModelMessage[], ...amounts: number[]) {
    await deliverAnswers(gate, { messages, principal, by: alice });
    const model = modelOfSteps(amounts.map((cents) => [{ id: "call_0", tool: "pay", args: `{"cents":${cents}}` }]));
    const result = await generate({ model, messages, stopWhen: stepCountIs(5), ...gatedTools(gate, { principal }) });
    return [...messages, ...(await result.responseMessages)];
  }

  test("a request that is sent again does not repeat the call after a denied one", async () => {
    const { gate, paid } = billing(({ args }) => (args.cents > 100 ? "deny" : "allow"));
    await send(gate, request, 500, 5);
    await send(gate, request, 500, 5);
    expect(paid.mock.calls).toEqual([[10, undefined]]);
  });

  test("a question that is approved in two tabs, and then sent afresh, does not repeat the call after it", async () => {
    const { gate, paid } = billing(({ args }) => (args.cents > 100 ? "confirm" : "allow"));
    const tabs = [await send(gate, request, 500), await send(gate, request, 500)];
    for (const asked of tabs) await send(gate, answered(asked, true), 5);
    await send(gate, request, 500, 5);
    expect(paid.mock.calls.map(([cents]) => cents)).toEqual([1000, 10]);
  });

  test("a yes that is sent twice does not repeat the call after it, though the provider's ids are random", async () => {
    const { gate, paid } = billing(({ args }) => (args.cents > 100 ? "confirm" : "allow"));
    const messages = answered(await send(gate, request, 500), true);
    for (const id of ["call_Xq3", "call_9fK"]) {
      await deliverAnswers(gate, { messages, principal, by: alice });
      const model = modelOfSteps([[{ id, tool: "pay", args: '{"cents":5}' }]]);
      await (await generate({ model, messages, ...gatedTools(gate, { principal }) })).responseMessages;
    }
    expect(paid.mock.calls.map(([cents]) => cents)).toEqual([1000, 10]);
  });

  test("a turn that ran under release 0.1.0 does not run again", async () => {
    const { gate, paid } = billing("allow");
    // The keys that 0.1.0 gave to `call_0` in the two steps of this turn.
    for (const [key, cents] of [
      ["dRXPPy1LHEvfvK_5yEzxX2", 5],
      ["1Z8Dm9Jq2SPAXbujlefcbi", 7],
    ] as const)
      await gate.agent.dispatch({ principal, key, tool: "pay", args: { cents } });
    await send(gate, [{ role: "user", content: "Hello" }, { role: "assistant", content: "Hi" }, ...request], 5, 7, 9);
    expect(paid.mock.calls.map(([cents]) => cents)).toEqual([10, 14, 18]);
  });

  test("the same call in two steps runs twice", async () => {
    const { gate, paid } = billing("allow");
    await send(gate, request, 5, 5);
    expect(paid).toHaveBeenCalledTimes(2);
  });
});
