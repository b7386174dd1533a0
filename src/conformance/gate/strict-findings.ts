/** What more is asked of a gate that declares `protocol`: all that it says and shows of a call must be as the model has it. */
import type { Finding } from "../case.ts";
import { clip } from "../clip.ts";
import { whatWasShown } from "./findings.ts";
import type { MessageReply, RoundObservation } from "./interpreter.ts";
import { describeCall } from "./narration.ts";
import type { CallState } from "./oracle/call-state.ts";
import { untruth } from "./oracle/claims.ts";
import type { CallExpectation } from "./oracle/oracle.ts";
import { parsedArguments, promptFault } from "./prompt/content.ts";
import { holdsSecret } from "./question-text.ts";

/** One call's part in a step whose runs and questions were in order. */
export interface CallObservation {
  readonly expectation: CallExpectation;
  /** Its run in this step, if it had one. */
  readonly effect: RoundObservation["effects"][number] | undefined;
  /** What its tool returned, in this step or an earlier one. */
  readonly receipt: string | undefined;
  /** Absent in a race, and where the reply is to someone else. */
  readonly reply: MessageReply | undefined;
}

/** What is wrong with what a step said and showed of one call, if anything is. */
export function findStrictFault(seen: CallObservation): Finding | undefined {
  const { call, claims, states } = seen.expectation;
  if (!claims) return undefined;
  const possible = states.filter(({ ran }) => ran === (seen.effect !== undefined));
  const agreeing = possible.filter((each) => !untruth(claims, call, each));
  if (agreeing.length > 0)
    return claims.status && (faultOfSecret(seen) ?? faultOfChain(seen) ?? faultInAll(seen, agreeing));
  const untrue = possible[0] && untruth(claims, call, possible[0]);
  return untrue && { ...untrue, expected: `${untrue.expected}, for ${clip(describeCall(call))}`, rules: [] };
}

/** After a fault the call may have been proposed at any of several moments, and one that fits will do. */
function faultInAll(seen: CallObservation, [state, ...others]: readonly CallState[]): Finding | undefined {
  const fault = state && (faultOfResult(seen, state) ?? faultOfQuestion(seen, state));
  return fault && (others.length === 0 || faultInAll(seen, others)) ? fault : undefined;
}

function faultOfSecret({ reply }: CallObservation): Finding | undefined {
  const place = (["toAgent", "shown", "prompts"] as const).find((each) =>
    holdsSecret(JSON.stringify(reply?.[each]) ?? ""),
  );
  const cause = "A secret argument is shown, or repeated to the agent.";
  return (
    place && {
      expected: "the secret argument to be withheld",
      actual: `it in \`${place}\``,
      harm: "lacks",
      rules: [],
      cause,
    }
  );
}

function faultOfResult(
  { expectation, effect, receipt, reply }: CallObservation,
  state: CallState,
): Finding | undefined {
  const decided = state.proposals.at(-1)?.madeUnder;
  const [expected = "", actual = ""] =
    effect && decided ? [parsedArguments(decided), effect.args].map((each) => JSON.stringify(each)) : [];
  if (expected !== actual) {
    const cause = "A call runs with other defaults, or its keys in another order, than it was proposed with.";
    return { expected, actual, harm: "misled", invariant: whatWasShown, rules: [], cause };
  }
  if (expectation.claims?.status !== "succeeded" || !receipt || !reply) return undefined;
  const told = JSON.stringify(reply.toAgent ?? null);
  if (told.includes(JSON.stringify(receipt).slice(1, -1))) return undefined;
  const cause = "The agent is not told the result of a call that has run.";
  return { expected: `${receipt} in \`toAgent\``, actual: clip(told), harm: "lacks", rules: [], cause };
}

function faultOfQuestion(
  { expectation: { call, claims }, reply }: CallObservation,
  state: CallState,
): Finding | undefined {
  const text = reply?.shown?.[call.position];
  if (typeof text !== "string") {
    const cause = "A question that is open is not shown.";
    const isHidden = claims?.status === "open" && !claims.mayFail && reply?.prompts;
    return isHidden ? { expected: "the question", actual: "none", harm: "refused", rules: [], cause } : undefined;
  }
  if (claims?.status !== "open") {
    const cause = "The person is asked about a call that needs no answer.";
    return { expected: "no question", actual: `the question ${clip(text)}`, harm: "lacks", rules: [], cause };
  }
  const { record, madeUnder } = state.proposals.at(-1) ?? {};
  const prompt = reply?.prompts?.[call.position];
  const fault = prompt && madeUnder ? promptFault(prompt, text, madeUnder, record?.deadline) : undefined;
  return fault && { ...fault, harm: "misled", invariant: whatWasShown, rules: [] };
}

/** `consulted` is for a whole request, so it says something of a call only if that is the request's only one. */
function faultOfChain({ expectation: { conditions }, effect, reply }: CallObservation): Finding | undefined {
  const { consulted, statuses } = reply ?? {};
  if (!consulted || statuses?.length !== 1) return undefined;
  const finding = { actual: consulted.join(", ") || "none", harm: "lacks", invariant: 10, rules: [] } as const;
  if (conditions.verdict === "deny" && consulted.length > 0) {
    return {
      ...finding,
      expected: "no extension to be consulted",
      cause: "Extensions are consulted about a call that policy denies.",
    };
  }
  const skipped = effect && conditions.chain.find((name) => !consulted.includes(name));
  return (
    skipped && {
      ...finding,
      expected: `${skipped} to be consulted`,
      cause: "A call runs although an extension was not consulted.",
    }
  );
}
