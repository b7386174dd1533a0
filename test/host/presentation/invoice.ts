import { z } from "zod";
import { fieldsOf } from "../../../src/host/presentation/fields.ts";
import type { Prompt } from "../../../src/host/presentation/prompt.ts";
import { readSchema } from "../../../src/host/tools/schema.ts";
import { secret } from "../../../src/host/tools/secret.ts";

const { gives: schema } = readSchema(
  "schema",
  z.looseObject({
    invoice: z.string().meta({ title: "Invoice" }),
    lines: z.array(z.object({ cents: z.int() })),
    pin: secret(z.string()).meta({ title: "PIN" }),
  }),
);

/** A prompt to pay an invoice, with any arguments. */
export function invoicePrompt(args = { invoice: "1042", lines: [{ cents: 125000 }], pin: "hunter2" }): Prompt {
  return {
    id: "call",
    digest: "digest",
    title: "Pay an invoice",
    tool: "payInvoice",
    principal: { subject: "alice", tenant: "acme", session: "chat-7", delegation: null },
    approver: "bob",
    scope: {
      capabilities: [
        {
          schema: "freedom-capability/v1",
          kind: "WRITE",
          resource_type: "ledger",
          ifc_label: "INTERNAL",
          risk: "High",
        },
      ],
      resources: ["invoice/1042"],
    },
    fields: fieldsOf(schema, args),
    warnings: [{ extension: "manipulation", text: "The agent claims urgency." }],
    expiresAt: 1700000600,
  };
}
