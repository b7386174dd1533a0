import { z } from "zod";
import { closedToExtensions } from "../../extensions/reentry.ts";
import { required } from "../../extensions/required.ts";
import { Untold, untoldMember } from "../background/untold.ts";
import { editCall, editShape } from "../edits/edit.ts";
import { grantsOf, revoke } from "../grants/grants.ts";
import type { Person } from "../lifecycle/indexes.ts";
import { exportReceipts, period, publicKeys, receiptFor } from "../receipts/receipts.ts";
import { answer, person, respond, withdraw, withdrawal } from "./answers.ts";
import { askedCall, askedCalls, askedFilter } from "./asked.ts";
import { callFilter, findCall, listCalls } from "./calls.ts";
import { dispatch, resume } from "./dispatch.ts";
import { history } from "./history.ts";
import { Host } from "./host.ts";
import type { GateOptions, Schemas } from "./options.ts";
import { paging } from "./pages.ts";
import { pending, promptFor } from "./prompts.ts";
import { prune } from "./prune.ts";
import { resolution, resolve } from "./resolve.ts";
import type { DispatchResult } from "./results.ts";
import type { AgentSide, Gate, HostSide, HumanSide } from "./sides.ts";

const resuming = z.strictObject({ context: z.unknown().optional(), signal: z.instanceof(AbortSignal).optional() });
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
export function createGate<Of extends Schemas, Context = unknown>(
  options: GateOptions<Of, Context>,
): Gate<Context, Of> {
  // The types that tie each tool to its schema and context have done their work: from here on, the schemas check.
  const host = new Host(options as unknown as GateOptions);
  const who = (by: Person): Person => required("by", person, by);
  // Only a call that may not run is ever `ready`.
  const ran = (result: Promise<unknown>): Promise<DispatchResult> => result as Promise<DispatchResult>;

  return Object.freeze({
    agent: Object.freeze<AgentSide<Context, Of>>({
      tools: Array.from(host.tools.values(), ({ listing }) => listing),
      dispatch: closedToExtensions((call) => ran(dispatch(host, call, true))),
      check: closedToExtensions((call) => dispatch(host, call, false)),
      find: closedToExtensions((call) => findCall(host, call)),
      ...{ [untoldMember]: new Untold(host) },
    }),
    human: Object.freeze<HumanSide<Context>>({
      pending: closedToExtensions(async (by, page = {}) => pending(host, who(by), required("pending", paging, page))),
      prompt: closedToExtensions((call) => promptFor(host, call)),
      respond: closedToExtensions(async (given) => respond(host, required("respond", answer, given))),
      edit: closedToExtensions(async (given) => editCall(host, required("edit", editShape, given))),
      withdraw: closedToExtensions(async (given) => {
        const { id, by, reason } = required("withdraw", withdrawal, given);
        return withdraw(host, id, by, reason);
      }),
      calls: closedToExtensions(async (by, filter) =>
        askedCalls(host, who(by), required("calls", askedFilter, filter)),
      ),
      call: closedToExtensions(async ({ id, by }) => askedCall(host, id, who(by))),
      history: closedToExtensions(async ({ id, by }) => history(host, id, who(by))),
      grants: closedToExtensions(async (by) => grantsOf(host, who(by))),
      revoke: closedToExtensions(async ({ id, by }) => revoke(host, id, who(by))),
    }),
    host: Object.freeze<HostSide<Context>>({
      resume: closedToExtensions(async (id, given = {}) => {
        const { context, signal } = required("resume", resuming, given);
        return ran(resume({ host, mayRun: true, context, signal }, id));
      }),
      calls: closedToExtensions(async (filter = {}) => listCalls(host, required("calls", callFilter, filter))),
      resolve: closedToExtensions(async (id, given) => resolve(host, id, required("resolve", resolution, given))),
      withdraw: closedToExtensions((id) => withdraw(host, id, "host")),
      history: closedToExtensions((id) => history(host, id, "host")),
      revoke: closedToExtensions((id) => revoke(host, id, "host")),
      receipt: closedToExtensions((id) => receiptFor(host, id)),
      receipts: (given = {}) => exportReceipts(host, required("receipts", period, given)),
      keys: () => publicKeys(host),
      prune: closedToExtensions(async (given = {}) => prune(host, required("prune", pruning, given).olderThan)),
    }),
  });
}
