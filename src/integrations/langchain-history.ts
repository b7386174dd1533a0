/** What a LangChain message history says about a call. */
import { type CallAddress, keyOf, likenessOf, type MadeCall, placeOf, type Utterance } from "./place.ts";
import { ambiguityOf, parsedArguments } from "./schemas.ts";

/** As much of LangChain's `ToolCall` as is read here. */
export interface ToolCall {
  readonly id?: string | undefined;
  readonly name: string;
  readonly args: unknown;
}

/** As much of LangChain's `BaseMessage` as is read here. */
export interface Message {
  readonly type: string;
  readonly text: string;
  readonly tool_calls?: readonly ToolCall[] | undefined;
  /** Where the calls' text is kept, if they were streamed. */
  readonly tool_call_chunks?: readonly { readonly id?: string; readonly args?: string }[] | undefined;
  /** Where OpenAI's package keeps it. */
  readonly additional_kwargs?: { readonly tool_calls?: readonly { id?: string; function?: { arguments?: string } }[] };
  readonly tool_call_id?: string;
  readonly status?: string | undefined;
}

/**
 * The place of a call of the model's latest response. What was added after that response has no part in it.
 *
 * @param namespace LangGraph's path to the running task, such as `tools:ID|tools:ID`.
 */
export function placeIn(messages: readonly Message[], toolCall: ToolCall, namespace = ""): CallAddress {
  const index = messages.findLastIndex(({ type }) => type === "ai");
  const call = madeCall(toolCall);
  const likeness = likenessOf(call);
  const alike = (messages[index]?.tool_calls ?? []).filter((each) => likenessOf(madeCall(each)) === likeness);
  const occurrence = alike.findIndex(({ id }) => id === toolCall.id);
  const place = placeOf(utterancesIn(messages.slice(0, index)), call, Math.max(occurrence, 0));
  // A helper agent's history starts anew each time that its tool is called, so that call is part of the place.
  const outerCalls = namespace
    .split("|")
    .slice(0, -1)
    .filter((task) => task.startsWith("tools:"));
  return outerCalls.length === 0 ? place : { ...place, key: keyOf([...outerCalls, place.key].join("|")) };
}

/** A call's arguments. If its text was kept and is ambiguous, as with a duplicate key, the gate gets that to refuse. */
export function argumentsIn(messages: readonly Message[], { id, args }: ToolCall): unknown {
  const { tool_call_chunks = [], additional_kwargs } = messages.findLast(({ type }) => type === "ai") ?? {};
  const asSent = (additional_kwargs?.tool_calls ?? []).map((call) => ({ id: call.id, args: call.function?.arguments }));
  const kept = [...tool_call_chunks, ...asSent].find((call) => call.id === id && ambiguityOf(call.args ?? ""));
  return kept?.args ?? parsedArguments(args);
}

function madeCall({ name, args }: ToolCall): MadeCall {
  return { tool: name, input: args };
}

function utterancesIn(messages: readonly Message[]): Utterance[] {
  const utterances: Utterance[] = [];
  const calls = new Map<string | undefined, MadeCall>();
  for (const { type, text, tool_calls = [], tool_call_id, status } of messages) {
    if (type === "human") utterances.push({ role: "user", text, calls: [] });
    if (type === "ai") {
      const made = tool_calls.map((toolCall) => [toolCall.id, madeCall(toolCall)] as const);
      for (const [id, call] of made) calls.set(id, call);
      utterances.push({ role: "assistant", text, calls: made.map(([, call]) => call) });
    }
    const answered = type === "tool" && calls.get(tool_call_id);
    if (!answered) continue;
    if (status === "error") answered.error = text;
    // What was added as the run resumed can differ between two deliveries of one yes.
    while (utterances.at(-1)?.role === "user") utterances.pop();
  }
  return utterances;
}

/** A message that is added as a run resumes lands between a call and its result, where providers refuse it. */
export function resultsFirst<Each extends Message>(messages: readonly Each[]): Each[] {
  const ordered: Each[] = [];
  let resultsEnd = 0;
  for (const message of messages) {
    if (message.type === "tool" && resultsEnd > 0) ordered.splice(resultsEnd++, 0, message);
    else ordered.push(message);
    if (message.type === "ai") resultsEnd = ordered.length;
  }
  return ordered;
}
