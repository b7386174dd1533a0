import { z } from "zod";
import { closedToExtensions } from "../../extensions/reentry.ts";
import { required } from "../../extensions/required.ts";
import { principal } from "../../protocol/values.ts";
import type { Person } from "../lifecycle/indexes.ts";
import type { Prompt } from "../presentation/prompt.ts";
import type { ToolListing } from "../tools/registry.ts";
import { type Answer, type AnswerResult, respond, withdraw } from "./answers.ts";
import { dispatch } from "./dispatch.ts";
import { type History, history } from "./history.ts";
import { Host } from "./host.ts";
import type { AgentCall } from "./identify.ts";
import type { GateOptions, Schemas } from "./options.ts";
import { pending, promptFor } from "./prompts.ts";
import { Quota } from "./quota.ts";
import type { CheckResult, DispatchResult } from "./results.ts";
import { type Pruned, prune } from "./upkeep.ts";

/** For the code that serves the model. Nothing here approves, and nothing that it returns can. */
export interface AgentSide<Context = unknown> {
  /** The tools, as a model is told of them. */
  readonly tools: readonly ToolListing[];
  /** Takes a call as far as it can go. It can be repeated: it asks once, runs once, and then reports the outcome. */
  dispatch(call: AgentCall<Context>): Promise<DispatchResult>;
  /** `dispatch` without the run, for a framework's approval hook. */
  check(call: AgentCall<Context>): Promise<CheckResult>;
}

/** For the code that serves people. Each `by` must come from the application's own login. */
export interface HumanSide {
  /** The open questions that this person is to answer, the earliest deadline first. */
  pending(approver: Person): Promise<Prompt[]>;
  /** The open question of exactly this call, to be shown to its `approver` alone. It never proposes the call. */
  prompt(call: AgentCall): Promise<Prompt | undefined>;
  /** Records an answer. A repeat returns what is on record, and a no after a yes withdraws the call if it has not run. */
  respond(answer: Answer): Promise<AnswerResult>;
  /** Takes a call back, even after a yes, as its caller or its approver. */
  withdraw(request: { readonly id: string; readonly by: Person }): Promise<AnswerResult>;
  /** What happened to a call, for its caller or its approver, until it is pruned. */
  history(request: { readonly id: string; readonly by: Person }): Promise<History | undefined>;
}

/** For the application itself, on its own authority. */
export interface HostSide {
  /** Takes any call back. */
  withdraw(id: string): Promise<AnswerResult>;
  /** What happened to any call, until it is pruned. */
  history(id: string): Promise<History | undefined>;
  /**
   * Ends the calls whose time is up, and drops the arguments and values of those that finished more than `olderThan`
   * seconds ago (a week by default). Each keeps its end for good, so it never runs again.
   */
  prune(options?: { readonly olderThan?: number }): Promise<Pruned>;
}

/** A gate. Its methods reject with a `StoreError` if the store fails or holds a damaged record. */
export interface Gate<Context = unknown> {
  readonly agent: AgentSide<Context>;
  readonly human: HumanSide;
  readonly host: HostSide;
}

const person = principal.pick({ tenant: true, subject: true });
const pruning = z.strictObject({
  olderThan: z
    .int()
    .nonnegative()
    .default(7 * 24 * 60 * 60),
});

/**
 * Makes a gate: tools that run only as policy and people allow, and at most once.
 *
 * @throws TypeError if the secret is missing or short, or another option is unfit.
 * @example
 * const gate = createGate({
 *   host: "billing",
 *   secret: process.env.COUNTERSIGN_SECRET,
 *   store: sqliteStore("approvals.db"),
 *   tools: { payInvoice },
 *   risk: { payInvoice: "confirm" },
 * });
 */
export function createGate<Of extends Schemas, Context = unknown>(options: GateOptions<Of, Context>): Gate<Context> {
  // The types that tie each tool to its schema and context have done their work: from here on, the schemas check.
  const host = new Host(options as unknown as GateOptions);
  const quota = new Quota(host);
  const who = (by: Person): Person => required("by", person, by);

  return Object.freeze({
    agent: Object.freeze<AgentSide<Context>>({
      tools: Array.from(host.tools.values(), ({ listing }) => listing),
      // Only a call that may not run is ever `ready`.
      dispatch: closedToExtensions((call) => dispatch(host, quota, call, true) as Promise<DispatchResult>),
      check: closedToExtensions((call) => dispatch(host, quota, call, false)),
    }),
    human: Object.freeze<HumanSide>({
      pending: closedToExtensions(async (approver) => pending(host, who(approver))),
      prompt: closedToExtensions((call) => promptFor(host, call)),
      respond: closedToExtensions(async ({ id, digest, by, response }) =>
        respond(host, { id, digest, by: who(by), response }),
      ),
      withdraw: closedToExtensions(async ({ id, by }) => withdraw(host, id, who(by))),
      history: closedToExtensions(async ({ id, by }) => history(host, id, who(by))),
    }),
    host: Object.freeze<HostSide>({
      withdraw: closedToExtensions((id) => withdraw(host, id, "host")),
      history: closedToExtensions((id) => history(host, id, "host")),
      prune: closedToExtensions(async (given = {}) => prune(host, required("prune", pruning, given).olderThan)),
    }),
  });
}
