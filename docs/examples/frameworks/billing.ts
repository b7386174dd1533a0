// The gate that the MCP and OpenAI Agents examples share.
import { createGate, defineTool } from "countersign-protocol";
import { sqliteStore } from "countersign-protocol/stores/sqlite";
import { z } from "zod";

const payInvoice = defineTool({
  description: "Pay an invoice",
  schema: z.object({ invoice: z.string(), cents: z.int() }),
  run({ invoice, cents }) {
    console.log(`PAYING ${cents} cents`);
    return `paid invoice ${invoice}`;
  },
});

export const gate = createGate({
  host: "billing",
  secret: process.env.COUNTERSIGN_SECRET,
  store: sqliteStore("approvals.db"),
  tools: { payInvoice },
  risk: { payInvoice: "confirm" },
});
