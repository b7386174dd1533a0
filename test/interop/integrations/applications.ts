/** The same chat through each integration, written as its page says, with a model whose call ids are random. */
import { randomUUID } from "node:crypto";
import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { Command, MemorySaver } from "@langchain/langgraph";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { Agent, Runner, RunState } from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";
import { generateText, type ModelMessage, stepCountIs } from "ai";
import { createAgent, isToolApprovalInterrupt } from "langchain";
import { onTestFinished } from "vitest";
import type { Gate } from "../../../src/host/index.ts";
import * as aiSdk from "../../../src/integrations/ai-sdk.ts";
import * as langChain from "../../../src/integrations/langchain.ts";
import { callKeyMeta, registerGatedTools } from "../../../src/integrations/mcp.ts";
import * as openAi from "../../../src/integrations/openai-agents.ts";
import { assistantParts, modelCalling } from "../frameworks/ai-sdk.ts";
import "../frameworks/langchain.ts";
import "../frameworks/openai-agents.ts";
import { alice as by, principal } from "./billing.ts";

export interface Call {
  readonly tool: string;
  readonly args: Record<string, unknown>;
}

export interface Script {
  /** The model's responses. */
  readonly steps: readonly (readonly Call[])[];
  /** Alice, at the chat. She says yes unless told otherwise. */
  person?(question: string): Reply | Promise<Reply>;
  /** A line that the route adds after each answer. */
  context?(): string;
  readonly retry?: number;
  /** Whether an MCP client names its calls. */
  readonly isNamed?: boolean;
}
type Reply = { readonly approved: boolean; readonly reason?: string; readonly grant?: boolean };

export interface Chat {
  /** Each question that Alice was asked. */
  readonly asked: string[];
  /** The tool results in the model's latest request. An image is `<type data>`. */
  read(): string[];
  /** What happens when the call may have been answered elsewhere: the run is woken, or the model calls again. */
  later(): Promise<void>;
}

type Application = (gate: Gate, script: Script) => Promise<Chat>;

/** The parts that all four share. */
function playing({ steps, person = () => ({ approved: true }) }: Script) {
  const remaining = [...steps];
  const asked: string[] = [];
  return {
    asked,
    nextCalls: () => (remaining.shift() ?? []).map((call) => ({ ...call, id: randomUUID() })),
    callAgain: () => remaining.push(...steps.slice(-1)),
    ask(question: string): Reply | Promise<Reply> {
      if (asked.push(question) > 20) throw new Error("the person is asked in a loop");
      return person(question);
    },
  };
}

const throughAiSdk: Application = async (gate, script) => {
  const { asked, nextCalls, callAgain, ask } = playing(script);
  const model = modelCalling(() => nextCalls().map((call) => ({ ...call, args: JSON.stringify(call.args) })));
  const history: ModelMessage[] = [];
  async function say(content: string): Promise<void> {
    history.push({ role: "user", content });
    for (let context: ModelMessage[] = []; ; ) {
      const messages = [...history, ...context];
      await aiSdk.deliverAnswers(gate, { messages, principal, by });
      const settings = aiSdk.gatedTools(gate, { principal, retry: script.retry });
      const { responseMessages } = await generateText({ model, messages, stopWhen: stepCountIs(20), ...settings });
      history.push(...responseMessages);
      const content = [];
      for (const part of assistantParts(responseMessages)) {
        if (part.type !== "tool-approval-request" || part.isAutomatic) continue;
        const { approvalId, reason = "" } = part;
        content.push({ type: "tool-approval-response" as const, approvalId, ...(await ask(reason)) });
      }
      if (content.length === 0) return;
      history.push({ role: "tool", content });
      context = script.context ? [{ role: "user", content: script.context() }] : [];
    }
  }
  await say("Go");
  return {
    asked,
    read: () =>
      (model.doGenerateCalls.at(-1)?.prompt ?? [])
        .flatMap(({ role, content }) => (role === "tool" ? content : []))
        .flatMap((part) => (part.type === "tool-result" ? part.output : []))
        .map((output) => {
          if (output.type === "execution-denied") return output.reason ?? "";
          if (output.type === "json" || output.type === "error-json") return JSON.stringify(output.value);
          if (output.type !== "content") return output.value.replace(/^CallError: /, "");
          const image = (part: (typeof output.value)[number]) =>
            part.type === "file" && part.data.type === "data" && `<${part.mediaType} ${part.data.data}>`;
          return output.value.map((part) => (part.type === "text" ? part.text : image(part))).join("\n");
        }),
    later() {
      callAgain();
      return say("And now?");
    },
  };
};

const throughOpenAiAgents: Application = async (gate, script) => {
  const { asked, nextCalls, ask } = playing(script);
  const respond = () => {
    const calls = nextCalls().map(({ tool, args, id }) => functionCall(tool, args, { callId: id }));
    return calls.length > 0 ? calls : [assistantMessage("Done.")];
  };
  const model = new ScriptedModel(Array.from({ length: 20 }, () => modelResponder(respond)));
  const runner = new Runner({ model });
  const agentOf = () =>
    new Agent({ name: "Agent", tools: openAi.gatedTools(gate, { principal, retry: script.retry }) });
  const options = { context: { countersign: { turn: "message-1" } }, maxTurns: 20 };
  let saved = (await runner.run(agentOf(), "Go", options)).state.toString();
  async function later(): Promise<void> {
    for (;;) {
      const agent = agentOf();
      const state = await RunState.fromString(agent, saved);
      const answers = [];
      for (const { text, reference } of await openAi.questionsFor(gate, { state, principal, by }))
        answers.push({ reference, ...(await ask(text)) });
      if (!(await openAi.deliverAnswers(gate, { state, principal, by, answers })).canResume) return;
      if (script.context) state.addInput(script.context());
      saved = (await runner.run(agent, state)).state.toString();
    }
  }
  await later();
  return {
    asked,
    later,
    read() {
      const input = model.lastCall?.request.input;
      return (Array.isArray(input) ? input : []).flatMap((item) => {
        if (item.type !== "function_call_result" || typeof item.output === "string") return [];
        const parts = [item.output].flat().map((part) => {
          if ("text" in part) return part.text;
          return "image" in part && String(part.image).replace(/^data:(.*);base64,(.*)$/, "<$1 $2>");
        });
        return parts.join("\n");
      });
    },
  };
};

const throughLangChain: Application = async (gate, script) => {
  const { asked, nextCalls, ask } = playing(script);
  const model = fakeModel();
  const respond = () =>
    new AIMessage({ content: "", tool_calls: nextCalls().map(({ tool, ...call }) => ({ ...call, name: tool })) });
  for (let count = 0; count < 20; count++) model.respond(respond);
  const middleware = [langChain.gateMiddleware(gate, { principal: () => principal, retry: script.retry })];
  const agent = createAgent({ model, middleware, checkpointer: new MemorySaver() });
  const config = { configurable: { thread_id: principal.session }, recursionLimit: 50 };
  let interrupts = (await agent.invoke({ messages: [new HumanMessage("Go")] }, config)).__interrupt__ ?? [];
  async function later(): Promise<void> {
    for (;;) {
      const decisions: Record<string, langChain.Decision> = {};
      for (const { id = "", value } of interrupts.filter(isToolApprovalInterrupt)) {
        const { approved, reason, grant } = await ask(value.description);
        decisions[id] = approved ? { type: "approve", grant } : { type: "reject", message: reason };
      }
      const { resume } = await langChain.deliverAnswers(gate, { interrupts, decisions, principal, by });
      if (!resume) return;
      const update = script.context && { messages: [new HumanMessage(script.context())] };
      interrupts = (await agent.invoke(new Command({ resume, update }), config)).__interrupt__ ?? [];
    }
  }
  await later();
  return {
    asked,
    later,
    read: () =>
      (model.calls.at(-1)?.messages ?? [])
        .filter(({ type }) => type === "tool")
        .map(({ contentBlocks }) =>
          contentBlocks.map((block) => (block.type === "image" ? `<${block.mimeType} ${block.data}>` : block.text)),
        )
        .map((parts) => parts.join("\n")),
  };
};

const throughMcp: Application = async (gate, script) => {
  const { asked, nextCalls, callAgain, ask } = playing(script);
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "server", version: "1" });
    registerGatedTools(server, gate, { principal: () => principal, ask: "client", wait: 0, retry: script.retry });
    return server;
  });
  const capabilities = { elicitation: { form: {} } };
  const client = new Client({ name: "client", version: "1" }, { capabilities, versionNegotiation: { mode: "auto" } });
  client.setRequestHandler("elicitation/create", async ({ params }) => {
    const { approved, ...more } = await ask(params.message);
    const offered = "requestedSchema" in params ? params.requestedSchema.properties : {};
    const filled = Object.entries({ confirm: approved, ...more }).filter(([name]) => name in offered);
    return { action: "accept", content: Object.fromEntries(filled) };
  });
  const fetch = (url: string | URL, init?: RequestInit) => handler.fetch(new Request(url, init));
  await client.connect(new StreamableHTTPClientTransport(new URL("http://localhost/mcp"), { fetch }));
  onTestFinished(() => client.close());
  // From now on the client checks each result against its tool's output schema.
  await client.listTools();

  const read: string[] = [];
  async function play(): Promise<void> {
    for (let calls = nextCalls(); calls.length > 0; calls = nextCalls()) {
      for (const { tool, args } of calls) {
        const _meta = script.isNamed ? { [callKeyMeta]: `call-${read.length}` } : undefined;
        const { content } = await client.callTool({ name: tool, arguments: args, _meta });
        const image = (part: (typeof content)[number]) => part.type === "image" && `<${part.mimeType} ${part.data}>`;
        read.push(content.map((part) => (part.type === "text" ? part.text : image(part))).join("\n"));
      }
    }
  }
  await play();
  return {
    asked,
    read: () => read,
    later() {
      callAgain();
      return play();
    },
  };
};

export const applications = Object.entries({
  "AI SDK": throughAiSdk,
  "OpenAI Agents": throughOpenAiAgents,
  LangChain: throughLangChain,
  MCP: throughMcp,
});
