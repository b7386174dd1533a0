/** The people, calls and terms that the worlds, the conformance cases and the docs all start from. */

import { initialSettings, type ToolName, type ToolSetting } from "../src/protocol/lifecycle-tools.ts";
import type { TermsByStep } from "./honest.ts";
import type { Values } from "./language/evaluate.ts";
import type { Deployment } from "./tools.ts";
import type { Of } from "./values.ts";

/** The caller, who is also the approver unless policy names another. */
export const alice: Of<"Principal"> = {
  kind: "Principal",
  tenant: "acme",
  subject: "alice",
  session: "chat-1",
  delegation: "assistant",
};

/** For each field of a principal, a value that is not Alice's. */
export const others = { tenant: "globex", subject: "bob", session: "chat-2", delegation: "scheduler" } as const;

/** Alice's agent pays invoice 1042, which needs her yes. */
export const payment: Of<"Call"> = {
  kind: "Call",
  host: "billing",
  principal: alice,
  key: "turn-1",
  tool: "pay_invoice",
  arguments: '{"cents":125000,"invoice":"1042"}',
};

/** Alice's agent reads that invoice, which needs no yes. */
export const reading: Of<"Call"> = { ...payment, tool: "read_invoice", arguments: '{"invoice":"1042"}' };

/** Three approvers, none of whom is the caller. */
export const team: readonly string[] = ["bob", "carol", "dan"];

/** The name of a second Host. */
export const otherHost = "shipping";

/** A call, made by a principal that differs in some fields. */
export function calledBy(call: Of<"Call">, change: Values): Of<"Call"> {
  return { ...call, principal: { ...call.principal, ...change } };
}

/** The first deployment, with one tool changed. */
export function deploying(tool: ToolName, change: Partial<ToolSetting>): Deployment {
  return { ...initialSettings, [tool]: { ...initialSettings[tool], ...change } };
}

/** The times that a Host chooses, in seconds. Its issue window opens at second 0. */
export interface HostTimes {
  /** Of the Challenge. */
  readonly deadline: number;
  readonly windowEnd: number;
  /** Of the Authorization. */
  readonly expiresAt: number;
  readonly maxLifetime: number;
}

/** All that a Host is free to choose, given its times. */
export function hostTerms({ deadline, windowEnd, expiresAt, maxLifetime }: HostTimes): TermsByStep {
  const identity = { authorizationId: "authorization-1", replayId: "replay-1", generation: 1 };
  const authorization = { ...identity, expiresAt, maxLifetime };
  return {
    freeze: { ...authorization, windowStart: 0, windowEnd },
    challenge: { challengeId: "challenge-1", expiresAt: deadline },
    authorizeDirect: authorization,
  };
}
