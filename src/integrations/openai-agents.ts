/**
 * The gate behind the interruptions of the OpenAI Agents SDK.
 *
 * @module openai-agents
 */

import { z } from "zod";
import { required } from "../extensions/required.ts";
import {
  type AgentCall,
  type AgentSide,
  type AnswerResult,
  type CheckResult,
  type Person,
  type Prompt,
  renderText,
} from "../host/index.ts";
import { parseJson } from "../protocol/json.ts";
import { keyOf, likenessOf } from "./place.ts";
import {
  type AnsweringGate,
  awaits,
  neitherYesNorNo,
  noOpenQuestion,
  type RetryOption,
  readReference,
  relayBareNo,
  relayNo,
  relayYes,
  retried,
  retrySeconds,
  writeReference,
} from "./relay.ts";
import { isOpen, partsOf, text, textOrParts, toolResultOf } from "./results.ts";
import { objectSchema, parsedArguments } from "./schemas.ts";

export type { AnsweringGate, RetryOption } from "./relay.ts";

/** As much of the SDK's `RunContext` as is read here. */
export interface RunContext {
  readonly context: unknown;
  /** What `state.approve` or `state.reject` has said of a call. */
  isToolApproved(call: { toolName: string; callId: string }): boolean | undefined;
  /** The message that `state.reject` was given. */
  getRejectionMessage(toolName: string, callId: string): string | undefined;
}

/** A function tool for the SDK, which asks the gate to run the real one. */
export interface GatedTool {
  readonly type: "function";
  readonly name: string;
  readonly description: string;
  /** The tool's own JSON Schema, typed as the SDK wants it. */
  readonly parameters: { type: "object"; properties: object; required: string[]; additionalProperties: true };
  /** Strict mode cannot express optional or free-form arguments. */
  readonly strict: false;
  /** Always. */
  isEnabled(): Promise<boolean>;
  /** Proposes the call, and says whether a person is to be asked. */
  needsApproval(run: RunContext, input: unknown, callId?: string): Promise<boolean>;
  /** Dispatches the call, and gives what the model is to read. */
  invoke(
    run: RunContext,
    input: string,
    details?: { toolCall?: { callId: string }; signal?: AbortSignal },
  ): Promise<unknown>;
}

/** The options of {@link gatedTools}. */
export interface GatedToolsOptions<Context> extends Pick<AgentCall<Context>, "principal" | "context">, RetryOption {}

/**
 * The gate's tools, for one principal. Nothing in them can approve a call. Other tools can stand beside them, and are
 * not gated. The SDK's `tool()` cannot be converted, because it would parse the arguments after the yes and hide a
 * failure from the gate.
 *
 * Each run needs a new context object that names its turn, and fails at its first gated call without one. The calls of
 * the turn are noted in that object, and so are saved with the run's state: if you replace the context as you restore a
 * state, carry `countersign` over. A call's key is the turn, and how often the same call has been made in it.
 *
 * The tools are not strict, since strict mode cannot express optional or free-form arguments; the gate validates each
 * call. Text that is not JSON gets the SDK's own error, and not the gate's.
 *
 * @throws TypeError if a tool takes no object.
 * @example
 * const agent = new Agent({ name: "Billing", tools: gatedTools(gate, { principal }) });
 * await run(agent, message.text, { context: { countersign: { turn: message.id } } });
 */
export function gatedTools<Context>(
  { agent }: { readonly agent: AgentSide<Context> },
  { principal, context, ...options }: GatedToolsOptions<Context>,
): GatedTool[] {
  const retry = required("retry", retrySeconds, options.retry);
  // What the hook was told after all its retries, so that the tool does not go through them again.
  const givenUp = new Map<string, CheckResult>();
  return agent.tools.map((listing) => {
    const { name: tool, description } = listing;
    const callAt = (key: string, args: unknown) => ({ principal, key, tool, args, context });
    return {
      type: "function",
      name: tool,
      description,
      // The SDK's type is narrower than what it sends on.
      parameters: objectSchema(listing) as unknown as GatedTool["parameters"],
      strict: false,
      isEnabled: async () => true,
      async needsApproval(run, input, callId) {
        const { key, repeats } = noted(run, { callId, tool, input }, (same) =>
          same.find((each) => isUnclaimed(each) && !each.isWoken),
        );
        const result = await retried(agent.check, callAt(key, parsedArguments(input)), retry);
        if (result.status === "unavailable") givenUp.set(key, result);
        else givenUp.delete(key);
        // A run that was woken with no answer has had this question, and would be woken from it for ever.
        return result.status === "confirmation_required" && repeats !== "confirmation_required";
      },
      async invoke(run, json, { toolCall, signal } = {}) {
        const { input, args } = readArguments(json);
        const callId = toolCall?.callId;
        // The SDK skips the hook for an id that it has approved, both as it resumes a run that broke off and when a
        // helper is given that id again. Nothing tells the two apart, so the call is not run again, and says so.
        const isApproved = callId !== undefined && run.isToolApproved({ toolName: tool, callId }) === true;
        const note = noted(
          run,
          { callId, tool, input },
          (same) => same.find(isUnclaimed) ?? (isApproved ? same.at(-1) : undefined),
        );
        const isRepeat = underWay.has(note) || (note.told !== undefined && !isOpen(note.told));
        const call = { ...callAt(note.key, args), signal };
        underWay.add(note);
        const sent = Promise.resolve(givenUp.get(note.key) ?? retried(agent.dispatch, call, retry));
        const result = await sent.finally(() => underWay.delete(note));
        givenUp.delete(note.key);
        note.told = result.status;
        const { content, ...rest } = toolResultOf(result);
        const told = { ...rest, content: isRepeat ? [text(repeatNotice), ...content] : content };
        return textOrParts(partsOf(told), (data, mediaType) => ({ type: "image", data, mediaType }));
      },
    };
  });
}

const repeatNotice =
  "This call was made earlier in this turn, and has not run again. To repeat it, ask the user. Its result was:";

const note = z.object({
  callId: z.string().optional(),
  likeness: z.string(),
  key: z.string(),
  /** Whether `deliverAnswers` has woken it. The SDK then asks the hook no more about it. */
  isWoken: z.boolean().optional(),
  /** The status that the model was given for it. */
  told: z.string().optional(),
  /** The status that the model was given for the call that it repeats. */
  repeats: z.string().optional(),
});
type Note = z.infer<typeof note>;
const turnNotes = z.object({ turn: z.union([z.string().min(1), z.number()]), calls: z.array(note).optional() });
const notedContext = z.object({ countersign: turnNotes });

/** The notes of the calls that are being dispatched. It is not saved: a call whose run broke off is that call again. */
const underWay = new WeakSet<Note>();

const isUnclaimed = (note: Note): boolean => note.told === undefined && !underWay.has(note);

/**
 * A call's place: the turn, and how often the same call has been made in it. The SDK shows a tool no history, so the
 * calls are noted in the run's context, which helper agents share and which is saved with the state.
 *
 * @param choose Picks this call's note, if it has one, from those of the same call and id: two helpers can be given one id.
 */
function noted(
  run: RunContext,
  made: { callId: string | undefined; tool: string; input: unknown },
  choose: (same: Note[]) => Note | undefined,
): Note {
  if (!notedContext.safeParse(run.context).success)
    throw new TypeError("expected the run's context to name its turn, as in { countersign: { turn: message.id } }");
  // The parsed copy would not be saved.
  const notes = (run.context as z.infer<typeof notedContext>).countersign;
  const likeness = likenessOf(made);
  notes.calls ??= [];
  const alike = notes.calls.filter((each) => each.likeness === likeness);
  const known = choose(alike.filter(({ callId }) => callId === made.callId));
  if (known) return known;

  const last = alike.at(-1);
  const place = isOpen(last?.told ?? "")
    ? { key: last?.key ?? "", repeats: last?.told }
    : { key: keyOf(JSON.stringify([String(notes.turn), likeness, new Set(alike.map(({ key }) => key)).size])) };
  const added = { callId: made.callId, likeness, ...place };
  notes.calls.push(added);
  return added;
}

/** As much of the SDK's `RunToolApprovalItem` as is read here. */
export interface Interruption {
  readonly rawItem: { readonly type: string; readonly callId?: string; readonly name?: string; arguments?: string };
}

/** As much of the SDK's `RunState` as is used here. */
export interface RunState<Item extends Interruption> {
  readonly _context: RunContext;
  /** The calls at which the run has paused, those of its helper agents among them. */
  getInterruptions(): Item[];
  /** Wakes a call. */
  approve(item: NoInfer<Item>): void;
}

/** A paused run, and who is there to answer. */
export interface Pause<Item extends Interruption> {
  readonly state: RunState<Item>;
  /** Whose conversation this is: the same as for {@link gatedTools}. */
  readonly principal: AgentCall["principal"];
  /** Who answers, from the application's own login. */
  readonly by: Person;
}

/** A question for a person. It is plain JSON, and grants nothing. */
export interface Question {
  /** The question as plain text. */
  readonly text: string;
  /** The same, for `renderHtml` or a rendering of your own. */
  readonly prompt: Prompt;
  /** Must come back with the answer. */
  readonly reference: string;
  /** The `callId` of the interruption. */
  readonly callId: string;
}

/** A person's answer to a {@link Question}. A yes that has any other member than `grant` is refused. */
export interface Reply {
  readonly reference: string;
  /** Only exactly `true` approves, and only `false` declines. */
  readonly approved: boolean;
  /** With a no: why, for the model to read. */
  readonly reason?: string | undefined;
  /** With a yes: also make the standing grant that the prompt offers. */
  readonly grant?: boolean | undefined;
}

/** What {@link deliverAnswers} has done. */
export interface Delivered {
  /** What the gate made of each answer, in their order. */
  readonly results: AnswerResult[];
  /** Whether a call was woken. If none was, the run still waits for someone, and to resume it would do nothing. */
  readonly canResume: boolean;
}

/**
 * The questions of a paused run that still need this person's answer.
 *
 * @example
 * const questions = await questionsFor(gate, { state: result.state, principal, by: user });
 */
export async function questionsFor<Item extends Interruption>(
  gate: AnsweringGate,
  pause: Pause<Item>,
): Promise<Question[]> {
  const questions: Question[] = [];
  for (const { call, callId } of pausedCalls(gate, pause)) {
    const prompt = await gate.human.prompt(call);
    if (prompt && awaits(prompt, pause.by))
      questions.push({ text: renderText(prompt), prompt, reference: writeReference(call, prompt), callId });
  }
  return questions;
}

/**
 * Gives the gate these answers, and any no that was given to `state.reject`. Then it wakes each call whose question has
 * closed, here or anywhere else, so that the gate runs it or tells the model why not.
 *
 * Call it after every run, even with no answers: the SDK also pauses at a call whose text is not a JSON object, which
 * has no question, and this wakes it. The SDK's own methods work as follows:
 *
 * | You call | What happens |
 * |---|---|
 * | `state.approve(item)`, with or without `alwaysApprove` | The call is woken, and the model is told that it has not run |
 * | `state.reject(item, { message })` | The next `deliverAnswers` gives the gate that no, with the message as its reason |
 * | `state.addInput(text)`, after `deliverAnswers` | The approved call runs once, and the model then reads the text |
 *
 * @example
 * const { canResume } = await deliverAnswers(gate, { state, principal, by: user, answers });
 * if (canResume) await run(agent, state);
 */
export async function deliverAnswers<Item extends Interruption>(
  gate: AnsweringGate,
  { answers = [], ...pause }: Pause<Item> & { readonly answers?: readonly Reply[] },
): Promise<Delivered> {
  const { human } = gate;
  const { state, by } = pause;
  const paused = pausedCalls(gate, pause);
  const relay = async (answer: Reply): Promise<AnswerResult> => {
    const reference = readReference(answer.reference);
    const { call } = paused.find(({ call }) => call.key === reference?.key) ?? {};
    if (!reference) return noOpenQuestion;
    if (answer.approved === false) return relayNo(gate, call, { ...reference, by, reason: answer.reason });
    const { success, data } = yes.safeParse(answer);
    if (!success) return neitherYesNorNo;
    return call ? relayYes(gate, call, { ...reference, by, grant: data.grant }) : noOpenQuestion;
  };
  const results = [];
  for (const answer of answers) results.push(await relay(answer));

  let canResume = false;
  for (const { item, note, call, callId, input } of paused) {
    // The hook could not see that this text is ambiguous, and has opened a question whose yes would run nothing.
    const stray = typeof call.args === "string" && (await human.prompt({ ...call, args: parsedArguments(input) }));
    if (stray) await human.withdraw({ id: stray.id, by: pause.principal });
    const isRejected = state._context.isToolApproved({ toolName: call.tool, callId }) === false;
    const reason = state._context.getRejectionMessage(call.tool, callId);
    // The SDK's own no must stand, unless the gate has it too.
    const isClosed = isRejected ? (await relayBareNo(gate, call, { by, reason })).ok : !(await human.prompt(call));
    if (isClosed) state.approve(item);
    if (isClosed) note.isWoken = true;
    canResume ||= isClosed || isRejected;
  }
  return { results, canResume };
}

// Anything more could be a condition or a correction, without which the person would not have agreed.
const yes = z.strictObject({
  reference: z.string(),
  approved: z.literal(true),
  reason: z.literal("").optional(),
  grant: z.boolean().optional(),
});

/** Of calls that look the same even to their id, only the first. The next gets its own question as the run resumes. */
function pausedCalls<Item extends Interruption>({ agent }: AnsweringGate, { state, principal }: Pause<Item>) {
  const seen = new Set<Note>();
  return state.getInterruptions().flatMap((item) => {
    const { type, callId, name: tool, arguments: json = "" } = item.rawItem;
    if (type !== "function_call" || callId === undefined || tool === undefined) return [];
    if (!agent.tools.some(({ name }) => name === tool)) return [];
    const { input, args } = readArguments(json);
    const note = noted(state._context, { callId, tool, input }, (same) => same.find(isUnclaimed) ?? same.at(-1));
    if (seen.has(note)) return [];
    seen.add(note);
    return [{ item, note, callId, call: { principal, key: note.key, tool, args }, input }];
  });
}

/**
 * `input` is what the SDK gives its approval hook. `args` are the same, unless the gate is to see the text and refuse it,
 * as it does for a duplicate key.
 */
function readArguments(json: string): { readonly input: unknown; readonly args: unknown } {
  const strict = parseJson(json);
  try {
    const input: unknown = JSON.parse(json);
    return { input, args: strict.ok ? parsedArguments(input) : json };
  } catch {
    // The SDK pauses at such a call too, without a word to its tool.
    return { input: null, args: json };
  }
}
