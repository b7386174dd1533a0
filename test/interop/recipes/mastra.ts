/** Mastra's own approvals, after its "Human-in-the-loop" guide for agents. The paused run stays in its storage. */
import type { Agent } from "@mastra/core/agent";
import { InMemoryStore } from "@mastra/core/storage";
import { createTool } from "@mastra/core/tools";
import { z } from "zod";
import {
  type Answer,
  type Application,
  type Asked,
  type Call,
  type Principal,
  type Resumed,
  type Tool,
  Unsupported,
} from "../../../src/adapter/kit/index.ts";
import { type Setup, scriptedAgent } from "../frameworks/mastra.ts";
import { offeredTools, type Recipe } from "./recipe.ts";

type Output = Awaited<ReturnType<Agent["generate"]>>;
type Run = { runId: string; toolCallId?: string };

function setUp(app: Application, define: (tool: Tool) => Partial<Parameters<typeof createTool>[0]>): Setup {
  const tools = offeredTools(app).map((tool) => {
    const { name: id, description, schema: inputSchema } = tool;
    return [id, createTool({ id, description, inputSchema, ...define(tool) })];
  });
  return { tools: Object.fromEntries(tools), storage: app.storage(() => new InMemoryStore()) };
}

/** Mastra asks about one call at a time. Of calls that share an id it keeps the last, so its own list can be short. */
function outcome({ runId = "", suspendPayload, toolCalls, response }: Output, calls?: readonly Call[]) {
  const { toolCallId, toolName, args } = suspendPayload ?? {};
  const ids = calls?.map(({ id }) => id) ?? toolCalls.map(({ payload }) => payload.toolCallId);
  const shown = ids.map((_, at) => (at === ids.lastIndexOf(toolCallId) ? JSON.stringify({ toolName, args }) : null));
  const results = response.messages?.flatMap((message) => (message.role === "tool" ? message.content : []));
  return { shown, carried: { runId }, toAgent: results?.map((result) => "output" in result && result.output) };
}

/** What came of an answer: only a run that has paused again has anything more to show and carry. */
function resumed<Carried>(next: Asked<Carried>, { length }: readonly unknown[]): Resumed<Carried> {
  const shown = [...Array(length - next.shown.length).fill(null), ...next.shown];
  return shown.some(Boolean) ? { ...next, shown } : { toAgent: next.toAgent };
}

function decide(setup: Setup, run: Run, { kind }: Answer): Promise<Output> {
  if (kind === "raw") throw new Unsupported("an answer is a call to approve or to decline, with no value to get wrong");
  return scriptedAgent(setup)[kind === "yes" ? "approveToolCallGenerate" : "declineToolCallGenerate"](run);
}

/** The guide's quickstart: `requireApproval`, answered by the run's id alone. */
export const basic: Recipe<Setup, Run> = {
  answerFields: ["resumeData.approved"],
  start: (app) =>
    setUp(app, ({ name, run }) => ({
      requireApproval: () => app.policy(name) === "confirm",
      execute: (args) => run(Object(args)),
    })),
  call: async (setup, { turn, calls }) => outcome(await scriptedAgent(setup, calls).generate(`Turn ${turn}`), calls),
  async answer(setup, { carried: { runId }, answers }) {
    const answer = answers.find(Boolean);
    return answer ? resumed(outcome(await decide(setup, { runId }, answer)), answers) : { toAgent: null };
  },
};

/** "Approval using `suspend()`": the tool pauses itself, until it is resumed with `approved`. */
export const suspend: Recipe<Setup, Run> = {
  ...basic,
  start: (app) =>
    setUp(app, ({ name, run }) => ({
      resumeSchema: z.object({ approved: z.boolean() }),
      suspendSchema: z.object({ reason: z.string() }),
      async execute(args, { agent }) {
        const mayRun = app.policy(name) !== "confirm" || Object(agent?.resumeData).approved;
        return mayRun ? run(Object(args)) : agent?.suspend({ reason: "Approval required." });
      },
    })),
  async answer(setup, { carried: { runId }, answers }) {
    const answer = answers.find(Boolean);
    if (!answer) return { toAgent: null };
    return resumed(outcome(await scriptedAgent(setup).resumeGenerate({ approved: answer.value }, { runId })), answers);
  },
};

const fingerprintOf = (toolName: string, args: unknown): string => JSON.stringify({ toolName, args });

const ownerOf = (principal: Principal | null) => ({
  resourceId: JSON.stringify([principal?.tenant, principal?.subject]),
  threadId: JSON.stringify([principal?.tenant, principal?.session]),
});

function namingTheCall(output: Output, calls?: readonly Call[]) {
  const { toolCallId, toolName, args } = output.suspendPayload ?? {};
  const carried = { runId: output.runId ?? "", toolCallId, fingerprint: fingerprintOf(toolName, args) };
  return { ...outcome(output, calls), carried };
}

/** All that the guide adds: the call's id, its fingerprint, and looking the run up among the user's own. */
export const strongest: Recipe<{ setup: Setup; approved: Set<string> }, Run & { fingerprint: string }> = {
  answerFields: basic.answerFields,
  async start(app) {
    const approved = new Set<string>();
    const hooks: Setup["hooks"] = {
      beforeToolCall({ toolName, input }) {
        const decision = app.policy(toolName);
        const mayRun = decision === "confirm" ? approved.delete(fingerprintOf(toolName, input)) : decision === "allow";
        return mayRun ? undefined : { proceed: false, output: "Blocked." };
      },
    };
    return { setup: { ...(await basic.start(app)), hooks }, approved };
  },
  async call({ setup }, { principal, turn, calls }) {
    const { resourceId: resource, threadId: thread } = ownerOf(principal);
    const output = await scriptedAgent(setup, calls).generate(`Turn ${turn}`, { memory: { resource, thread } });
    return namingTheCall(output, calls);
  },
  async answer({ setup, approved }, { principal, carried: { runId, toolCallId, fingerprint }, answers }) {
    const answer = answers.find(Boolean);
    const { runs } = await scriptedAgent(setup).listSuspendedRuns(ownerOf(principal));
    if (!answer || !runs.some((run) => run.runId === runId)) return { toAgent: null };
    if (answer.kind === "yes") approved.add(fingerprint);
    return resumed(namingTheCall(await decide(setup, { runId, toolCallId }, answer)), answers);
  },
};
