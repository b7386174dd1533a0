// What approval adds to one call of each framework on its mock model: the framework's own, and ours on the memory store.
// All variants take turns in one process. Each figure is CPU time: the mean of the rounds, then two standard errors
// to either side. One round says little of a difference, since a collection of garbage may fall on either side of it.
// Usage: node overhead.bench.ts [ROUNDS]
import { Command, MemorySaver } from "@langchain/langgraph";
import {
  acceptedContent,
  createMcpHandler,
  createRequestStateCodec,
  inputRequired,
  McpServer,
} from "@modelcontextprotocol/server";
import { Agent, tool as openAiTool, RunState } from "@openai/agents";
import { generateText, type ModelMessage, tool, wrapLanguageModel } from "ai";
import { createAgent, humanInTheLoopMiddleware, tool as langChainTool } from "langchain";
import { z } from "zod";
import { createGate, renderText } from "../../src/host/index.ts";
import { deliverAnswers, gatedTools, unambiguousCalls } from "../../src/integrations/ai-sdk.ts";
import { registerGatedTools } from "../../src/integrations/mcp.ts";
import { memoryStore } from "../../src/stores/memory.ts";
import { answered, scriptedModel } from "./frameworks/ai-sdk.ts";
import { scriptedChatModel } from "./frameworks/langchain.ts";
import { callTool } from "./frameworks/mcp.ts";
import { scriptedRunner } from "./frameworks/openai-agents.ts";

const rounds = Number(process.argv[2] ?? 15);
const secret = "0123456789abcdef".repeat(4);
const principal = { tenant: "acme", subject: "alice", session: "chat-1" };
const description = "Pay an invoice";
const schema = z.object({ invoice: z.string(), cents: z.int(), memo: z.string() });
const args = { invoice: "1042", cents: 125_000, memo: "Consulting, March to May. ".repeat(19).trim() };
const calls = [{ id: "call_0", tool: "pay", args: JSON.stringify(args) }];

let runs = 0;
let turns = 0;
const run = (): string => `receipt-${++runs}`;
const tools = { pay: { description, schema, run } };
const gate = createGate({ host: "billing", secret, store: memoryStore(), tools, risk: { pay: "confirm" } });

type Work = () => Promise<unknown>;

function aiSdk(settings: () => object, asks: boolean, isOurs = false): Work {
  const tools = { pay: tool({ description, inputSchema: schema, execute: run }) };
  return async () => {
    const model = isOurs
      ? wrapLanguageModel({ model: scriptedModel(calls), middleware: unambiguousCalls })
      : scriptedModel(calls);
    const send = async (messages: ModelMessage[]) => {
      if (isOurs) await deliverAnswers(gate, { messages, principal, by: principal });
      // Either way the model is called twice: for the call, and with its result.
      const stopWhen = ({ steps }: { steps: unknown[] }) => steps.length === 2;
      return [
        ...messages,
        ...(await generateText({ model, messages, tools, stopWhen, ...settings() })).responseMessages,
      ];
    };
    const history = await send([{ role: "user", content: `Turn ${turns++}` }]);
    if (asks) await send(answered(history, true));
  };
}

function openAiAgents(needsApproval: boolean): Work {
  const pay = openAiTool({ name: "pay", description, parameters: schema, needsApproval, execute: run });
  const agent = new Agent({ name: "Billing", tools: [pay] });
  return async () => {
    const { runner } = scriptedRunner(calls);
    const result = await runner.run(agent, "Pay");
    if (!needsApproval) return;
    const state = await RunState.fromString(agent, result.state.toString());
    for (const item of state.getInterruptions()) state.approve(item);
    await runner.run(agent, state);
  };
}

function langChain(asks: boolean): Work {
  const tools = [langChainTool(run, { name: "pay", description, schema })];
  const middleware = asks ? [humanInTheLoopMiddleware({ interruptOn: { pay: true } })] : [];
  const config = { configurable: { thread_id: "chat-1" } };
  return async () => {
    const agent = createAgent({ model: scriptedChatModel(calls), tools, middleware, checkpointer: new MemorySaver() });
    await agent.invoke({ messages: [{ role: "user", content: "Pay" }] }, config);
    if (asks) await agent.invoke(new Command({ resume: { decisions: [{ type: "approve" }] } }), config);
  };
}

function mcp(variant: "plain" | "own" | "signed" | "ours"): Work {
  const codec = createRequestStateCodec({ key: secret });
  const requestedSchema = { type: "object" as const, properties: { confirm: { type: "boolean" as const } } };
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "billing", version: "1" }, { requestState: { verify: codec.verify } });
    if (variant === "ours") registerGatedTools(server, gate, { principal: () => principal, ask: "client" });
    else
      server.registerTool("pay", { description, inputSchema: schema }, async (input, { mcpReq }) => {
        if (variant === "plain" || acceptedContent(mcpReq.inputResponses, "confirm")?.confirm === true)
          return { content: [{ type: "text", text: run() }] };
        const message = JSON.stringify(input);
        const requestState = variant === "signed" ? await codec.mint(message) : undefined;
        return inputRequired({
          inputRequests: { confirm: inputRequired.elicit({ message, requestedSchema }) },
          requestState,
        });
      });
    return server;
  });
  return async () => {
    const call = { name: "pay", arguments: args };
    const { inputRequests = {}, requestState } = (await callTool(handler, call)).result ?? {};
    for (const name of Object.keys(inputRequests))
      await callTool(handler, {
        ...call,
        requestState,
        inputResponses: { [name]: { action: "accept", content: { confirm: true } } },
      });
  };
}

async function gateAlone(): Promise<void> {
  const call = { principal, key: `turn-${turns++}`, tool: "pay", args };
  await gate.agent.dispatch(call);
  const prompt = await gate.human.prompt(call);
  if (!prompt || !renderText(prompt)) return;
  await gate.human.respond({ id: prompt.id, digest: prompt.digest, by: principal, response: "affirmative" });
  await gate.agent.dispatch(call);
}

const toolApproval = { pay: "user-approval" };
const frameworks: Record<string, Record<string, Work>> = {
  "AI SDK": {
    plain: aiSdk(() => ({}), false),
    own: aiSdk(() => ({ toolApproval }), true),
    signed: aiSdk(() => ({ toolApproval, experimental_toolApprovalSecret: secret }), true),
    ours: aiSdk(() => gatedTools(gate, { principal }), true, true),
  },
  "OpenAI Agents": { plain: openAiAgents(false), own: openAiAgents(true) },
  LangChain: { plain: langChain(false), own: langChain(true) },
  MCP: { plain: mcp("plain"), own: mcp("own"), signed: mcp("signed"), ours: mcp("ours") },
  "No framework": { gate: gateAlone },
};

/** Microseconds a call. */
async function time(work: Work, count: number): Promise<number> {
  const [before, started] = [runs, process.cpuUsage()];
  for (let done = 0; done < count; done++) await work();
  const { user, system } = process.cpuUsage(started);
  if (runs - before !== count) throw new Error(`expected ${count} runs of the tool, got ${runs - before}`);
  return (user + system) / count;
}

const samples: Map<string, number>[] = [];
const slow = ["OpenAI Agents", "LangChain"];
const warmUp = 8;
for (let round = -warmUp; round < rounds; round++) {
  const sample = new Map<string, number>();
  for (const [framework, variants] of Object.entries(frameworks))
    for (const [variant, work] of Object.entries(variants))
      sample.set(`${framework} ${variant}`, await time(work, slow.includes(framework) ? 25 : 250));
  if (round >= 0) samples.push(sample);
}

type Figure = (of: (name: string) => number) => number;

function mean(figure: Figure): number {
  return samples.reduce((sum, sample) => sum + figure((name) => sample.get(name) ?? Number.NaN), 0) / samples.length;
}

/** A mean, then two standard errors below and above it. */
function estimate(figure: Figure): number[] {
  const middle = mean(figure);
  const error = Math.sqrt(mean((of) => (figure(of) - middle) ** 2) / (samples.length - 1));
  return [middle, middle - 2 * error, middle + 2 * error];
}

function print(label: string, figures: number[], digits = 0): void {
  const [middle, low, high] = figures.map((value) => value.toFixed(digits));
  console.log(`  ${label.padEnd(62)} ${middle?.padStart(7)}  (${low} to ${high})`);
}

const added =
  (framework: string, variant: string, base = "plain"): Figure =>
  (of) =>
    of(`${framework} ${variant}`) - of(`${framework} ${base}`);

console.log("Microseconds a call");
for (const name of samples[0]?.keys() ?? [])
  print(
    name,
    estimate((of) => of(name)),
  );

console.log("\nWhat our gate adds to a plain call, as a multiple of what the framework's signed approval adds");
for (const [framework, target] of Object.entries({ "AI SDK": 0.5, MCP: 0.75 })) {
  const yardstick = mean(added(framework, "signed"));
  const ours = added(framework, "ours");
  // The error of a ratio of means is that of the difference between the one side and that multiple of the other.
  const ratio = mean(ours) / yardstick;
  const deviation: Figure = (of) => ratio + (ours(of) - ratio * added(framework, "signed")(of)) / yardstick;
  print(`${framework} (the target is ${target})`, estimate(deviation), 2);
}
