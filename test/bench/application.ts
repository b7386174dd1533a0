import { createGate, defineTool, type Store } from "countersign-protocol";
import { memoryStore } from "countersign-protocol/stores/memory";
import { z } from "zod";

export const principal = { tenant: "acme", subject: "alice", session: "chat-1" };
export const start = 1_700_000_000;

/** About 550 bytes. */
export const small = { invoice: "1042", cents: 125_000, memo: "Consulting, March to May. ".repeat(19).trim() };

const tool = defineTool({
  description: "Pay an invoice",
  schema: z.object({
    invoice: z.string(),
    cents: z.int(),
    currency: z.string().default("EUR"),
    memo: z.string(),
    lines: z.array(z.object({ sku: z.string(), cents: z.int(), note: z.string() })).optional(),
    more: z.unknown().optional(),
  }),
  run: async ({ invoice }) => ({ receipt: invoice }),
});

/** A gate on which `pay` needs confirmation and `read` does not, with a clock that moves only when told. */
export function application(store: Store = memoryStore(), { risk = "confirm", grant = undefined } = {}) {
  const clock = { now: start };
  const gate = createGate({
    host: "billing",
    secret: crypto.randomUUID(),
    store,
    tools: { pay: { grant, ...tool }, read: tool },
    risk: { pay: risk, read: "allow" },
    timeout: 60,
    clock: () => clock.now,
  });
  let keys = 0;
  const callOf = (tool: string, args: unknown = small, subject = principal.subject) => ({
    principal: { ...principal, subject },
    key: `call-${keys++}`,
    tool,
    args,
  });
  async function succeed(call) {
    const result = await gate.agent.dispatch(call);
    if (result.status !== "succeeded") throw new Error(`expected the call to succeed, got: ${result.message}`);
  }
  return {
    ...gate,
    clock,
    callOf,
    succeed,
    allowed: () => succeed(callOf("read")),
    /** All from the first dispatch to the outcome, the prompt's fields included. Calls in flight have different callers. */
    async confirmed(args?: unknown) {
      const call = callOf("pay", args, `user-${keys}`);
      await gate.agent.dispatch(call);
      const [{ id, digest }] = await gate.human.pending(call.principal);
      await gate.human.respond({ id, digest, by: call.principal, response: "affirmative" });
      await succeed(call);
    },
  };
}
