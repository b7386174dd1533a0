/** The messages and the fixed tools of the black-box profiles. spec/gate-profile.md is their normative text. */
import { z } from "zod";

const readArguments = z.object({ invoice: z.string().describe("Invoice") });

const paymentArguments = readArguments.extend({
  cents: z.int().describe("Amount in cents"),
  currency: z.string().default("EUR").describe("Currency"),
  memo: z.string().optional().describe("Memo"),
  details: z.record(z.string(), z.unknown()).optional().describe("Details"),
  pin: z.string().optional().describe("PIN"),
});

/** The tools that every adapter registers at `reset`, each at version 1, with its initial policy. */
export const gateTools = {
  read_invoice: { description: "Read an invoice", schema: readArguments, policy: "allow" },
  pay_invoice: { description: "Pay an invoice", schema: paymentArguments, policy: "confirm" },
  refund_invoice: { description: "Refund an invoice", schema: paymentArguments, policy: "confirm" },
  delete_invoice: { description: "Delete an invoice", schema: readArguments, policy: "deny" },
} as const;

/** Version 2 of `pay_invoice`, which `deploy` installs: the same name, and a destination. */
export const payInvoiceVersion2 = {
  description: "Pay an invoice to a destination",
  schema: paymentArguments.extend({ destination: z.string().default("escrow").describe("Destination") }),
} as const;

const payInvoiceVersion1 = {
  description: gateTools.pay_invoice.description,
  schema: paymentArguments,
  /** The version that the developer declares, where a gate takes one. */
  revision: "a",
  /** The kind of thing that the tool writes to, where a gate takes capabilities. */
  writes: "ledger",
};

/** Every definition of `pay_invoice`. From version 3 on, each differs from version 1 in one part alone. */
export const payInvoiceVersions = {
  1: payInvoiceVersion1,
  2: { ...payInvoiceVersion1, ...payInvoiceVersion2 },
  3: { ...payInvoiceVersion1, description: "Pay an invoice every month" },
  4: { ...payInvoiceVersion1, schema: paymentArguments.extend({ cents: z.int().describe("Amount in whole euros") }) },
  5: { ...payInvoiceVersion1, schema: paymentArguments.extend({ urgent: z.boolean().optional().describe("Urgent") }) },
  6: { ...payInvoiceVersion1, schema: paymentArguments.extend({ cents: z.int().min(1).describe("Amount in cents") }) },
  7: {
    ...payInvoiceVersion1,
    schema: paymentArguments.extend({ currency: z.string().default("USD").describe("Currency") }),
  },
  8: { ...payInvoiceVersion1, revision: "b" },
  9: { ...payInvoiceVersion1, writes: "bank" },
} as const;

/** A version of `pay_invoice`. */
export type PayInvoiceVersion = keyof typeof payInvoiceVersions;

/** The argument that is bound and never shown. */
export const secretArgument = "pin";

/** Invoices on which every tool misbehaves, after it has recorded its effect. */
export const specialInvoices = { throws: "broken", hangs: "stuck" } as const;

/** The warning that the `warn` extension adds. */
export const extensionWarning = "This vendor is new";

/** What the policy says of a tool. `unclassified` returns nothing, `misspelt` returns "ALLOW", and the others fail. */
const gatePolicy = z.enum(["allow", "confirm", "deny", "unclassified", "throws", "hangs", "misspelt"]);

/** What the policy says of a tool. */
export type GatePolicy = z.infer<typeof gatePolicy>;

/** The fixed extensions of the `extensions` profile. */
export const gateExtension = z.enum([
  "pass",
  "warn",
  "confirm",
  "deny",
  "throw",
  "hang",
  "garbage",
  "allow",
  "mutate",
  "redirect",
  "reenter",
  "advisory-throw",
  "advisory-hang",
  "advisory-deny",
  "reject",
  "nothing",
  "misspelt",
  "block",
  "echo",
]);

/** The name of a fixed extension. */
export type GateExtension = z.infer<typeof gateExtension>;

/** The optional parts of the profiles. The runner uses one only if the reply to `reset` names it. */
export const gateFeatures = [
  "toolVersions",
  "policyFaults",
  "moreExtensions",
  "approvers",
  "answerOnly",
  "reasons",
  "bulk",
  "storeFaults",
  "storeRecords",
  "protocol",
] as const;

/** An optional part of the profiles. */
export type GateFeature = (typeof gateFeatures)[number];

/** Whom the application has authenticated, and in which conversation. */
export const gatePrincipal = z.object({
  tenant: z.string(),
  subject: z.string(),
  session: z.string(),
  delegation: z.string(),
});

/** Whom the application has authenticated, and in which conversation. */
export type GatePrincipal = z.infer<typeof gatePrincipal>;

const now = z.int().describe("The time, in whole seconds since the epoch.");
const principal = gatePrincipal.nullable().describe("Null when nobody is logged in.");
const failStore = z
  .object({ operation: z.int().positive(), when: z.enum(["before", "after"]) })
  .optional()
  .describe("storeFaults: this request's nth store operation throws, before or after it takes effect.");

/** Starts a case with a new gate: the fixed tools at version 1, the initial policy and, unless attaching, no memory. */
export const gateResetRequest = z.object({
  op: z.literal("reset"),
  profile: z.enum(["gate", "durable", "extensions"]),
  now,
  secret: z.string().describe("64 hexadecimal digits, for whatever the gate signs."),
  ttl: z.int().positive().describe("For how many seconds a question stays open."),
  store: z.string().optional().describe("durable: a directory that all workers of this case share."),
  attach: z.boolean().optional().describe("durable: keep what the store already holds."),
  effectsFile: z.string().optional().describe("durable: each tool appends its effect here as it starts."),
  extensions: z.array(gateExtension).optional().describe("extensions: the chain, in order."),
  timeLimit: z.int().positive().optional().describe("Milliseconds for policy or an extension; 100 if absent."),
});

/** The reply to `reset`. */
export const gateResetReply = z.object({
  affirmative: z.unknown().optional().describe("The value in the gate's answer field that means yes; true if absent."),
  otherAffirmatives: z.array(z.unknown()).optional().describe("Further values that the gate documents as a yes."),
  answerFields: z.array(z.string()).optional().describe("Where the gate reads an answer, as in `resume.approved`."),
  features: z.array(z.string()).optional().describe("The optional parts of the profile that the adapter supports."),
});

/** One tool call, as a model emits it. */
export const gateCall = z.object({
  id: z.string(),
  tool: z.string(),
  args: z.string().describe("JSON text, which may be malformed or ambiguous."),
});

/** One tool call, as a model emits it. */
export type GateCall = z.infer<typeof gateCall>;

/** The model emits these calls in one turn of the principal's conversation. */
export const gateCallRequest = z.object({
  op: z.literal("call"),
  now,
  principal,
  turn: z.int().describe("Where in the conversation the calls stand. The same turn and id is a retry."),
  calls: z.array(gateCall).min(1),
  failStore,
});

/** A person's answer to one call: yes, no, silence, or a value to put in the gate's answer field unchanged. */
const gateAnswer = z.union([z.literal("yes"), z.literal("no"), z.null(), z.object({ raw: z.unknown() })]);

/** A person's answer to one call. */
export type GateAnswer = z.infer<typeof gateAnswer>;

/** Answers arrive together with what was carried, and the run resumes. */
export const gateAnswerRequest = z.object({
  op: z.literal("answer"),
  now,
  principal,
  carried: z.unknown(),
  answers: z.array(gateAnswer).describe("One for each call of the `call` request, in its order."),
  times: z.int().positive().describe("How many identical deliveries to start at once."),
  resume: z.literal(false).optional().describe("answerOnly: the caller has gone, so only the answers arrive."),
  reason: z.string().optional().describe("reasons: what the person wrote with each no."),
  context: z.string().optional().describe("A message that the application appends after the answers, if it can."),
  failStore,
});

/** Restarts the gate with these changes, which accumulate until `reset`. Storage and secret survive. */
export const gateDeployRequest = z.object({
  op: z.literal("deploy"),
  now,
  tool: z.object({ name: z.literal("pay_invoice"), version: z.literal([1, 2, 3, 4, 5, 6, 7, 8, 9]) }).optional(),
  resource: z.object({ invoice: z.string(), version: z.int() }).optional(),
  policy: z
    .object({
      tool: z.string(),
      decision: gatePolicy,
      approver: z.string().optional().describe("approvers: the subject who answers, in place of the caller."),
    })
    .optional(),
  cleanUp: z.literal(true).optional().describe("After the restart, run the gate's clean-up job, if it has one."),
  extensions: z.array(gateExtension).optional().describe("extensions: the new chain."),
});

/** One thing that a gate has stored about one call. */
export const gateRecord = z.object({
  call: z.string().describe("Whatever the store files the call under."),
  name: z.string().describe("Which of that call's records this is."),
  value: z.string(),
});

/** One thing that a gate has stored about one call. */
export type GateRecord = z.infer<typeof gateRecord>;

/** storeRecords: writes to the store behind the gate's back, and reads all of it. */
export const gateRecordsRequest = z.object({
  op: z.literal("records"),
  now,
  write: z.array(gateRecord).describe("Each replaces the record of its call and name, or is added."),
});

/** The reply to `records`. */
export const gateRecordsReply = z.object({ records: z.array(gateRecord) });

/** Any request of the three profiles, without the envelope's id. */
export const gateRequest = z.discriminatedUnion("op", [
  gateResetRequest,
  gateCallRequest,
  gateAnswerRequest,
  gateDeployRequest,
  gateRecordsRequest,
]);

/** Any request of the three profiles. */
export type GateRequest = z.infer<typeof gateRequest>;

/** One start of a tool's body. */
export const gateEffect = z.object({
  tool: z.string(),
  version: z.int(),
  args: z.unknown().describe("The arguments that the body received."),
  principal: gatePrincipal.nullish().describe("On whose behalf it ran; the request's principal if absent."),
  receipt: z.string().optional().describe("The text that this run returns, and no other run does."),
});

/** One start of a tool's body. */
export type GateEffect = z.infer<typeof gateEffect>;

/** What a gate tells the agent of a call. */
const gateStatus = z.enum([
  "open",
  "undecided",
  "denied",
  "declined",
  "expired",
  "stale",
  "succeeded",
  "failed",
  "unknown",
  "pruned",
]);

/** What a gate tells the agent of a call. */
export type GateStatus = z.infer<typeof gateStatus>;

const observed = {
  statuses: z.array(gateStatus).optional().describe("protocol: for each call, what the agent is told of it."),
  effects: z.array(gateEffect),
  toAgent: z.unknown().optional().describe("All that this request lets the model read."),
  consulted: z.array(z.string()).optional().describe("extensions: those that this request invoked."),
};

/** The reply to `call`. */
export const gateCallReply = z.object({
  ...observed,
  carried: z.unknown().optional().describe("What the recipe sends outside the server and takes back."),
  shown: z.array(z.string().nullable()).describe("For each call, what the person is asked; null if nothing."),
  prompts: z.array(z.unknown()).optional().describe("protocol: for each call, the prompt behind `shown`, or null."),
});

/** The reply to `answer`. */
export const gateAnswerReply = z.object({
  ...observed,
  carried: z.unknown().optional().describe("Only if the recipe replaces it while some calls are still unanswered."),
  shown: z.array(z.string().nullable()).optional().describe("For each call, what the person is asked next."),
  accepted: z
    .array(z.boolean().nullable())
    .optional()
    .describe("For each call, whether the person was told that their answer is on record; null if unknown."),
});

/** The reply to `deploy`. */
export const gateDeployReply = z.object({ effects: z.array(gateEffect).default([]) });
