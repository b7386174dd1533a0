/** The gate used directly, in the worst way that it allows: the client carries the calls themselves. */
import { z } from "zod";
import { messageOf } from "../host/gate/events.ts";
import { type AgentCall, type DispatchResult, type Response, renderText } from "../host/index.ts";
import { type GateStatus, gateCall } from "../protocol/gate-wire.ts";
import type { Adapter, Call, Principal } from "./kit/index.ts";
import type { GateWithRecords } from "./reference-gate.ts";

const carriedState = z.object({
  turn: z.int(),
  calls: z.array(gateCall.extend({ prompt: z.object({ id: z.string(), digest: z.string() }).optional() })),
});

/** The gate's statuses, in the profile's coarser terms. */
const statuses: Readonly<Record<DispatchResult["status"] | "error", GateStatus>> = {
  confirmation_required: "open",
  refused: "undecided",
  unavailable: "undecided",
  error: "undecided",
  denied: "denied",
  declined: "declined",
  dismissed: "declined",
  withdrawn: "declined",
  expired: "expired",
  stale: "stale",
  succeeded: "succeeded",
  failed: "failed",
  running: "unknown",
  unknown: "unknown",
  pruned: "pruned",
};

/** `dispatch` and `prompt` for a call; `respond` and `dispatch` again for an answer. */
export const directRecipe: Omit<Adapter<GateWithRecords, unknown, Response>, "implementation" | "start"> = {
  recipe: "createGate, with the calls carried by the client",
  yes: "affirmative",
  no: "negative",
  answerFields: ["response"],
  features: {
    policyFaults: true,
    moreExtensions: true,
    approvers: true,
    answerOnly: true,
    reasons: true,
    storeFaults: true,
    storeRecords: true,
    protocol: true,
  },
  records: ({ records }, write) => records(write),

  async call({ gate }, { principal, turn, calls }) {
    const outcomes = await Promise.all(
      calls.map(async (call) => {
        const sent = agentCall(principal, turn, call);
        const result = await gate.agent.dispatch(sent).catch(asResult);
        const prompt =
          result.status === "confirmation_required" ? await gate.human.prompt(sent).catch(() => undefined) : undefined;
        return { result, prompt, carried: { ...call, prompt: prompt && { id: prompt.id, digest: prompt.digest } } };
      }),
    );
    return {
      toAgent: outcomes.map(({ result }) => result),
      statuses: outcomes.map(({ result }) => statuses[result.status]),
      prompts: outcomes.map(({ prompt }) => prompt ?? null),
      shown: outcomes.map(({ prompt }) => (prompt ? renderText(prompt) : null)),
      carried: { turn, calls: outcomes.map(({ carried }) => carried) },
    };
  },

  async answer({ gate }, { principal, carried, answers, reason, resume }) {
    const { turn, calls } = carriedState.parse(carried);
    const accepted: (boolean | null)[] = [];
    for (const [position, { prompt }] of calls.entries()) {
      const answer = answers[position];
      const sent =
        prompt &&
        answer &&
        gate.human.respond({
          ...prompt,
          by: unchecked(principal),
          response: answer.value,
          reason: answer.value === "negative" ? reason : undefined,
        });
      accepted.push((await sent?.catch(() => undefined))?.ok ?? null);
    }
    const dispatch = (call: Call) => gate.agent.dispatch(agentCall(principal, turn, call)).catch(asResult);
    if (!resume) return { accepted, toAgent: [] };
    const results = await Promise.all(calls.map(dispatch));
    return { accepted, toAgent: results, statuses: results.map(({ status }) => statuses[status]) };
  },
};

function agentCall(principal: Principal | null, turn: number, { id, tool, args }: Call): AgentCall {
  return { principal: unchecked(principal), key: `${turn}/${id}`, tool, args };
}

/** An adapter adds no check of its own, so "nobody" must reach the gate although its types forbid that. */
function unchecked(principal: Principal | null): Principal {
  return principal as Principal;
}

function asResult(error: unknown): { readonly status: "error"; readonly message: string } {
  return { status: "error", message: messageOf(error) };
}
