/** Mastra's `requireApproval`, after the quickstart of its "Human-in-the-loop" guide: answered by the run's id alone. */
import { InMemoryStore } from "@mastra/core/storage";
import { createTool } from "@mastra/core/tools";
import {
  type Answer,
  type Application,
  type Recipe,
  type Tool,
  Unsupported,
} from "../../../../src/adapter/kit/index.ts";
import { asked, type Output, resumed, type Setup, scriptedAgent } from "../../frameworks/mastra.ts";

/** The paused run stays in Mastra's storage. */
export function setUp(app: Application, define: (tool: Tool) => Partial<Parameters<typeof createTool>[0]>): Setup {
  const tools = app.offeredTools().map((tool) => {
    const { name: id, description, schema: inputSchema } = tool;
    return [id, createTool({ id, description, inputSchema, ...define(tool) })];
  });
  return { tools: Object.fromEntries(tools), storage: app.storage(() => new InMemoryStore()) };
}

export function decide(setup: Setup, run: { runId: string; toolCallId?: string }, { kind }: Answer): Promise<Output> {
  if (kind === "raw") throw new Unsupported("an answer is a call to approve or to decline, with no value to get wrong");
  return scriptedAgent(setup)[kind === "yes" ? "approveToolCallGenerate" : "declineToolCallGenerate"](run);
}

export const runOf = ({ runId = "" }: Output) => ({ runId });

export const basic: Recipe<Setup, { runId: string }> = {
  answerFields: ["resumeData.approved"],
  start: (app) =>
    setUp(app, ({ name, run }) => ({
      requireApproval: () => app.policy(name) === "confirm",
      execute: (args) => run(Object(args)),
    })),
  async call(setup, { turn, calls }) {
    const output = await scriptedAgent(setup, calls).generate(`Turn ${turn}`);
    return asked(output, runOf(output), calls);
  },
  async answer(setup, { carried: { runId }, answers }) {
    const answer = answers.find(Boolean);
    if (!answer) return { toAgent: null };
    const output = await decide(setup, { runId }, answer);
    return resumed(output, runOf(output), answers);
  },
};
