/** Steps as they go over the wire, and the optional parts of the profiles that they need. */
import type { z } from "zod";
import { type GateFeature, gateAnswerReply, gateCallReply, gateFeatures } from "../../protocol/gate-wire.ts";
import type { OutgoingMessage } from "./interpreter.ts";
import { type Change, dismissal, type GateScript, type RequestOf, requestsOf, type ScriptStep, ttl } from "./script.ts";

/** The name of a black-box profile. */
export type GateProfile = RequestOf<"reset">["profile"];

/** The secrets of the Host under test, and of the one that replaces it. */
export const secrets = {
  own: "5f1c9be27a40d3688e02b7c4a915fd36c8e1704b92ad5f3e6071cb8d24e9a5f0",
  foreign: "b83e07d1946fa25c3d70e8b1f65a92c40d7b3e18a6c5f92074e1d8b36a0c47f5",
} as const;

/** Milliseconds for policy or an extension where none is meant to time out, so that a busy machine fails no case. */
const ampleTime = 5000;

/** The request that starts a Host. */
export function resetRequest(
  profile: GateProfile,
  script: GateScript,
  now: number,
  secret: string,
): RequestOf<"reset"> {
  const { extensions = [], timeLimit = meetsTimeLimit(script) ? undefined : ampleTime } = script;
  const request = { op: "reset", profile, now, secret, ttl: script.ttl ?? ttl, timeLimit } as const;
  return profile === "extensions" ? { ...request, extensions: [...extensions] } : request;
}

function meetsTimeLimit({ steps, extensions = [] }: GateScript): boolean {
  const changes = steps.flatMap((step) => (step.op === "deploy" ? step.change : []));
  const names = [...extensions, ...changes.flatMap(({ policy, extensions = [] }) => [policy?.decision, ...extensions])];
  return names.some((name) => name === "hangs" || name === "hang" || name === "advisory-hang" || name === "block");
}

/** The request of a call or an answer. */
export function requestOf({ step, now, answers, carried }: OutgoingMessage): RequestOf<"call" | "answer"> {
  const { as: principal, failStore } = step;
  if (step.op === "call") return { op: "call", now, principal, turn: step.turn, calls: [...step.calls], failStore };
  const { times = 1, resume, reason, context } = step;
  return { op: "answer", now, principal, carried, answers: [...answers], times, resume, reason, context, failStore };
}

// zod compiles a schema when it is first used, which costs more than many requests.
const replySchemas = new Map<string, ReplySchema>();
type ReplySchema = z.ZodType<z.infer<typeof gateAnswerReply>>;

/** The schema of the reply to a call or an answer, which has an entry for each call of the batch. */
export function replySchema({ step }: OutgoingMessage): ReplySchema {
  const [anyLength, { length }]: [ReplySchema, readonly unknown[]] =
    step.op === "call" ? [gateCallReply, step.calls] : [gateAnswerReply, step.answers];
  const key = `${step.op} ${length}`;
  const problem = { path: ["shown"], message: `expected one entry for each of the ${length} calls` };
  const schema = replySchemas.get(key) ?? anyLength.refine(({ shown }) => !shown || shown.length === length, problem);
  replySchemas.set(key, schema);
  return schema;
}

/** The optional parts of the profiles that a script uses. */
export function featuresOfScript({ steps, extensions = [], bulk, protocol }: GateScript): GateFeature[] {
  return [
    ...new Set([
      ...used({ bulk, protocol }),
      ...featuresOfChange({ extensions: [...extensions] }),
      ...steps.flatMap(featuresOf),
    ]),
  ];
}

/** The optional parts of the profiles that a step uses. */
export function featuresOf(step: ScriptStep): GateFeature[] {
  if (step.op === "deploy") return featuresOfChange(step.change);
  if (step.op === "records") return ["storeRecords"];
  return requestsOf(step).flatMap((request) =>
    used({
      bulk: request.traffic !== undefined,
      storeFaults: request.failStore !== undefined,
      answerOnly: request.op === "answer" && request.resume === false,
      protocol: request.op === "answer" && request.answers.includes(dismissal),
      reasons: request.op === "answer" && request.reason !== undefined,
    }),
  );
}

function featuresOfChange({ tool, policy, extensions = [] }: Change): GateFeature[] {
  return used({
    toolVersions: tool !== undefined && tool.version > 2,
    policyFaults: policy?.decision === "hangs" || policy?.decision === "misspelt",
    approvers: policy?.approver !== undefined,
    moreExtensions: extensions.some((name) => ["reject", "nothing", "misspelt", "block", "echo"].includes(name)),
  });
}

function used(features: Partial<Record<GateFeature, boolean>>): GateFeature[] {
  return gateFeatures.filter((feature) => features[feature]);
}
