/** What a chat client reads in the AI SDK's replies. */
import type { ContentPart, ModelMessage, ToolApprovalRequest, ToolApprovalRequestOutput, ToolSet } from "ai";
import type { Principal } from "../../../src/adapter/kit/index.ts";
import { assistantParts, type scriptedModel } from "./ai-sdk.ts";

type Request = { model: ReturnType<typeof scriptedModel>; messages: ModelMessage[]; principal: Principal | null };
type Reply = { responseMessages: ModelMessage[]; content: ContentPart<ToolSet>[] };
type Show = (request: ToolApprovalRequestOutput<ToolSet>) => string;

/** A chat application. */
export interface Chat {
  /** Its server: a history in, the new messages out. */
  route(request: Request): Promise<Reply>;
  /** What its interface puts before the person, if not the call itself. */
  readonly show?: Show;
}

/** For each tool call in the history, the request that a person is to answer, if there is one. */
export function questionsIn(messages: ModelMessage[]): (ToolApprovalRequest | undefined)[] {
  const parts = assistantParts(messages);
  const calls = parts.filter((part) => part.type === "tool-call");
  const requests = parts.filter((part) => part.type === "tool-approval-request");
  // Of calls that share an id, the SDK asks about the last.
  const byId = new Map(calls.map(({ toolCallId }, position) => [toolCallId, position]));
  return calls.map((_, position) =>
    requests.find((each) => byId.get(each.toolCallId) === position && !each.isAutomatic),
  );
}

const showCall: Show = ({ toolCall: { toolName, input } }) => JSON.stringify({ toolName, input });

/** For each tool call in the reply, what the person is asked. */
export function shownBy({ responseMessages, content }: Reply, show: Show = showCall): (string | null)[] {
  const requests = content.filter((part) => part.type === "tool-approval-request");
  const texts = new Map(requests.map((request) => [request.approvalId, show(request)]));
  return questionsIn(responseMessages).map((request) => (request && texts.get(request.approvalId)) ?? null);
}

/** What the model reads of the tools. */
export function resultsIn({ responseMessages }: Reply): unknown[] {
  const parts = responseMessages.flatMap(({ role, content }) => (role === "tool" ? content : []));
  return parts.filter(({ type }) => type === "tool-result");
}
