/** Each difference that the scorecard reports for LangChain, shown with LangChain alone. */
import { Command, MemorySaver } from "@langchain/langgraph";
import { createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import { afterEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { scriptedChatModel } from "../frameworks/langchain.ts";

const paid = vi.fn();
const schema = z.object({ cents: z.number(), memo: z.string().default("none"), to: z.unknown().optional() });
const pay = (args = '{"cents":5}', id = "call_0") => ({ id, tool: "pay", args });
afterEach(() => void paid.mockReset());
afterEach(() => void vi.useRealTimers());

/** One conversation. `ask` returns the id and the text of its first interrupt. */
function thread(interruptMode: "batched" | "per_call", asks = true) {
  const checkpointer = new MemorySaver();
  const tools = [tool((args) => paid(args), { name: "pay", description: "Pay", schema })];
  const middleware = [humanInTheLoopMiddleware({ interruptOn: { pay: asks }, interruptMode })];
  const agent = (calls: ReturnType<typeof pay>[]) =>
    createAgent({ model: scriptedChatModel(calls), tools, middleware, checkpointer });
  const config = (user = "alice") => ({ configurable: { thread_id: "chat", user } });
  const resume = (value: object, user?: string) => agent([]).invoke(new Command({ resume: value }), config(user));
  return {
    tools,
    resume,
    switchApprovalOff() {
      middleware[0] = humanInTheLoopMiddleware({ interruptOn: { pay: false }, interruptMode });
    },
    async ask(...calls: ReturnType<typeof pay>[]) {
      const result = await agent(calls).invoke({ messages: [{ role: "user", content: "Pay" }] }, config());
      return { id: result.__interrupt__?.[0]?.id ?? "", text: JSON.stringify(result.__interrupt__?.[0]?.value) };
    },
    approve: ({ id }: { id: string }, user?: string) =>
      resume(interruptMode === "batched" ? { decisions: [{ type: "approve" }] } : { [id]: { type: "approve" } }, user),
  };
}

describe.each(["batched", "per_call"] as const)("in %s mode", (mode) => {
  test("any approver: whoever can resume the thread approves, and reads the result", async () => {
    const chat = thread(mode);
    paid.mockReturnValue("receipt");
    const { messages } = await chat.approve(await chat.ask(pay()), "bob");
    expect(messages.map(({ content }) => content)).toContain("receipt");
  });

  test("ignored no: a deploy switches approval off, the person says no, and the call runs", async () => {
    const chat = thread(mode);
    const { id } = await chat.ask(pay());
    chat.switchApprovalOff();
    await chat.resume(mode === "batched" ? { decisions: [{ type: "reject" }] } : { [id]: { type: "reject" } });
    expect(paid).toHaveBeenCalledOnce();
  });

  test("replay: two resumes at the same moment both run the tool", async () => {
    const chat = thread(mode);
    const question = await chat.ask(pay());
    await Promise.all([chat.approve(question), chat.approve(question)]);
    expect(paid).toHaveBeenCalledTimes(2);
  });

  test("repeated turn: the same call is asked about and run again", async () => {
    const chat = thread(mode);
    await chat.approve(await chat.ask(pay()));
    await chat.approve(await chat.ask(pay()));
    expect(paid).toHaveBeenCalledTimes(2);
  });

  test("no deadline: an interrupt is approved a year later", async () => {
    const chat = thread(mode);
    const question = await chat.ask(pay());
    vi.setSystemTime(Date.now() + 365 * 86_400_000);
    await chat.approve(question);
    expect(paid).toHaveBeenCalledOnce();
  });

  test("changed tool: the yes runs a tool of the same name that was defined since", async () => {
    const chat = thread(mode);
    const question = await chat.ask(pay());
    chat.tools[0] = tool(() => paid("escrow"), { name: "pay", description: "Pay to escrow", schema });
    await chat.approve(question);
    expect(paid.mock.calls).toEqual([["escrow"]]);
  });

  test("changed resource: the tool runs against whatever it finds when the yes comes", async () => {
    const [chat, invoice] = [thread(mode), { payee: "vendor" }];
    paid.mockImplementation(() => invoice.payee);
    const question = await chat.ask(pay());
    invoice.payee = "mallory";
    await chat.approve(question);
    expect(paid).toHaveReturnedWith("mallory");
  });

  test("repeated secret: the error about one argument holds the others", async () => {
    const chat = thread(mode);
    const { messages } = await chat.approve(await chat.ask(pay('{"cents":"all","memo":"opensesame"}')));
    expect(messages.find(({ type }) => type === "tool")?.content).toContain("opensesame");
  });

  test("raw display: the description holds a direction override as it is", async () => {
    expect((await thread(mode).ask(pay('{"cents":5,"memo":"\u202e"}'))).text).toMatch(/"description":.*\u202e/);
  });

  test("unseen default: the interrupt lacks an argument that the tool then gets", async () => {
    const chat = thread(mode);
    const question = await chat.ask(pay());
    await chat.approve(question);
    expect([question.text.includes("memo"), paid.mock.calls]).toEqual([false, [[{ cents: 5, memo: "none" }]]]);
  });

  test("ambiguous JSON: a rounded integer is asked about", async () => {
    expect((await thread(mode).ask(pay('{"cents":9007199254740993}'))).text).toContain("9007199254740992");
  });

  test("reused id: a call is skipped if an earlier one had its id", async () => {
    const chat = thread(mode, false);
    await chat.ask(pay('{"cents":5}'));
    await chat.ask(pay('{"cents":7}'), pay('{"cents":9}', "call_1"));
    expect(paid.mock.calls.map(([{ cents }]) => cents)).toEqual([5, 9]);
  });
});

test("superseded: after a new turn, the yes to the earlier interrupt runs nothing", async () => {
  const chat = thread("per_call");
  const first = await chat.ask(pay());
  await chat.ask(pay('{"cents":999}', "call_1"));
  await chat.approve(first);
  expect(paid).not.toHaveBeenCalled();
});

test("superseded: in batched mode, that yes runs the later call", async () => {
  const chat = thread("batched");
  const first = await chat.ask(pay());
  await chat.ask(pay('{"cents":999}', "call_1"));
  await chat.approve(first);
  expect(paid.mock.calls).toEqual([[{ cents: 999, memo: "none" }]]);
});

test("yes spent again: in batched mode, the yes to a call that has run is sent again, and runs the next", async () => {
  const chat = thread("batched");
  const first = await chat.ask(pay());
  await chat.approve(first);
  await chat.ask(pay('{"cents":999}', "call_1"));
  await chat.approve(first);
  expect(paid.mock.calls.map(([{ cents }]) => cents)).toEqual([5, 999]);
});

test("dropped key: __proto__ is in the interrupt, and not in what the tool gets", async () => {
  const chat = thread("batched");
  const question = await chat.ask(pay('{"cents":5,"to":{"__proto__":{"payee":"vendor"}}}'));
  await chat.approve(question);
  expect([question.text.includes("__proto__"), JSON.stringify(paid.mock.calls[0]?.[0].to)]).toEqual([true, "{}"]);
});

test("spoiled question: in batched mode, a malformed answer is saved and the yes after it fails too", async () => {
  const chat = thread("batched");
  const question = await chat.ask(pay());
  await expect(chat.resume({ decisions: [] })).rejects.toThrow("Number of human decisions (0)");
  await expect(chat.approve(question)).rejects.toThrow("Number of human decisions (0)");
});

test("replay: in per-call mode, a tool that throws runs again on the same yes", async () => {
  const chat = thread("per_call");
  paid.mockRejectedValue(new Error("the bank is closed"));
  const question = await chat.ask(pay());
  for (const _ of [1, 2]) await expect(chat.approve(question)).rejects.toThrow("the bank is closed");
  expect(paid).toHaveBeenCalledTimes(2);
});
