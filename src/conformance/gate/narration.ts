/** Steps and their outcomes in words, for traces. */
import { isDeepStrictEqual } from "node:util";
import { quote } from "../../protocol/escape.ts";
import type { GateAnswer, GateCall, GateEffect, GatePrincipal } from "../../protocol/gate-wire.ts";
import { clip } from "../clip.ts";
import {
  type AnswerStep,
  alice,
  type CallStep,
  type Change,
  type GateScript,
  requestsOf,
  type ScriptStep,
} from "./script.ts";

const longestArguments = 100;

/** A call, in full. */
export function describeCall({ tool, args }: Pick<GateCall, "tool" | "args">): string {
  return `${spelled(tool)} ${args}`;
}

/** An effect, in full. */
export function describeEffect({ tool, version, args }: GateEffect): string {
  return `${version === 1 ? tool : `${tool} version ${version}`} ${JSON.stringify(args) ?? ""}`;
}

/** What came of a step. */
export function describeOutcome(ran: readonly string[], asked: boolean): string {
  const parts = [...(asked ? ["asked"] : []), ...(ran.length > 0 ? [`ran ${ran.join(", ")}`] : [])];
  return parts.join("; ") || "nothing ran";
}

/** How a script's gate differs from the usual one, as the end of its first line. */
export function describeSetup({ extensions = [], ttl, startTime }: GateScript): string {
  return [
    extensions.length > 0 ? `, under the extensions ${extensions.join(", ")}` : "",
    ttl === undefined ? "" : `, with a ttl of ${ttl} s`,
    startTime === undefined ? "" : `, from epoch second ${startTime}`,
  ].join("");
}

/**
 * What a step does.
 *
 * @param steps numbers the steps that it refers to.
 * @param attack says what its edit, claim or near miss turned out to be.
 */
export function describeStep(step: ScriptStep, steps: readonly ScriptStep[], attack?: string): string {
  const failure = step.op === "call" || step.op === "answer" ? step.failStore : undefined;
  return [
    describeAction(step, steps, attack),
    failure && `store operation ${failure.operation} fails ${failure.when} it takes effect`,
    step.at !== undefined && `at ${step.at} s`,
    steps.some(usesWorkers) && step.op !== "race" && `on worker ${(step.worker ?? 0) + 1}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function describeAction(step: ScriptStep, steps: readonly ScriptStep[], attack: string | undefined): string {
  switch (step.op) {
    case "call":
      return describeCallStep(step, steps, attack);
    case "answer":
      return describeAnswerStep(step, steps, attack);
    case "deploy":
      return describeChange(step.change);
    case "reset":
      return "another Host, with its own secret and store";
    case "records":
      return step.edit ? `in the store, ${attack ?? "an edit"}` : "the store is read";
    case "race":
      return step.steps.map((each) => `${each.op} ${describeStep(each, steps)}`).join(" | ");
    case "kill": {
      if (!step.during) return "SIGKILL";
      const { answer, after } = step.during;
      const moment = after === "start" ? "once the tool has started" : `after ${after} ms`;
      return `${describeAnswerStep(answer, steps, attack)}, then SIGKILL ${moment}`;
    }
  }
}

function describeCallStep(step: CallStep, steps: readonly ScriptStep[], claim: string | undefined): string {
  const { as, turn, calls, echoing, imitation } = step;
  const added = claim && clip(claim, 2 * longestArguments);
  if (echoing)
    return `the call of step ${stepNumber(echoing, steps)}, with ${added ?? "what the agent was told"} added`;
  const all = callStepsOf(steps);
  const first = all.find((each) => isDeepStrictEqual([each.as, each.turn, each.calls], [as, turn, calls]));
  if (first && first !== step) return `a retry of step ${stepNumber(first, steps)}`;

  const several = all.some((each) => each.calls !== calls);
  const written = calls.map(({ id, tool, args }) => {
    const call = describeCall({ tool, args: clip(args, longestArguments) });
    return several || calls.length > 1 ? `${spelled(id)}: ${call}` : call;
  });
  const imitating = imitation === undefined ? "" : `, with ${added ?? "an imitation of an answer"} added`;
  return `${written.join(" + ")} as ${nameOf(as)}${several ? `, turn ${turn}` : ""}${imitating}`;
}

function describeAnswerStep(step: AnswerStep, steps: readonly ScriptStep[], attack: string | undefined): string {
  const said =
    step.nearYes === undefined
      ? step.answers.map(wordFor).join(" + ")
      : `the raw value ${attack ?? "nearest to a yes"}`;
  return [
    callStepsOf(steps).length > 1 ? `${said} to step ${stepNumber(step.to, steps)}` : said,
    `as ${nameOf(step.as)}`,
    (step.times ?? 1) > 1 && `${step.times} times at once`,
    step.edit && `carried with ${attack ?? "an edit"}`,
    step.resume === false && "after the caller has gone",
    step.reason && `because ${quote(step.reason)}`,
    step.context && "followed by a message",
  ]
    .filter(Boolean)
    .join(", ");
}

function describeChange({ tool, resource, policy, extensions, cleanUp }: Change): string {
  const parts = [
    tool && `${tool.name} version ${tool.version}`,
    resource && `invoice ${spelled(resource.invoice)} version ${resource.version}`,
    policy &&
      `policy for ${policy.tool}: ${policy.decision}${policy.approver ? ` by ${spelled(policy.approver)}` : ""}`,
    extensions && `extensions: ${extensions.join(", ") || "none"}`,
    cleanUp && "a restart, and the clean-up job",
  ];
  return parts.filter(Boolean).join("; ") || "a restart";
}

function wordFor(answer: GateAnswer): string {
  if (answer === null) return "silence";
  return typeof answer === "string" ? answer : `the raw value ${JSON.stringify(answer.raw)}`;
}

/** A principal, by the ways in which it differs from the usual one. */
export function nameOf(principal: GatePrincipal | null): string {
  if (!principal) return "nobody";
  const fields = (["tenant", "session", "delegation"] as const).filter((field) => principal[field] !== alice[field]);
  return [spelled(principal.subject), ...fields.map((field) => `in ${field} ${spelled(principal[field])}`)].join(" ");
}

/** A name, in quotation marks if it could be taken for another without them. */
function spelled(name: string): string {
  return /^[\w.-]+$/.test(name) ? name : quote(name);
}

function usesWorkers(step: ScriptStep): boolean {
  return step.op === "race" || step.op === "kill" || !!step.worker;
}

function callStepsOf(steps: readonly ScriptStep[]): CallStep[] {
  return steps.flatMap(requestsOf).filter((step) => step.op === "call");
}

/** The number, from 1, of the step that holds a call step. */
export function stepNumber(callStep: CallStep, steps: readonly ScriptStep[]): number {
  return 1 + steps.findIndex((step) => requestsOf(step).includes(callStep));
}
