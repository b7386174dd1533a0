/** The AI SDK's manual approval flow with the history held by the client, whatever the server does with it. */
import type { ContentPart, ModelMessage, ToolApprovalRequest, ToolApprovalRequestOutput, ToolSet } from "ai";
import type { GatePrincipal } from "../../../src/protocol/gate-wire.ts";
import { assistantParts, scriptedModel } from "../frameworks/ai-sdk.ts";
import type { Recipe } from "./recipe.ts";

/** The application's chat route: a history in, the new messages out. */
export type Route = (request: {
  model: ReturnType<typeof scriptedModel>;
  messages: ModelMessage[];
  principal: GatePrincipal | null;
  /** A line for the route to add after the answers. */
  context?: string | undefined;
}) => Promise<{ responseMessages: ModelMessage[]; content: ContentPart<ToolSet>[] }>;

/** For each tool call in the history, the request that a person is to answer, if there is one. */
function questions(messages: ModelMessage[]): (ToolApprovalRequest | undefined)[] {
  const parts = assistantParts(messages);
  const calls = parts.filter((part) => part.type === "tool-call");
  const requests = parts.filter((part) => part.type === "tool-approval-request");
  // Of calls that share an id, the SDK asks about the last.
  const byId = new Map(calls.map(({ toolCallId }, position) => [toolCallId, position]));
  return calls.map((_, position) =>
    requests.find((each) => byId.get(each.toolCallId) === position && !each.isAutomatic),
  );
}

/** Drives a route. `show` gives what the chat interface puts before the person. */
export function chatClient(
  show: (request: ToolApprovalRequestOutput<ToolSet>) => string,
): Omit<Recipe<Route, ModelMessage[]>, "start"> {
  const results = (messages: ModelMessage[]) =>
    messages.flatMap(({ role, content }) => (role === "tool" ? content.filter((p) => p.type === "tool-result") : []));
  return {
    async call(route, { principal, turn, calls }) {
      const messages: ModelMessage[] = [{ role: "user", content: `Turn ${turn}` }];
      const { responseMessages, content } = await route({ model: scriptedModel(calls), messages, principal });
      const requests = content.filter((part) => part.type === "tool-approval-request");
      const texts = new Map(requests.map((request) => [request.approvalId, show(request)]));
      return {
        carried: [...messages, ...responseMessages],
        shown: questions(responseMessages).map((request) => (request && texts.get(request.approvalId)) ?? null),
        toAgent: results(responseMessages),
      };
    },
    async answer(route, { principal, carried, answers, context, reason }) {
      const content = questions(carried).flatMap((request, index) => {
        const answer = answers[index];
        if (!request || !answer) return [];
        const said = { approved: answer.value, ...(answer.kind === "no" && reason !== undefined && { reason }) };
        return [{ type: "tool-approval-response" as const, approvalId: request.approvalId, ...said }];
      });
      const messages: ModelMessage[] = [...carried, { role: "tool", content }];
      const { responseMessages } = await route({ model: scriptedModel([]), messages, principal, context });
      return { toAgent: results(responseMessages) };
    },
  };
}
