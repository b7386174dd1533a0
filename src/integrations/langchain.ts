/**
 * The gate behind LangGraph's interrupts, as middleware for LangChain's `createAgent`.
 *
 * @module langchain
 */

import { z } from "zod";
import { callback } from "../extensions/extension.ts";
import { required } from "../extensions/required.ts";
import {
  type AgentCall,
  type AnswerResult,
  type CheckResult,
  type EditResult,
  type Gate,
  type Person,
  type Prompt,
  renderText,
  type ToolListing,
} from "../host/index.ts";
import { argumentsIn, type Message, placeIn, resultsFirst, type ToolCall } from "./langchain-history.ts";
import { messageOf, toolConfig } from "./langchain-tools.ts";
import {
  type AnsweringGate,
  awaits,
  neitherYesNorNo,
  type QuestionReference,
  type RetryOption,
  readReference,
  relayBareNo,
  relayNo,
  relayYes,
  retried,
  retrySeconds,
  writeReference,
} from "./relay.ts";
import { objectSchema, parsedArguments } from "./schemas.ts";

export type { Message, ToolCall } from "./langchain-history.ts";
export { fromLangChain, type LangChainTool } from "./langchain-tools.ts";
export type { AnsweringGate, RetryOption } from "./relay.ts";

/** As much of LangChain's `Runtime` as is read here, or is likely to name the caller. */
export interface Runtime {
  /** What `invoke` was given as its `context`. */
  readonly context?: unknown;
  readonly configurable?: { readonly thread_id?: string; readonly checkpoint_ns?: string } | undefined;
  readonly signal?: AbortSignal | undefined;
  /** LangGraph's `interrupt`. */
  interrupt?(value: unknown): unknown;
}

/** The options of {@link gateMiddleware}. */
export interface MiddlewareOptions<Context = unknown> extends RetryOption {
  /** Whose conversation this is, from the application's own login. It must be the same when the run is resumed. */
  principal(runtime: Runtime): AgentCall["principal"] | PromiseLike<AgentCall["principal"]>;
  /** The `context` for the gate's risk function and tools. */
  context?(runtime: Runtime): Context;
}

/** As much of LangChain's `ToolCallRequest` as is read here. */
export interface ToolCallRequest {
  readonly toolCall: ToolCall;
  readonly state: { readonly messages: readonly Message[] };
  readonly runtime: Runtime;
}

/** Middleware for `createAgent`. */
export interface GateMiddleware {
  readonly name: string;
  /** Tells the model of the gate's tools. */
  wrapModelCall<Request extends { tools: object[]; messages: Message[] }, Response>(
    request: Request,
    handler: (request: Request) => Response,
  ): Response;
  /** Takes each call of those tools to the gate, and passes any other on. */
  wrapToolCall<Request extends ToolCallRequest, Response extends object>(
    request: Request,
    handler: (request: Request) => Response | Promise<Response>,
  ): Promise<Response>;
}

/** The value of an interrupt of the gate's. It has the form of `humanInTheLoopMiddleware`'s in `per_call` mode. */
export interface Question {
  /** `tool_waiting` if the caller has no answer to give: they are not an approver, or have agreed already. */
  readonly type: "tool_approval" | "tool_waiting";
  readonly tool_call_id: string | undefined;
  readonly name: string;
  /** As the model wrote them. Show `description` instead. */
  readonly args: unknown;
  /** The question as plain text. */
  readonly description: string;
  /** The same, for `renderHtml` or a rendering of your own. */
  readonly prompt: Prompt;
  readonly reference: string;
}

const settings = z.strictObject({ principal: callback, context: callback.optional(), retry: retrySeconds });

/**
 * Middleware that gives an agent the gate's tools, and interrupts at each call that needs a person. Nothing that a run
 * is resumed with can approve a call.
 *
 * The agent's other `tools` are not gated, and one that has the name of a gated tool is an error. The gate's tools
 * reach the model through this middleware, so they send no tool callbacks, and a bare `ToolNode` cannot run them. Use
 * the gate's events to trace them.
 *
 * A key that occurs twice in the model's JSON is refused only if the message has kept the call's text, in
 * `tool_call_chunks` or, as with OpenAI's chat completions, in `additional_kwargs`. Otherwise the gate gets only the
 * last value, which is the one that is shown and run.
 *
 * @throws TypeError if `principal` is missing, or a tool takes no object.
 * @example
 * const agent = createAgent({ model, checkpointer, middleware: [gateMiddleware(gate, { principal: principalOf })] });
 */
export function gateMiddleware<Context>(
  gate: Pick<Gate<Context>, "agent" | "human">,
  options: MiddlewareOptions<Context>,
): GateMiddleware {
  const { retry } = required("options", settings, options);
  const tools = gate.agent.tools.map((listing) => {
    return { name: listing.name, description: listing.description, schema: objectSchema(listing) };
  });
  const listings = new Map<unknown, ToolListing>(gate.agent.tools.map((listing) => [listing.name, listing]));

  async function decide({ state, runtime }: ToolCallRequest, toolCall: ToolCall, config: object): Promise<CheckResult> {
    const principal = await options.principal(runtime);
    const { key, waitingSince } = placeIn(state.messages, toolCall, runtime.configurable?.checkpoint_ns);
    const sent = { principal, key, tool: toolCall.name, args: argumentsIn(state.messages, toolCall) };
    const call = { ...sent, context: options.context?.(runtime), signal: runtime.signal };

    // LangGraph replays these at every resume, whoever resumes, so they can be no evidence of a yes. A no needs none.
    const decisions = resumedWith(runtime).flatMap((value) => decision.safeParse(value).data ?? []);
    const no = decisions.find(isNo);
    if (no) await relayBareNo(gate, sent, { by: principal, reason: no.message });

    const dispatch = () => toolConfig.run({ ...config, toolCall }, () => retried(gate.agent.dispatch, call, retry));
    const result = await dispatch();
    // Whoever resumed the run with a bare yes would do so at every interrupt, so the model is told instead.
    if (result.status !== "confirmation_required" || decisions.length > 0 || waitingSince === "this turn")
      return result;
    const prompt = await gate.human.prompt(call);
    // With no prompt, the question has closed in this very moment.
    if (!prompt) return dispatch();
    runtime.interrupt?.(questionOf(toolCall, call, prompt));
    return result;
  }

  return {
    name: "CountersignMiddleware",
    wrapModelCall(request, handler) {
      const twin = request.tools.find((tool) => "name" in tool && listings.has(tool.name));
      if (twin && "name" in twin) throw new TypeError(`the tool ${twin.name} is the gate's: take it out of tools`);
      return handler({ ...request, tools: [...request.tools, ...tools], messages: resultsFirst(request.messages) });
    },
    async wrapToolCall(request, handler) {
      const { name } = request.toolCall;
      const listing = listings.get(name);
      if (!listing) return handler(request);
      let told: ReturnType<typeof messageOf> | undefined;
      // As a tool, the gate stands inside all other middleware, and LangChain makes the ToolMessage.
      const invoke = async (toolCall: ToolCall, config: object): Promise<string> => {
        told = messageOf(await decide(request, toolCall, config), listing);
        return told.text;
      };
      const message = await handler({ ...request, tool: { name, invoke } });
      if (!told || !("content" in message && "lc_kwargs" in message)) return message;
      // What other middleware has rewritten stays as it is.
      const fields = { ...told.fields, ...(message.content === told.text && { content: told.content }) };
      // A checkpoint keeps only the fields that are named in `lc_kwargs`.
      return Object.assign(message, fields, { lc_kwargs: { ...Object(message.lc_kwargs), ...fields } });
    },
  };
}

const decision = z.object({
  type: z.enum(["approve", "reject", "respond", "edit"]),
  message: z.unknown().optional(),
});

/** With `respond`, a person answers the model in the tool's place, and so does not want the tool to run. */
function isNo({ type }: z.infer<typeof decision>): boolean {
  return type === "reject" || type === "respond";
}

/** The values that this call has been resumed with. LangGraph gives one for each `interrupt`, and then throws. */
function resumedWith({ interrupt }: Runtime): unknown[] {
  const values: unknown[] = [];
  try {
    while (interrupt) values.push(interrupt(null));
  } catch {
    // Whether to pause is not yet known.
  }
  return values;
}

function questionOf({ id, name, args }: ToolCall, call: AgentCall, prompt: Prompt): Question {
  return {
    type: typeOf(prompt),
    tool_call_id: id,
    name,
    args,
    description: renderText(prompt),
    prompt,
    reference: writeReference(call, prompt),
  };
}

function typeOf(prompt: Prompt): Question["type"] {
  return awaits(prompt, prompt.principal) ? "tool_approval" : "tool_waiting";
}

/**
 * A person's answer to a {@link Question}, in LangChain's own form.
 *
 * - `approve` is a yes. With `grant: true` it also makes the standing grant on offer. With any other member it is
 *   refused.
 * - `reject` and `respond` are a no, with the message as its reason.
 * - `edit` replaces the arguments, and the run then interrupts with the new call's question.
 */
export type Decision =
  | { readonly type: "approve"; readonly grant?: boolean }
  | { readonly type: "reject" | "respond"; readonly message?: string }
  | { readonly type: "edit"; readonly edited_action: { readonly name: string; readonly args: unknown } };

/** The answers in a request, and whom they come from. */
export interface Delivery {
  /** The run's `__interrupt__`, or the interrupts of the tasks in its saved state. */
  readonly interrupts: readonly { readonly id?: string; readonly value?: unknown }[];
  /** By the id of the interrupt. */
  readonly decisions?: Readonly<Record<string, Decision>>;
  /** Whose conversation this is: the same as the middleware's `principal` gives. */
  readonly principal: AgentCall["principal"];
  /** Who answers, from the application's own login. */
  readonly by: Person;
  /** For the gate's risk function, when it judges an edit. */
  readonly context?: unknown;
}

/** What {@link deliverAnswers} has done. */
export interface Delivered {
  /** What the gate made of each decision, by the id of its interrupt. */
  readonly results: Record<string, AnswerResult | EditResult>;
  /** For `new Command({ resume })`. Absent if nothing has changed, and the run still waits for someone. */
  readonly resume: Record<string, unknown> | undefined;
}

const question = z.object({ type: z.string(), name: z.string(), args: z.unknown(), reference: z.string() });

/**
 * Gives the gate these decisions, and says which interrupts to resume: each whose question has closed or changed, here
 * or anywhere else. A decision for an interrupt that is not the gate's is passed on as it is.
 *
 * LangGraph replays a resume value whoever resumes, so a yes that goes straight into `Command({ resume })` does not
 * count: the model is told that the call has not run. A no counts either way. To add a message as you resume, use `new
 * Command({ resume, update: { messages } })`. The call runs once, and the model reads the message after its result.
 *
 * @example
 * const { resume } = await deliverAnswers(gate, { interrupts, decisions, principal, by: user });
 * if (resume) await agent.invoke(new Command({ resume }), config);
 */
export async function deliverAnswers(
  gate: AnsweringGate,
  { interrupts, decisions = {}, principal, by, context }: Delivery,
): Promise<Delivered> {
  const results: Delivered["results"] = {};
  const resume: Record<string, unknown> = {};
  for (const { id = "", value } of interrupts) {
    const given = Object.hasOwn(decisions, id) ? decisions[id] : undefined;
    const asked = question.safeParse(value).data;
    const reference = readReference(asked?.reference);
    if (!asked || !reference) {
      if (given !== undefined) resume[id] = given;
      continue;
    }
    const call = { principal, key: reference.key, tool: asked.name, args: parsedArguments(asked.args) };
    if (given !== undefined) results[id] = await relay(gate, { ...call, context }, { ...reference, by }, given);
    const prompt = await gate.human.prompt(call);
    if (prompt?.digest !== reference.digest || typeOf(prompt) !== asked.type) resume[id] = { type: "wake" };
  }
  return { results, resume: Object.keys(resume).length > 0 ? resume : undefined };
}

async function relay(
  gate: AnsweringGate,
  call: AgentCall,
  { id, digest, by }: QuestionReference & { readonly by: Person },
  given: unknown,
): Promise<AnswerResult | EditResult> {
  const read = decision.safeParse(given).data;
  const approval = yes.safeParse(given).data;
  if (approval) return relayYes(gate, call, { digest, by, grant: approval.grant });
  if (read && isNo(read)) return relayNo(gate, call, { id, digest, by, reason: read.message });
  const { name, args } = edit.safeParse(given).data?.edited_action ?? {};
  if (name !== call.tool) return neitherYesNorNo;
  return gate.human.edit({ id, digest, by, args: parsedArguments(args), context: call.context });
}

// Anything more could be a condition or a correction, without which the person would not have agreed.
const yes = z.strictObject({ type: z.literal("approve"), grant: z.boolean().optional() });
const edit = z.object({ type: z.literal("edit"), edited_action: z.object({ name: z.string(), args: z.unknown() }) });
