/** What every integration does: carry the gate's question out through a framework, and a person's answer back in. */
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import {
  type AgentCall,
  type AgentSide,
  type Answer,
  type AnswerResult,
  type CheckResult,
  type HumanSide,
  longestReason,
  type Person,
  type Prompt,
} from "../host/index.ts";
import { isOpen } from "./results.ts";

/** The sides of a gate that deliver answers. */
export interface AnsweringGate {
  readonly agent: Pick<AgentSide, "tools" | "find" | "check">;
  readonly human: HumanSide;
}

/** Names a question. The framework's client takes it along and brings it back; without a login it grants nothing. */
export interface QuestionReference {
  readonly key: string;
  readonly id: string;
  readonly digest: string;
}

/** The option that every integration has. */
export interface RetryOption {
  /** For how many seconds a call that is `unavailable` is sent again, before the model is told. 3 by default. */
  readonly retry?: number;
}

export const retrySeconds = z.number().nonnegative().default(3);

export function writeReference({ key }: Pick<AgentCall, "key">, { id, digest }: Prompt): string {
  return `${key}.${id}.${digest}`;
}

export function readReference(text: unknown): QuestionReference | undefined {
  const [, key, id, digest] = (typeof text === "string" && /^([\w-]{22})\.([\w-]+)\.(\S+)$/.exec(text)) || [];
  return key && id && digest ? { key, id, digest } : undefined;
}

/** Whether a question still needs this person's answer. Anyone else would be asked in vain. */
export function awaits(prompt: Prompt, { tenant, subject }: Person): boolean {
  const { approvers = [prompt.approver], agreed = [] } = prompt;
  return tenant === prompt.principal.tenant && approvers.includes(subject) && !agreed.includes(subject);
}

/** Sends a call again, at growing intervals, while a fault keeps the gate from deciding. */
export async function retried<Result extends CheckResult, Context>(
  send: (call: AgentCall<Context>) => Promise<Result>,
  call: AgentCall<Context>,
  seconds: number,
): Promise<Result> {
  const deadline = performance.now() + seconds * 1000;
  for (let pause = 100; ; pause *= 2) {
    const result = await send(call);
    const left = deadline - performance.now();
    if (result.status !== "unavailable" || left <= 0) return result;
    await sleep(Math.min(pause, left), undefined, { signal: call.signal });
  }
}

/** Waits for a call's question to close, as when it is answered on another page. */
export async function questionClosed(
  human: Pick<HumanSide, "prompt">,
  call: AgentCall,
  seconds: number,
): Promise<void> {
  const deadline = performance.now() + seconds * 1000;
  while (performance.now() < deadline && (await human.prompt(call)))
    await sleep(pollMilliseconds, undefined, { signal: call.signal });
}

const pollMilliseconds = 250;

/** What is on record of a call that has ended or started. It never proposes one, and never asks policy. */
export async function endingOf({ agent }: AnsweringGate, call: AgentCall): Promise<CheckResult | undefined> {
  const found = await agent.find(call);
  return found && (found.status === "running" || !isOpen(found.status)) ? agent.check(call) : undefined;
}

/** A no or a dismissal, with whatever the framework carried as its reason. */
export interface No extends Pick<Answer, "id" | "digest" | "by"> {
  readonly response?: "negative" | "dismissed";
  readonly reason?: unknown;
}

/**
 * Hands a no that came through a framework to the gate. It counts whatever came back beside it.
 *
 * @param call The call, if it is known, so that the no also stops an edit that has taken its place.
 */
export async function relayNo(
  gate: AnsweringGate,
  call: AgentCall | undefined,
  { id, digest, by, response = "negative", reason }: No,
): Promise<AnswerResult> {
  const said = { by, reason: reasonFrom(reason) };
  const answered = await gate.human.respond({ id, digest, response, ...said });
  // A caller who is not an approver cannot decline, but can take the call back.
  const isCaller = !answered.ok && answered.refusal === "subject_mismatch";
  const result = isCaller ? await gate.human.withdraw({ id, ...said }) : answered;
  const edit = !result.ok && result.refusal === "too_late" && call && (await gate.agent.find(call));
  return edit && edit.id !== id ? gate.human.withdraw({ id: edit.id, ...said }) : result;
}

/** Hands over a no that came with no reference. It is for the call as it stands, whatever was shown. */
export async function relayBareNo(
  gate: AnsweringGate,
  call: AgentCall,
  { by, reason }: Pick<No, "by" | "reason">,
): Promise<AnswerResult> {
  const prompt = await gate.human.prompt(call);
  if (prompt) return relayNo(gate, call, { id: prompt.id, digest: prompt.digest, by, reason });
  const found = await gate.agent.find(call);
  return found ? gate.human.withdraw({ id: found.id, by, reason: reasonFrom(reason) }) : noOpenQuestion;
}

/** A reason that the gate will take, since a no must not be refused for its reason. */
function reasonFrom(given: unknown): string | undefined {
  if (typeof given !== "string") return undefined;
  return given.length > longestReason ? `${given.slice(0, longestReason - 1)}…` : given;
}

/** Hands a yes that came through a framework to the gate. */
export async function relayYes(
  { agent, human }: AnsweringGate,
  call: AgentCall,
  { digest, by, grant }: Pick<Answer, "digest" | "by" | "grant">,
): Promise<AnswerResult> {
  // The call is looked up as it came back, so a yes beside a changed call never counts for the original.
  const found = await agent.find(call);
  return found ? human.respond({ id: found.id, digest, by, grant, response: "affirmative" }) : noOpenQuestion;
}

export const noOpenQuestion: AnswerResult = {
  ok: false,
  refusal: "wrong_state",
  message: "This call has no open question.",
};

export const neitherYesNorNo: AnswerResult = {
  ok: false,
  refusal: "not_affirmative",
  message: "The answer is neither a no, nor a yes with only the members that a yes can have.",
};
