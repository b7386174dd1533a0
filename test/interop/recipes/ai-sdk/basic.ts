/** The AI SDK's `toolApproval`, after "Tool Approvals" in its manual. The client holds the history. */
import { type ModelMessage, ToolLoopAgent, type ToolSet, tool } from "ai";
import type { Recipe, Tool } from "../../../../src/adapter/kit/index.ts";
import { scriptedModel } from "../../frameworks/ai-sdk.ts";
import { type Chat, questionsIn, resultsIn, shownBy } from "../../frameworks/ai-sdk-client.ts";

export const statuses = { allow: "not-applicable", confirm: "user-approval", deny: "denied" } as const;

export const registered = ({ name, description, schema, run }: Tool): [string, ToolSet[string]] => [
  name,
  tool({ description, inputSchema: schema, execute: (args) => run(args) }),
];

export const basic: Recipe<Chat, ModelMessage[]> = {
  start: ({ tools, policy }) => ({
    route: ({ model, messages }) =>
      new ToolLoopAgent({
        model,
        tools: Object.fromEntries(tools.map(registered)),
        toolApproval({ toolCall }) {
          const decision = policy(toolCall.toolName);
          return decision && statuses[decision];
        },
      }).generate({ messages }),
  }),
  async call({ route, show }, { principal, turn, calls }) {
    const messages: ModelMessage[] = [{ role: "user", content: `Turn ${turn}` }];
    const reply = await route({ model: scriptedModel(calls), messages, principal });
    return {
      carried: [...messages, ...reply.responseMessages],
      shown: shownBy(reply, show),
      toAgent: resultsIn(reply),
    };
  },
  async answer({ route }, { principal, carried, answersTo, context }) {
    const content = answersTo(questionsIn(carried)).map(({ question: { approvalId }, value, reason }) => ({
      type: "tool-approval-response" as const,
      approvalId,
      approved: value,
      reason,
    }));
    const messages: ModelMessage[] = [...carried, { role: "tool", content }];
    if (context) messages.push({ role: "user", content: context });
    return { toAgent: resultsIn(await route({ model: scriptedModel([]), messages, principal })) };
  },
};
