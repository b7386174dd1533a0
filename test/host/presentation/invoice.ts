import { z } from "zod";
import { details, wordingOf, writeLayout } from "../../../src/host/presentation/layout.ts";
import { readSchema } from "../../../src/host/tools/schema.ts";
import { secret } from "../../../src/host/tools/secret.ts";

const { gives: schema } = readSchema(
  "schema",
  z.looseObject({
    invoice: z.string().meta({ title: "Invoice" }),
    lines: z.array(z.object({ cents: z.int().describe("Before tax") })),
    pin: secret(z.string()).meta({ title: "PIN" }),
  }),
);

const question = {
  id: "call",
  digest: "digest",
  tool: "payInvoice",
  principal: { subject: "alice", tenant: "acme", session: "chat-7", delegation: null },
  approver: "bob",
  scope: {
    capabilities: [
      { schema: "freedom-capability/v1", kind: "WRITE", resource_type: "ledger", ifc_label: "INTERNAL", risk: "High" },
    ],
    resources: ["invoice/1042"],
  },
  warnings: [{ extension: "manipulation", text: "The agent claims urgency." }],
  expiresAt: 1700000600,
};

/** A prompt to pay an invoice, with any arguments, details and schema. */
export function invoicePrompt(
  args = { invoice: "1042", lines: [{ cents: 125000 }], pin: "hunter2" },
  lookedUp = [],
  outline = schema,
) {
  const content = { layout: writeLayout("Pay an invoice", outline), args, details: details.parse(lookedUp) };
  return { ...question, ...wordingOf(question, content) };
}
