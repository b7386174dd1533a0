/** One `tools/call` request, from plain data to plain data, for a server of the SDK's and for the proxy. */
import { randomUUID } from "node:crypto";
import { within } from "../extensions/attempt.ts";
import { warn } from "../host/gate/events.ts";
import type { AgentCall, AgentSide, DispatchResult, Prompt } from "../host/index.ts";
import {
  type Ask,
  canElicit,
  type Elicitation,
  type ElicitationReply,
  type InputRequired,
  isAnsweredInClient,
  question,
  repliesIn,
} from "./mcp-elicitation.ts";
import type { Repeats } from "./mcp-repeats.ts";
import { keyOf, likenessOf } from "./place.ts";
import { type AnsweringGate, questionClosed, relayNo, relayYes, retried } from "./relay.ts";
import { isOpen, type ToolResult, text, toolResultOf } from "./results.ts";

/** The `_meta` key under which a client can name a call, so that to send it again is a retry and not a new call. */
export const callKeyMeta = "countersign/key";

/** What a gated tool replies. */
export type ToolReply = ToolResult | InputRequired;

/** Sends a request to the client, and gives its result. An abort takes the request back. */
export type Elicit = (request: Elicitation, signal: AbortSignal) => Promise<unknown>;

/** One request. From revision 2026-07-28 on, a call that needs a yes takes at least two. */
export interface RequestRound<Context> extends Omit<AgentCall<Context>, "key"> {
  readonly meta: Readonly<Record<string, unknown>> | undefined;
  readonly inputResponses: Readonly<Record<string, unknown>> | undefined;
  /** What the client has declared. */
  readonly capabilities: unknown;
  /** How to ask a client of an older revision, which takes questions as requests while its own waits. */
  readonly elicit?: Elicit | undefined;
}

/** What serves the rounds: a gate, and how it asks and waits, with its times in seconds. */
export interface RoundServer<Context = unknown> {
  readonly gate: AnsweringGate & { readonly agent: Pick<AgentSide<Context>, "dispatch"> };
  readonly repeats: Repeats;
  readonly ask: Ask;
  readonly wait: number;
  readonly retry: number;
}

/** Where a round has left its call. */
export interface RoundResult {
  readonly result: DispatchResult;
  /** The question, if it is still open. */
  readonly prompt?: Prompt | undefined;
}

/** Takes in the answer if there is one, then runs, reports or asks. */
export async function serveRound<Context>(
  server: RoundServer<Context>,
  { meta, inputResponses = {}, capabilities, elicit, ...sent }: RequestRound<Context>,
): Promise<RoundResult | ToolReply> {
  const named = meta?.[callKeyMeta];
  if (named !== undefined && typeof named !== "string") return notRun(`expected a string as ${callKeyMeta}.`);
  const replies = repliesIn(inputResponses);
  const [reply] = replies;

  const { tenant, subject, session, delegation } = sent.principal;
  const likeness = likenessOf({ tool: sent.tool, input: sent.args });
  const request = JSON.stringify([tenant, subject, session, delegation, named, likeness]);
  const given = reply?.key ?? (named === undefined ? undefined : keyOf(named));
  // JSON-RPC ids say nothing about which call is meant.
  const isAsked = async (key: string) => (await server.gate.human.prompt({ ...sent, key })) !== undefined;
  const hold = await server.repeats.hold({ request, given, newKey: keyOf(randomUUID()), signal: sent.signal, isAsked });
  const call = { ...sent, key: hold.key };

  let outcome: RoundResult | InputRequired | undefined;
  try {
    await deliver(server, call, replies);
    const client = { capabilities, elicit, reply, isRepeat: hold.isRepeat };
    outcome = await advance(server, call, client);
    return outcome;
  } finally {
    const isTold = outcome && "result" in outcome && !isOpen(outcome.result.status) && !call.signal?.aborted;
    if (isTold) hold.end();
    else await hold.leave(outcome && "inputRequests" in outcome ? server.wait : 0);
  }
}

export function notRun(why: string): ToolResult {
  return { content: [text(`This call has not run: ${why}`)], isError: true };
}

/** The gate's own account of a round. `where` tells the model where an open question can be answered. */
export function told({ result, prompt }: RoundResult, where: (prompt: Prompt) => string): ToolResult {
  const account = toolResultOf(result);
  if (!prompt) return account;
  const advice = text(`${where(prompt)} To wait for the answer, send the same call again.`.trimStart());
  return { ...account, content: [...account.content, advice] };
}

type Answering = Pick<RoundServer, "ask" | "repeats"> & { readonly gate: AnsweringGate };

async function deliver({ gate, ask }: Answering, call: AgentCall, replies: readonly ElicitationReply[]): Promise<void> {
  const by = { tenant: call.principal.tenant, subject: call.principal.subject };
  for (const { response, ...no } of replies)
    if (response === "negative" || response === "dismissed")
      await relayNo(gate, no.key === call.key ? call : undefined, { ...no, by, response });
  const [reply] = replies;
  if (reply?.response === "affirmative" && ask === "client") await relayYes(gate, call, { ...reply, by });
}

interface Client {
  readonly capabilities: unknown;
  readonly elicit: Elicit | undefined;
  readonly reply: ElicitationReply | undefined;
  readonly isRepeat: boolean;
}

/** The person is asked once. If that brings no answer, the model is told to call again, and the client asks no more. */
async function advance<Context>(
  server: RoundServer<Context>,
  call: AgentCall<Context>,
  { capabilities, elicit, reply, isRepeat }: Client,
): Promise<RoundResult | InputRequired> {
  const { gate, ask, wait, retry } = server;
  const deadline = performance.now() + wait * 1000;
  const secondsLeft = (): number => Math.max(0, deadline - performance.now()) / 1000;
  const attempt = async (): Promise<RoundResult> => {
    const result = await retried(gate.agent.dispatch, call, retry);
    if (result.status !== "confirmation_required") return { result };
    const prompt = await gate.human.prompt(call);
    // With no prompt, the question has closed in this very moment.
    return prompt ? { result, prompt } : { result: await retried(gate.agent.dispatch, call, retry) };
  };
  const outcome = await attempt();
  const { prompt } = outcome;
  if (!prompt) return outcome;

  const canAsk = canElicit(capabilities, ask);
  const isForClient = canAsk && isAnsweredInClient(ask, prompt);
  const isFirst = !reply && !isRepeat;
  if (isForClient ? reply?.digest === prompt.digest : isFirst && !canAsk) return outcome;
  if (isForClient || isFirst) {
    if (!elicit) return question(ask, call, prompt);
    await within(show(server, call, prompt, elicit), secondsLeft());
  }
  // A client replies as soon as the person agrees to open a page, well before they have answered there.
  if (!isForClient) await questionClosed(gate.human, call, secondsLeft());
  call.signal?.throwIfAborted();
  return attempt();
}

/**
 * Has the client show a question, unless it is doing so already. The question outlasts the request that led to it: a
 * late answer is recorded, and runs nothing until the call is sent again.
 */
function show(server: Answering, { signal: _, ...call }: AgentCall, prompt: Prompt, elicit: Elicit): Promise<void> {
  const { shown } = server.repeats;
  const showing =
    shown.get(prompt.id) ??
    elicitAnswer(server, call, prompt, elicit)
      .catch((cause) => warn("a question to the MCP client failed", cause))
      .finally(() => shown.delete(prompt.id));
  shown.set(prompt.id, showing);
  return showing;
}

async function elicitAnswer(server: Answering, call: AgentCall, prompt: Prompt, elicit: Elicit): Promise<void> {
  const [closed, replied] = [new AbortController(), new AbortController()];
  questionClosed(server.gate.human, { ...call, signal: replied.signal }, Infinity).then(
    () => replied.signal.aborted || closed.abort("The question has closed."),
    // The client has replied, or the store is down. Its answer is judged either way.
    () => {},
  );
  try {
    for (const [name, request] of Object.entries(question(server.ask, call, prompt).inputRequests)) {
      const response = await elicit(request, closed.signal).finally(() => replied.abort());
      await deliver(server, call, repliesIn({ [name]: response }));
    }
  } catch (error) {
    if (!closed.signal.aborted) throw error;
  }
}
