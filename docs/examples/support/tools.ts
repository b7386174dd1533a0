// The tools of a support agent. Nothing here leaves the working folder: a journal stands in for the outside world.
import { hash } from "node:crypto";
import { appendFile, readFile, writeFile } from "node:fs/promises";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { defineTool, secret } from "countersign-protocol";
import * as v from "valibot";
import { z } from "zod";

async function record(tool: string, args: unknown): Promise<string> {
  await appendFile("journal.jsonl", `${JSON.stringify({ tool, args })}\n`);
  return "done";
}

const orders = new Map([["A-1042", { customer: "Zoë Martin", paid: "€89.00 on 2030-01-12" }]]);

// #region refund
export const refund = defineTool({
  title: "Refund an order",
  description: "Refunds an order, in part or in full. Check the order's total first.",
  schema: z.object({
    order: z.string().meta({ title: "Order" }),
    cents: z.int().positive().meta({ title: "Amount", description: "In cents" }),
    payOn: z.date().meta({ title: "Pay on" }),
    pin: secret(z.string()).meta({ title: "Till PIN" }),
  }),
  details: ({ order }) => [
    { label: "Customer", value: orders.get(order)?.customer ?? null },
    { label: "Paid", value: orders.get(order)?.paid ?? null },
  ],
  run: ({ order, cents, payOn }) => record("refund", { order, cents, weekday: payOn.getUTCDay() }),
});
// #endregion

export const sendEmail = defineTool({
  title: "Send an email",
  description: "Sends a plain-text email from the support address.",
  schema: toStandardJsonSchema(
    v.object({
      to: v.pipe(v.string(), v.title("To")),
      subject: v.pipe(v.string(), v.title("Subject")),
      body: v.pipe(v.string(), v.title("Body")),
    }),
  ),
  run: (email) => record("sendEmail", email),
});

export const runSql = defineTool({
  title: "Run SQL on the orders database",
  description: "Runs one SQL statement. Pass values as parameters.",
  schema: type({
    sql: type("string").configure({ title: "Statement" }),
    "params?": type("(string | number)[]").configure({ title: "Parameters" }, "self"),
  }),
  capabilities: [{ kind: "WRITE", resource_type: "database", ifc_label: "INTERNAL", risk: "High" }],
  run: (query) => record("runSql", query),
});

export const runCommand = defineTool({
  title: "Run a shell command",
  description: "Runs a command with /bin/sh, and returns its output.",
  schema: {
    type: "object",
    properties: { command: { type: "string", title: "Command" }, cwd: { type: "string", title: "Folder" } },
    required: ["command"],
    additionalProperties: false,
  },
  run: (command) => record("runCommand", command),
});

export const editFile = defineTool({
  title: "Edit a file",
  description: "Replaces the first occurrence of a text in a settings file.",
  schema: z.object({
    path: z.enum(["limits.ts", "replies.ts"]).meta({ title: "File" }),
    find: z.string().min(1).meta({ title: "Find" }),
    replace: z.string().meta({ title: "Replace with" }),
  }),
  async details({ path, find, replace }) {
    const before = await readFile(path, "utf8");
    return [{ label: "Change", before, after: before.replace(find, () => replace) }];
  },
  // If the file changes after the person has seen the diff, the yes is void.
  resourceVersion: async ({ path }) => hash("sha256", await readFile(path)),
  async run({ path, find, replace }) {
    const before = await readFile(path, "utf8");
    await writeFile(
      path,
      before.replace(find, () => replace),
    );
    return "edited";
  },
});

export const updateTicket = defineTool({
  title: "Update a ticket",
  description: "Escalates or closes a ticket.",
  schema: z.object({
    ticket: z.int().meta({ title: "Ticket" }),
    change: z
      .discriminatedUnion("action", [
        z.object({
          action: z.literal("escalate").meta({ title: "Action" }),
          team: z.enum(["billing", "legal"]).meta({ title: "Team" }),
          tags: z.array(z.string()).meta({ title: "Tags" }),
        }),
        z.object({
          action: z.literal("close").meta({ title: "Action" }),
          resolution: z.string().meta({ title: "Resolution" }),
        }),
      ])
      .meta({ title: "Change" }),
  }),
  resources: ({ ticket }) => [`ticket/${ticket}`],
  run: (update) => record("updateTicket", update),
});

const onePixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

export const screenshot = defineTool({
  title: "Take a picture of a customer's screen",
  description: "Returns a PNG of the screen that a customer is sharing.",
  schema: z.object({ session: z.string().meta({ title: "Shared screen" }) }),
  annotations: { readOnlyHint: true },
  run: () => ({ content: [{ type: "image", data: onePixel, mimeType: "image/png" }] }),
});
