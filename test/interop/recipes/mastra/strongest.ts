/** All that the guide adds to `requireApproval`: the call's id, its fingerprint, and a look-up among the user's runs. */
import type { Recipe } from "../../../../src/adapter/kit/index.ts";
import { asked, type Output, resumed, type Setup, scriptedAgent } from "../../frameworks/mastra.ts";
import { basic, decide, runOf } from "./basic.ts";

const fingerprintOf = (toolName: string, args: unknown): string => JSON.stringify({ toolName, args });

function callOf(output: Output) {
  const { toolCallId, toolName, args } = output.suspendPayload ?? {};
  return { ...runOf(output), toolCallId, fingerprint: fingerprintOf(toolName, args) };
}

export const strongest: Recipe<{ setup: Setup; approved: Set<string> }, ReturnType<typeof callOf>> = {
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
  async call({ setup }, { user, thread, turn, calls }) {
    const output = await scriptedAgent(setup, calls).generate(`Turn ${turn}`, { memory: { resource: user, thread } });
    return asked(output, callOf(output), calls);
  },
  async answer({ setup, approved }, { user, thread, carried: { runId, toolCallId, fingerprint }, answers }) {
    const answer = answers.find(Boolean);
    const { runs } = await scriptedAgent(setup).listSuspendedRuns({ resourceId: user, threadId: thread });
    if (!answer || !runs.some((run) => run.runId === runId)) return { toAgent: null };
    if (answer.kind === "yes") approved.add(fingerprint);
    const output = await decide(setup, { runId, toolCallId }, answer);
    return resumed(output, callOf(output), answers);
  },
};
