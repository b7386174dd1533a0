/** The fixed tools of the `lifecycle` and `encoding` profiles. spec/lifecycle-profile.md is their normative text. */
import { z } from "zod";
import { type Capability, verdict } from "./values.ts";

const onInvoices = { schema: "freedom-capability/v1", resource_type: "invoice", ifc_label: "INTERNAL" } as const;

/** Each tool's arguments and its one capability. Its one resource is `invoice/` followed by the `invoice` argument. */
export const lifecycleTools = {
  pay_invoice: {
    schema: z.strictObject({ invoice: z.string(), cents: z.int() }),
    capability: { ...onInvoices, kind: "WRITE", risk: "High" } satisfies Capability,
  },
  read_invoice: {
    schema: z.strictObject({ invoice: z.string(), format: z.string().default("text") }),
    capability: { ...onInvoices, kind: "READ", risk: "Low" } satisfies Capability,
  },
} as const;

/** The name of a fixed tool. */
export type ToolName = keyof typeof lifecycleTools;

/** What a deploy can change about a tool. */
export const toolSetting = z.object({
  version: z.string().describe("The registry snapshot is the tool's name, an @ and this."),
  verdict: verdict.describe("What policy says of every call of the tool."),
  approver: z.string().nullable().describe("Whom policy names as approver; null for the calling subject."),
  approvers: z
    .array(z.string())
    .optional()
    .describe("Only in `quorum` and `signed`: whom policy names in place of `approver`."),
  quorum: z.int().optional().describe("With `approvers`: how many of them must say yes."),
  signed: z.literal(true).optional().describe("Only in `signed`: each yes must be signed."),
});

/** What a deploy can change about a tool. */
export type ToolSetting = z.infer<typeof toolSetting>;

/** How the tools stand after `reset`. */
export const initialSettings: Readonly<Record<ToolName, ToolSetting>> = {
  pay_invoice: { version: "1", verdict: "confirm", approver: null },
  read_invoice: { version: "1", verdict: "allow", approver: null },
};
