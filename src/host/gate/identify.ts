import { z } from "zod";
import { required } from "../../extensions/required.ts";
import { Call } from "../../kernel/index.ts";
import { accept, type Result, refuse } from "../../protocol/refusals.ts";
import { principal } from "../../protocol/values.ts";
import { readArguments } from "../intake.ts";
import type { Host } from "./host.ts";
import type { NewCall } from "./request.ts";

/** A call from an agent. With the same principal, key, tool and arguments it is the same call, and runs once. */
export interface AgentCall<Context = unknown> {
  /** On whose behalf the agent calls, from the application's own login. */
  readonly principal: z.input<typeof principal>;
  /** Where the call stands in its conversation, such as `turn-3/call-0`. The runtime supplies it, never the model. */
  readonly key: string;
  readonly tool: string;
  /** JSON text as the model wrote it, which is best, or a value that a framework has parsed. */
  readonly args: unknown;
  /** Handed to the risk function and the tool. It is neither bound nor stored. */
  readonly context?: Context;
  /**
   * Before the tool starts, an abort makes `dispatch` reject and leaves the call as it is. After that, it goes to the
   * tool.
   */
  readonly signal?: AbortSignal | undefined;
  /** If `dispatch` finds that the call must wait for a yes, it leaves the call to a background worker. */
  readonly background?: boolean | undefined;
}

/** How the key of an edit begins. No other call may have such a key. */
export const editKeyPrefix = "countersign/edit/";

const fromTheRuntime = z.object({
  principal,
  key: z
    .string()
    .min(1)
    .refine((key) => !key.startsWith(editKeyPrefix), "this is the key of an edit: finish it with gate.host.resume(id)"),
  background: z.boolean().optional(),
});

/**
 * Fixes a call's identity, or refuses what the model wrote.
 *
 * @throws TypeError if the principal or the key is missing: those are the application's to supply.
 */
export function identify(host: Host, given: AgentCall): Result<NewCall> {
  const { principal, key } = required("call", fromTheRuntime, given);
  const { tool } = given;
  if (typeof tool !== "string" || !tool.isWellFormed()) return refuse("unknown_tool");
  const sent = readArguments(given.args);
  if (!sent.ok) return host.tools.has(tool) ? sent : refuse("unknown_tool");
  const call = new Call({ host: host.name, principal, key, tool, arguments: sent.value.canonical.digest });
  return accept({ call, sent: sent.value });
}
