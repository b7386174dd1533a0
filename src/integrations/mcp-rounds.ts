/** One `tools/call` request, from plain data to plain data. Nothing here knows of the SDK's server. */
import { randomUUID } from "node:crypto";
import type { AgentCall, DispatchResult, Gate, Prompt } from "../host/index.ts";
import {
  type Ask,
  canElicit,
  type InputRequired,
  isAnsweredInClient,
  question,
  type Reply,
  repliesIn,
} from "./mcp-elicitation.ts";
import { keyOf, likenessOf } from "./place.ts";
import { type AnsweringGate, questionClosed, relayNo, relayYes, retried } from "./relay.ts";
import { isOpen, isToolResult, type ToolResult, text, toolResultOf } from "./results.ts";

/** The `_meta` key under which a client can name a call, so that to send it again is a retry and not a new call. */
export const callKeyMeta = "countersign/key";

/** What a gated tool replies. */
export type ToolReply = ToolResult | InputRequired;

/** One request. A call that needs a yes takes at least two. */
export interface Round<Context> extends Omit<AgentCall<Context>, "key"> {
  readonly meta: Readonly<Record<string, unknown>> | undefined;
  readonly inputResponses: Readonly<Record<string, unknown>> | undefined;
  /** What the client has declared. */
  readonly capabilities: unknown;
}

/** How a server asks and waits, with its times in seconds. */
export interface RoundSettings {
  readonly ask: Ask;
  readonly wait: number;
  readonly retry: number;
}

/** Takes in the answer if there is one, then runs, reports or asks. */
export async function serveRound<Context>(
  gate: Gate<Context>,
  settings: RoundSettings,
  { meta, inputResponses = {}, capabilities, ...sent }: Round<Context>,
): Promise<ToolReply> {
  const named = meta?.[callKeyMeta];
  if (named !== undefined && typeof named !== "string") return notRun(`expected a string as ${callKeyMeta}.`);
  const replies = repliesIn(inputResponses);
  const [reply] = replies;

  const { tenant, subject, session, delegation } = sent.principal;
  const likeness = likenessOf({ tool: sent.tool, input: sent.args });
  const request = JSON.stringify([tenant, subject, session, delegation, named, likeness]);
  const unreported = unreportedBy(gate);
  const repeated = unreported.take(request, reply?.key);
  // JSON-RPC ids say nothing about which call is meant, so any other request is a new call.
  const call = { ...sent, key: reply?.key ?? repeated ?? keyOf(named ?? randomUUID()) };

  let isReported = false;
  try {
    await deliver(gate, settings, call, replies);
    const client = { canAsk: canElicit(capabilities, settings.ask), reply, isRepeat: repeated !== undefined };
    const outcome = await advance(gate, settings, call, client);
    isReported = "resultType" in outcome || !(isOpen(outcome.result.status) || call.signal?.aborted);
    if ("resultType" in outcome) return outcome;
    const listing = gate.agent.tools.find(({ name }) => name === call.tool);
    return report(outcome, settings.ask, listing?.outputSchema !== undefined);
  } finally {
    if (!isReported) unreported.keep(request, call.key);
  }
}

export function notRun(why: string): ToolResult {
  return { content: [text(`This call has not run: ${why}`)], isError: true };
}

async function deliver(
  gate: AnsweringGate,
  { ask }: RoundSettings,
  call: AgentCall,
  replies: readonly Reply[],
): Promise<void> {
  const by = { tenant: call.principal.tenant, subject: call.principal.subject };
  for (const { response, ...no } of replies)
    if (response === "negative" || response === "dismissed")
      await relayNo(gate, no.key === call.key ? call : undefined, { ...no, by, response });
  const [reply] = replies;
  if (reply?.response === "affirmative" && ask === "client") await relayYes(gate, call, { ...reply, by });
}

interface Outcome {
  readonly result: DispatchResult;
  /** The question, if it is still open. */
  readonly prompt?: Prompt | undefined;
}

/** The person is asked once. If that brings no answer, the model is told to call again, and the client asks no more. */
async function advance<Context>(
  { agent, human }: Gate<Context>,
  { ask, wait, retry }: RoundSettings,
  call: AgentCall<Context>,
  { canAsk, reply, isRepeat }: { readonly canAsk: boolean; readonly reply?: Reply; readonly isRepeat: boolean },
): Promise<Outcome | InputRequired> {
  const attempt = async (): Promise<Outcome> => {
    const result = await retried(agent.dispatch, call, retry);
    if (result.status !== "confirmation_required") return { result };
    const prompt = await human.prompt(call);
    // With no prompt, the question has closed in this very moment.
    return prompt ? { result, prompt } : { result: await retried(agent.dispatch, call, retry) };
  };
  const outcome = await attempt();
  const { prompt } = outcome;
  if (!prompt) return outcome;
  if (canAsk && isAnsweredInClient(ask, prompt))
    return reply?.digest === prompt.digest ? outcome : question(ask, call, prompt);
  if (!reply && !isRepeat) return canAsk ? question(ask, call, prompt) : outcome;
  // A client retries as soon as the person agrees to open a page, well before they have answered there.
  await questionClosed(human, call, wait);
  return attempt();
}

function report({ result, prompt }: Outcome, ask: Ask, hasOutputSchema: boolean): ToolResult {
  const value: unknown = "value" in result ? result.value : undefined;
  // The tool's own account of its failure passes unchanged.
  if (result.status === "failed" && isToolResult(value) && !result.edited) return { ...value, isError: true };
  const told = toolResultOf(result);
  if (prompt) {
    const where = ask === "client" ? "" : `They can answer at ${ask(prompt)} `;
    return { ...told, content: [...told.content, text(`${where}To wait for the answer, send the same call again.`)] };
  }
  if (!hasOutputSchema || told.isError || isToolResult(value)) return told;
  // A client rejects a success that lacks what the output schema promises.
  return value === null && result.message ? { ...told, isError: true } : { ...told, structuredContent: value };
}

/** The calls whose ending a client has yet to be told. A request that is like one of them is that call again. */
class Unreported {
  static readonly #capacity = 10_000;
  readonly #keys = new Map<string, readonly string[]>();

  keep(request: string, key: string): void {
    this.#keys.set(request, [...(this.#keys.get(request) ?? []).filter((other) => other !== key), key]);
    const [oldest = ""] = this.#keys.keys();
    if (this.#keys.size > Unreported.#capacity) this.#keys.delete(oldest);
  }

  /** Takes out this key, or else the oldest, so that a request in parallel with this one is another call. */
  take(request: string, wanted: string | undefined): string | undefined {
    const keys = this.#keys.get(request) ?? [];
    const taken = wanted ?? keys[0];
    const rest = keys.filter((key) => key !== taken);
    this.#keys.delete(request);
    if (rest.length > 0) this.#keys.set(request, rest);
    return rest.length < keys.length ? taken : undefined;
  }
}

// A server may be built for each request, and the gate outlives it.
const unreportedByGate = new WeakMap<object, Unreported>();

function unreportedBy(gate: object): Unreported {
  const unreported = unreportedByGate.get(gate) ?? new Unreported();
  unreportedByGate.set(gate, unreported);
  return unreported;
}
