// The application whose calls the fixtures hold. To change a tool here is a deploy, which would void them.
import { z } from "zod";
import { conflictQueue, nonInterference } from "../../../src/extensions/index.ts";
import { createGate, type Store, secret } from "../../../src/host/index.ts";
import { alice, start } from "../workers.ts";

export const fixtureSecret = "a secret for fixtures, and for nothing else";

export const carol = { tenant: "acme", subject: "carol" };

export function callOf(name: string, { tool = "pay", principal = alice, account = name } = {}) {
  return { principal, key: name, tool, args: { name, account, memo: 'Zoë\'s "€5"\n\\ 🧾', pin: "4711" } };
}

const schema = z.object({
  name: z.string(),
  account: z.string(),
  memo: z.string().meta({ title: "Memo" }),
  pin: secret(z.string()),
  lines: z.array(z.object({ cents: z.int() })).default([{ cents: 125_000 }]),
});

export function application(
  store: Store,
  { now = start, risk = "confirm", run = ({ name }) => ({ receipt: name }) } = {},
) {
  const tool = (description: string, kind: string, ifc_label: string) => ({
    description,
    schema,
    capabilities: [{ kind, ifc_label, resource_type: "ledger", risk: "High" }],
    resources: ({ account }) => [account],
    run,
  });
  return createGate({
    host: "billing",
    secret: fixtureSecret,
    store,
    tools: { pay: tool("Pay an invoice", "WRITE", "INTERNAL"), audit: tool("Audit an account", "READ", "SECRET") },
    risk: () => ({ verdict: risk, approver: carol.subject }),
    extensions: [conflictQueue(), nonInterference({ clearance: () => "SECRET" })],
    timeout: 0.05,
    clock: () => now,
    onEvent() {},
  });
}
