/** What is particular to the OpenAI Agents integration. */
import { Agent, Runner, RunState, tool } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { createGate, type Gate } from "../../../src/host/index.ts";
import { deliverAnswers, gatedTools, questionsFor } from "../../../src/integrations/openai-agents.ts";
import "../frameworks/openai-agents.ts";
import { alice, billing, bob, principal, setup } from "./billing.ts";

const pay = (args: string | { cents: number } = { cents: 5 }) =>
  functionCall("pay", args, { callId: crypto.randomUUID() });
const done = [assistantMessage("Done.")];
const turn = () => ({ context: { countersign: { turn: "message-1" } } });
const caller = { principal, by: alice };

/** An agent whose model gives these responses, run as far as it goes. */
async function started(gate: Gate, responses = [[pay()]], others: Agent["tools"] = []) {
  const model = new ScriptedModel([...responses, done]);
  const runner = new Runner({ model });
  const agent = new Agent({ name: "Billing", tools: [...gatedTools(gate, { principal, context: "r-7" }), ...others] });
  const { state } = await runner.run(agent, "Pay", turn());
  const read = () => JSON.stringify(model.lastCall?.request.input);
  return { agent, runner, state, model, read, resume: () => runner.run(agent, state) };
}

const approving = (questions: { reference: string }[]) =>
  questions.map(({ reference }) => ({ reference, approved: true }));

/** Loads a paused run, says yes to its one question, and lets it go on. */
async function approveAndResume(gate: Gate, agent: Agent, saved: string) {
  const state = await RunState.fromString<ReturnType<typeof turn>["context"], typeof agent>(agent, saved);
  const questions = await questionsFor(gate, { state, ...caller });
  expect(questions).toHaveLength(1);
  await deliverAnswers(gate, { state, ...caller, answers: approving(questions) });
  return new Runner().run(agent, state);
}

test("the model is told the tool's schema and never the reference, and the tool gets the request's context", async () => {
  const { gate, paid } = billing();
  const { state, model, read, resume } = await started(gate);
  const questions = await questionsFor(gate, { state, ...caller });
  await deliverAnswers(gate, { state, ...caller, answers: approving(questions) });
  await resume();
  expect(model.firstCall?.request.tools).toMatchObject([{ name: "pay", parameters: { required: ["cents"] } }]);
  expect(read()).not.toContain(questions[0]?.prompt.id);
  expect(paid.mock.calls).toEqual([[10, "r-7"]]);
});

test("the SDK's own yes runs nothing, and a loop that gives it to everything ends", async () => {
  const { gate, paid } = billing();
  const { state, resume, read } = await started(gate, [[pay()], [pay()], [pay()]]);
  for (const item of state.getInterruptions()) state.approve(item);
  expect((await resume()).interruptions).toEqual([]);
  expect(read().match(/confirmation_required/g)).toHaveLength(3);
  expect([paid.mock.calls.length, (await gate.human.pending(alice)).length]).toEqual([0, 1]);
});

test("the SDK's own no goes to the gate with its message, even after a supervisor's yes", async () => {
  for (const [approver, status] of [
    [alice, "declined"],
    [bob, "withdrawn"],
  ] as const) {
    const { gate, paid, approveElsewhere } = billing({ verdict: "confirm", approver: approver.subject });
    const { state, resume, read } = await started(gate);
    await approveElsewhere(bob);
    for (const item of state.getInterruptions()) state.reject(item, { message: "Too much" });
    await deliverAnswers(gate, { state, ...caller });
    await resume();
    expect(read()).toMatch(new RegExp(`${status}: .*Too much`));
    expect(paid).not.toHaveBeenCalled();
  }
});

test.each([{ args: { cents: 1 } }, { reason: "but only half" }])("a yes with %j is refused", async (more) => {
  const { gate } = billing();
  const { state } = await started(gate);
  const answers = approving(await questionsFor(gate, { state, ...caller })).map((yes) => ({ ...yes, ...more }));
  const delivered = await deliverAnswers(gate, { state, ...caller, answers });
  expect(delivered).toMatchObject({ results: [{ refusal: "not_affirmative" }], canResume: false });
});

test("a supervisor can answer through the paused run, and a stranger can neither see nor answer", async () => {
  const { gate, paid } = billing({ verdict: "confirm", approver: "bob" });
  const { state, resume } = await started(gate);
  const answers = approving(await questionsFor(gate, { state, principal, by: bob }));
  const stranger = { state, principal, by: { ...bob, tenant: "globex" } };
  expect(await questionsFor(gate, stranger)).toEqual([]);
  expect(await deliverAnswers(gate, { ...stranger, answers })).toMatchObject({ canResume: false });
  expect(await deliverAnswers(gate, { state, principal, by: bob, answers })).toMatchObject({ canResume: true });
  await resume();
  expect(paid).toHaveBeenCalledOnce();
});

test("a saved state that is resumed twice repeats neither the call nor the one after it", async () => {
  const { gate, paid } = billing(({ args }) => (args.cents > 100 ? "confirm" : "allow"));
  const first = await started(gate, [[pay()], [pay({ cents: 500 })]]);
  const saved = first.state.toString();
  const answers = approving(await questionsFor(gate, { state: first.state, ...caller }));
  for (const _delivery of [1, 2]) {
    const state = await RunState.fromString(first.agent, saved);
    await deliverAnswers(gate, { state, ...caller, answers });
    await new Runner({ model: new ScriptedModel([[pay()], done]) }).run(first.agent, state);
  }
  expect(paid.mock.calls.map(([cents]) => cents)).toEqual([10, 1000, 10]);
});

test("a streamed run pauses and resumes alike", async () => {
  const { gate, paid } = billing();
  const runner = new Runner({ model: new ScriptedModel([[pay()], done]) });
  const agent = new Agent({ name: "Billing", tools: gatedTools(gate, { principal }) });
  const { state, completed } = await runner.run(agent, "Pay", { ...turn(), stream: true });
  await completed;
  const answers = approving(await questionsFor(gate, { state, ...caller }));
  await deliverAnswers(gate, { state, ...caller, answers });
  await (await runner.run(agent, state, { stream: true })).completed;
  expect(paid).toHaveBeenCalledOnce();
});

test("a helper agent's question reaches the person, and each yes resumes the helper in another process", async () => {
  const { gate, paid } = billing();
  const delegate = () => [functionCall("refunds", { input: "Refund" }, { callId: crypto.randomUUID() })];
  const [outer, inner] = [
    [delegate(), delegate(), done],
    [[pay()], [pay()], done, [pay()], done],
  ].map((responses) => new ScriptedModel(responses));
  const agentOf = () => {
    const helper = new Agent({ name: "Refunds", model: inner, tools: gatedTools(gate, { principal }) });
    return new Agent({ name: "Support", model: outer, tools: [helper.asTool({ toolName: "refunds" })] });
  };
  let result = await new Runner().run(agentOf(), "Refund", turn());
  for (const runs of [0, 1, 2]) {
    expect(paid).toHaveBeenCalledTimes(runs);
    const agent = agentOf();
    result = await approveAndResume(gate, agent, result.state.toString());
  }
  expect([paid.mock.calls.length, result.finalOutput]).toEqual([3, "Done."]);
});

describe("helpers that make the same call under the same reused id", () => {
  function delegating(gate: Gate, steps: string[][]) {
    const helpers = ["first", "second"].map((name) => {
      const model = new ScriptedModel([[functionCall("pay", { cents: 5 }, { callId: "call_0" })], done]);
      return new Agent({ name, model, tools: gatedTools(gate, { principal }) }).asTool({ toolName: name });
    });
    const calls = steps.map((names) => names.map((name) => functionCall(name, { input: "Pay" }, { callId: name })));
    return new Agent({ name: "Support", model: new ScriptedModel([...calls, done]), tools: helpers });
  }
  const orders = [
    { order: "in turn", steps: [["first"], ["second"]] },
    { order: "at once", steps: [["first", "second"]] },
  ];

  test.each(orders)("$order each run it, and not again when the turn is sent again", async ({ steps }) => {
    const { gate, paid } = billing("allow");
    for (const _delivery of [1, 2]) {
      await new Runner().run(delegating(gate, steps), "Pay twice", turn());
      expect(paid).toHaveBeenCalledTimes(2);
    }
  });

  test.each(orders)("$order each need their own yes", async ({ steps }) => {
    const { gate, paid } = billing();
    const agent = delegating(gate, steps);
    let result = await new Runner().run(agent, "Pay twice", turn());
    for (const runs of [0, 1]) {
      expect(paid).toHaveBeenCalledTimes(runs);
      result = await approveAndResume(gate, agent, result.state.toString());
    }
    expect([paid.mock.calls.length, result.finalOutput]).toEqual([2, "Done."]);
  });

  test("are told that it has not run again, where the SDK takes its earlier yes for the second", async () => {
    const { gate, paid } = billing();
    const paying = [functionCall("pay", { cents: 5 }, { callId: "call_0" })];
    const model = new ScriptedModel([paying, done, paying, done]);
    const helper = new Agent({ name: "Refunds", model, tools: gatedTools(gate, { principal }) });
    const delegate = (callId: string) => [functionCall("refunds", { input: "Pay" }, { callId })];
    const { state, resume } = await started(
      gate,
      [delegate("1"), delegate("2")],
      [helper.asTool({ toolName: "refunds" })],
    );
    await deliverAnswers(gate, {
      state,
      ...caller,
      answers: approving(await questionsFor(gate, { state, ...caller })),
    });
    await resume();
    expect(paid).toHaveBeenCalledOnce();
    expect(JSON.stringify(model.lastCall?.request.input)).toContain("has not run again");
  });
});

describe.each(["as it is", "saved and restored"])("a state that is resumed again, %s,", (how) => {
  test.each(["fails", "is aborted"])("repeats no call after the run %s beside it", async (fault) => {
    const { gate, paid } = billing();
    const stop = new AbortController();
    const execute = vi.fn().mockImplementationOnce(async () => {
      await vi.waitFor(() => expect(paid).toHaveBeenCalled());
      if (fault === "is aborted") stop.abort();
      throw new Error("down");
    });
    const definition = { name: "other", description: "Other", parameters: z.object({}), needsApproval: true };
    const other = tool({ ...definition, errorFunction: null, execute });
    const { agent, runner, state } = await started(
      gate,
      [[pay(), functionCall("other", {}, { callId: "a" })]],
      [other],
    );
    await deliverAnswers(gate, {
      state,
      ...caller,
      answers: approving(await questionsFor(gate, { state, ...caller })),
    });
    for (const item of state.getInterruptions()) state.approve(item);
    await expect(runner.run(agent, state, { signal: stop.signal })).rejects.toThrow();
    const restore = RunState.fromString<ReturnType<typeof turn>["context"], typeof agent>;
    const again = how === "as it is" ? state : await restore(agent, state.toString());
    await runner.run(agent, again);
    expect([paid.mock.calls.length, await gate.human.pending(alice)]).toEqual([1, []]);
  });
});

test("another tool's interruption is left to the application", async () => {
  const execute = vi.fn();
  const other = tool({ name: "other", description: "Other", parameters: z.object({}), needsApproval: true, execute });
  const { gate } = billing();
  const { state } = await started(gate, [[functionCall("other", {}, { callId: "a" })]], [other]);
  expect(await deliverAnswers(gate, { state, ...caller })).toEqual({ results: [], canResume: false });
});

describe.each(["confirm", "allow"] as const)("under %s", (risk) => {
  test.each([
    ['{"cents":9,"cents":5}', "refused: "],
    ["[5]", "refused: "],
    ['{"cents":', "valid JSON"],
  ])("%s is put to nobody, and the model is told", async (args, told) => {
    const { gate, paid } = billing(risk);
    const { state, resume, read } = await started(gate, [[pay(args)]]);
    expect(await questionsFor(gate, { state, ...caller })).toEqual([]);
    if ((await deliverAnswers(gate, { state, ...caller })).canResume) await resume();
    expect(read()).toContain(told);
    expect([paid.mock.calls, await gate.human.pending(alice)]).toEqual([[], []]);
  });
});

test("a run that does not name its turn fails, and says how", async () => {
  const { gate, paid } = billing("allow");
  const agent = new Agent({ name: "Billing", tools: gatedTools(gate, { principal }) });
  const run = new Runner({ model: new ScriptedModel([[pay()]]) }).run(agent, "Pay");
  await expect(run).rejects.toThrow("{ countersign: { turn: message.id } }");
  expect(paid).not.toHaveBeenCalled();
});

test("a tool that takes no object is refused at once", () => {
  const tools = { pay: { description: "Pay", schema: z.string(), run() {} } };
  const gate = createGate({ ...setup(), tools, risk: { pay: "allow" } });
  expect(() => gatedTools(gate, { principal })).toThrow(
    "the tool pay cannot be served: expected a schema of an object",
  );
});
