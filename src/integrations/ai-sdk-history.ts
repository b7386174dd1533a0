/** What an AI SDK message history says about a call: where it stands, and how it was answered. */
import { type AgentCall, type Prompt, renderText } from "../host/index.ts";
import { keyOf, type MadeCall, type Utterance } from "./place.ts";
import { type QuestionReference, readReference, writeReference } from "./relay.ts";

/** As much of a part of the AI SDK's `ModelMessage` as is read here. */
export interface MessagePart {
  readonly type: string;
  readonly text?: string;
  readonly toolCallId?: string;
  readonly toolName?: string;
  readonly input?: unknown;
  readonly output?: { readonly type: string; readonly value?: unknown; readonly reason?: string };
  readonly approvalId?: string;
  readonly approved?: boolean;
  readonly reason?: string;
}

/** As much of the AI SDK's `ModelMessage` as is read here. */
export interface Message {
  readonly role: string;
  readonly content: string | readonly MessagePart[];
  readonly providerOptions?: Readonly<Record<string, unknown>>;
}

interface SdkCall extends MadeCall {
  /** Whether any message has its result. */
  hasResult?: boolean;
}

/** An approval response, with what it answers. */
export interface Answered {
  /** The index of its message. */
  readonly at: number;
  readonly response: MessagePart;
  readonly toolCallId: string;
  /** Absent if the call has been pruned from the history. */
  readonly made: SdkCall | undefined;
  /** Absent unless the gate asked. */
  readonly reference: QuestionReference | undefined;
  /** Whether the question's text has come back other than it went out. */
  isChanged(): boolean;
  /** The call's result in the same message. The SDK resumes only a call that has none. */
  readonly result: MessagePart | undefined;
}

const referenceLabel = "\nReference: ";

/**
 * The question as an approval request's reason, the one field of it that the SDK lets a server write. Its last line has
 * the reference, and a checksum of the text: a question does not render alike for ever, so it cannot be made again.
 */
export function reasonFor(call: AgentCall, prompt: Prompt): string {
  const text = renderText(prompt);
  return `${text}${referenceLabel}${writeReference(call, prompt)} ${keyOf(text)}`;
}

function readReason(reason = ""): Pick<Answered, "reference" | "isChanged"> {
  const start = reason.lastIndexOf(referenceLabel);
  if (start < 0) return { reference: undefined, isChanged: () => true };
  // A question that release 0.1.0 asked has no checksum.
  const [reference, checksum] = reason.slice(start + referenceLabel.length).split(" ");
  const isChanged = (): boolean => checksum !== undefined && checksum !== keyOf(reason.slice(0, start));
  return { reference: readReference(reference), isChanged };
}

/** The provider option that marks a message which came after a yes, and was moved so that the call could resume. */
export const movedMark = "countersign";

/** Reads a history. As in the SDK, an id means its latest use. */
export function readHistory(messages: readonly Message[]): { utterances: Utterance[]; answers: Answered[] } {
  const utterances: Utterance[] = [];
  const answers: Answered[] = [];
  const calls = new Map<string | undefined, SdkCall>();
  const requests = new Map<string | undefined, MessagePart>();

  function readResponse(parts: readonly MessagePart[]): MadeCall[] {
    const made = ofType(parts, "tool-call").map(({ toolCallId, toolName: tool = "", input }) => {
      const call = { tool, input };
      calls.set(toolCallId, call);
      return call;
    });
    for (const request of ofType(parts, "tool-approval-request")) {
      requests.set(request.approvalId, request);
      const call = calls.get(request.toolCallId);
      if (call) call.key = readReason(request.reason).reference?.key;
    }
    return made;
  }

  function readResults(parts: readonly MessagePart[], at: number): void {
    const results = new Map(ofType(parts, "tool-result").map((part) => [part.toolCallId, part]));
    for (const [toolCallId, { output }] of results) {
      const call = calls.get(toolCallId);
      if (call) call.hasResult = true;
      // The SDK puts an error's name before its message, and a browser's copy has the message alone.
      if (call && output?.type === "error-text") call.error = String(output.value).replace(/^CallError: /, "");
    }
    for (const response of ofType(parts, "tool-approval-response")) {
      const { toolCallId, reason } = requests.get(response.approvalId) ?? {};
      if (toolCallId === undefined) continue;
      const [made, result] = [calls.get(toolCallId), results.get(toolCallId)];
      answers.push({ at, response, toolCallId, made, result, ...readReason(reason) });
    }
  }

  for (const [at, { role, content, providerOptions }] of messages.entries()) {
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
    const text = ofType(parts, "text").map((part) => part.text);
    if (role === "tool") readResults(parts, at);
    if (role === "assistant") utterances.push({ role, text: text.join(""), calls: readResponse(parts) });
    // A route's context can differ between two deliveries of one yes.
    if (role === "user" && !providerOptions?.[movedMark]) utterances.push({ role, text: text.join(""), calls: [] });
  }
  return { utterances, answers };
}

function ofType(parts: readonly MessagePart[], wanted: string): MessagePart[] {
  return parts.filter(({ type }) => type === wanted);
}
