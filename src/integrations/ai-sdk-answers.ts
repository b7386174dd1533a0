/** Takes the answers in an AI SDK history to the gate, and readies the history for the SDK. */
import type { AgentCall, AnswerResult, CheckResult, Person } from "../host/index.ts";
import { type Answered, type Message, type MessagePart, movedMark, readHistory } from "./ai-sdk-history.ts";
import { type AnsweringGate, endingOf, relayNo, relayYes } from "./relay.ts";
import { partsOf, textOf, toolResultOf } from "./results.ts";
import { parsedArguments } from "./schemas.ts";

/** The answers in a request, and whom they come from. */
export interface Delivery {
  /** The history that is about to be given to the SDK, after `convertToModelMessages`. The array is edited in place. */
  readonly messages: Message[];
  /** Whose conversation this is: the same as for {@link gatedTools}. */
  readonly principal: AgentCall["principal"];
  /** Who wrote the approval responses, from the application's own login. */
  readonly by: Person;
}

/**
 * Gives the gate the latest approval responses, and any earlier no whose call is still open. Without this, they only
 * wake the run, and a call runs if its approver has said yes somewhere else.
 *
 * The last line of an approval request's reason refers to the call, and without that line no answer reaches the gate,
 * not even a no. A yes counts only if the call comes back as the gate stored it, and the reason as it went out. The
 * model never sees the reason. The call's key travels in it too, so pruning or compacting the history does not disturb
 * an open question.
 *
 * An approval response has no place for an edit or a standing grant, and a reason beside a yes is not read. Offer those
 * on a page of your own.
 *
 * This function replaces entries of `messages`, so give the SDK that same array. Beside a no it puts the gate's
 * message, for the model to read. The SDK resumes a call only if its answer is the last message, so it also mends a
 * history in which more follows:
 *
 * | After the answer comes | A no | A yes |
 * |---|---|---|
 * | Context from your route: messages whose `content` is a string | Ends the call | Runs it. The context is moved before the call |
 * | A message that the person typed: one in parts, as from `convertToModelMessages` | Ends the call | Is recorded. The model reads the message first, and the call runs if the model makes it again |
 *
 * @returns What the gate made of each answer to one of its questions.
 * @example
 * await deliverAnswers(gate, { messages, principal, by: user });
 */
export async function deliverAnswers(
  gate: AnsweringGate,
  { messages, principal, by }: Delivery,
): Promise<(AnswerResult & { readonly toolCallId: string })[]> {
  moveContext(messages);
  const latest = messages.findLastIndex(({ role }) => role === "assistant" || role === "tool");
  const results = [];
  for (const answer of readHistory(messages).answers) {
    const { at, response, toolCallId, made, reference, isChanged } = answer;
    if (!reference) continue;
    const isLatest = at === latest;
    if (at < messages.length - 1 && isUnusedYes(answer)) leaveToModel(messages, answer);
    const call = made && { principal, key: reference.key, tool: made.tool, args: parsedArguments(made.input) };
    if (response.approved === true && isLatest && call)
      results.push({
        ...(isChanged() ? cameBackChanged : await relayYes(gate, call, { ...reference, by })),
        toolCallId,
      });
    if (response.approved !== false) continue;

    // Every later request repeats a no, and to answer a call that has ended would be logged as a refusal each time.
    let ending = call && (await endingOf(gate, call));
    if (isLatest || (!ending && (call || (await isAwaited(gate, reference.id, by))))) {
      results.push({ ...(await relayNo(gate, call, { ...reference, by, reason: response.reason })), toolCallId });
      ending ??= call && (await endingOf(gate, call));
    }
    if (ending) tell(messages, answer, afterNo(ending));
  }
  return results;
}

const cameBackChanged: AnswerResult = {
  ok: false,
  refusal: "facts_mismatch",
  message: "The question came back edited.",
};

/** Whether a call that is known by its id alone can still be stopped. */
async function isAwaited({ human }: AnsweringGate, id: string, by: Person): Promise<boolean> {
  const step = (await human.history({ id, by }))?.entries.at(-1)?.step;
  return ["asked", "endorsed", "affirmed"].includes(step ?? "");
}

/** A value is left out, since only the tool's own `toModelOutput` knows how much of it the model may read. */
function afterNo(ending: CheckResult): string {
  if (ending.status !== "succeeded") return textOf(partsOf(toolResultOf(ending)));
  return `succeeded: This call had already run when the person said no. ${ending.message ?? ""}`.trim();
}

/** After a no the model reads the response's reason, or the result that `convertToModelMessages` has made of it. */
function tell(messages: Message[], { at, response, result }: Answered, reason: string): void {
  const retold = (part: MessagePart): MessagePart => {
    if (part === response) return { ...part, reason };
    if (part !== result) return part;
    if (part.output?.type === "execution-denied") return { ...part, output: { ...part.output, reason } };
    return part.output?.type === "error-text" ? { ...part, output: { ...part.output, value: reason } } : part;
  };
  editParts(messages, at, (parts) => parts.map(retold));
}

/**
 * The SDK resumes a call only from the last message, and providers want its result right after it. So what a route adds
 * after a yes goes before the call. What a browser sends is in parts, and is left: see {@link leaveToModel}.
 */
function moveContext(messages: Message[]): void {
  const isContext = ({ role, content }: Message): boolean => role !== "assistant" && typeof content === "string";
  const last = messages.findLastIndex((message) => !isContext(message));
  if (last === messages.length - 1) return;
  if (!readHistory(messages).answers.some((answer) => answer.at === last && isUnusedYes(answer))) return;
  const context = messages.splice(last + 1).map((message) => {
    return { ...message, providerOptions: { ...message.providerOptions, [movedMark]: { moved: true } } };
  });
  const asking = messages.findLastIndex(({ role }) => role === "assistant");
  messages.splice(asking, 0, ...context);
}

function isUnusedYes({ response, reference, made }: Answered): boolean {
  return response.approved === true && reference !== undefined && made !== undefined && !made.hasResult;
}

/**
 * The person said yes and wrote on, perhaps to think again, and the browser now expects a new message with no place for
 * this call's result. So the model decides: the same call again is this call, and has its yes.
 */
function leaveToModel(messages: Message[], { at, toolCallId, made }: Answered): void {
  const value =
    "ready: The person answered, and wrote on before this call had a result. If it is still wanted, send the same call again: it runs at most once.";
  const result = { type: "tool-result", toolCallId, toolName: made?.tool, output: { type: "error-text", value } };
  editParts(messages, at, (parts) => [...parts, result]);
}

function editParts(messages: Message[], at: number, edit: (parts: readonly MessagePart[]) => MessagePart[]): void {
  const message = messages[at];
  if (message && typeof message.content !== "string") messages[at] = { ...message, content: edit(message.content) };
}
