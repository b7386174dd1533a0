// The tools that the examples in this folder share, and a gate on them.
import { createGate, defineTool, type Risk } from "countersign-protocol";
import type { Extension } from "countersign-protocol/extensions";
import { memoryStore } from "countersign-protocol/stores/memory";
import { z } from "zod";

const payInvoice = defineTool({
  description: "Pay an invoice",
  schema: z.object({ invoice: z.string(), payee: z.string(), cents: z.int(), memo: z.string().default("") }),
  capabilities: [{ kind: "WRITE", resource_type: "ledger", ifc_label: "INTERNAL", risk: "High" }],
  resources: ({ invoice }) => [`invoice/${invoice}`],
  run: ({ cents }) => `paid ${cents} cents`,
});

const readPayroll = defineTool({
  description: "Read the payroll",
  schema: z.object({}),
  capabilities: [{ kind: "READ", resource_type: "payroll", ifc_label: "SECRET", risk: "Low" }],
  run: () => ({ alice: 5200, bob: 4800 }),
});

export const alice = { tenant: "acme", subject: "alice", session: "chat-1" };
export const bob = { tenant: "acme", subject: "bob", session: "chat-2" };

/** `risk` is what policy says of a payment. */
export function billingGate(extensions: Extension[], risk: Risk = "allow") {
  return createGate({
    host: "billing",
    secret: crypto.randomUUID(),
    store: memoryStore(),
    tools: { payInvoice, readPayroll },
    risk: { payInvoice: risk, readPayroll: "allow" },
    extensions,
  });
}

/** A new call of `payInvoice`. */
export function payment(principal: typeof alice, changes = {}) {
  const args = { invoice: "1042", payee: "Initech", cents: 125000, ...changes };
  return { principal, key: crypto.randomUUID(), tool: "payInvoice", args };
}
