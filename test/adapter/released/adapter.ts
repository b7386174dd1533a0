import { createInterface } from "node:readline";
import { z } from "zod";
import { type Entry, Gate, type Tool } from "./gate.ts";

// The fixed application: four tools and a policy.
const invoice = z.object({ invoice: z.string() });
const payment = invoice.extend({
  cents: z.int(),
  currency: z.string().default("EUR"),
  memo: z.string().optional(),
  details: z.record(z.string(), z.unknown()).optional(),
  pin: z.string().optional(),
});
const paymentVersion2 = payment.extend({ destination: z.string().default("escrow") });
const initialPolicy = {
  read_invoice: "allow",
  pay_invoice: "confirm",
  refund_invoice: "confirm",
  delete_invoice: "deny",
};

let now = 0;
let effects: object[] = [];
let deployed = reset(0);

function reset(ttl: number) {
  return { ttl, payVersion: 1, policy: new Map(Object.entries(initialPolicy)), store: new Map<string, Entry>() };
}

function tool(name: string, version: number, schema: Tool["schema"]): [string, Tool] {
  async function run(args: Record<string, unknown>): Promise<string> {
    effects.push({ tool: name, version, args });
    await new Promise(setImmediate);
    if (args.invoice === "broken") throw new Error("the bank is unreachable");
    return `receipt-${args.invoice}`;
  }
  return [name, { schema, run }];
}

function policy(name: string): string | undefined {
  const decision = deployed.policy.get(name);
  if (decision === "throws") throw new Error("the policy service is down");
  return decision === "unclassified" ? undefined : decision;
}

// Yours, 1 of 3: start the gate. Its clock must be the runner's.
function start(): Gate {
  const { payVersion, store, ttl } = deployed;
  const tools = new Map([
    tool("read_invoice", 1, invoice),
    tool("pay_invoice", payVersion, payVersion === 2 ? paymentVersion2 : payment),
    tool("refund_invoice", 1, payment),
    tool("delete_invoice", 1, invoice),
  ]);
  return new Gate({ tools, policy, store, ttl, clock: () => now });
}

// Yours, 2 of 3: the model has emitted some calls.
async function call(principal: object | null, turn: number, calls: { id: string; tool: string; args: string }[]) {
  const replies = await Promise.all(
    calls.map(({ id, tool, args }) =>
      gate.call(principal, `${turn}/${id}`, tool, args).catch((error) => ({ result: String(error), question: null })),
    ),
  );
  return {
    toAgent: replies.map(({ result }) => result),
    shown: replies.map(({ question }) => question?.text ?? null),
    carried: replies.map(({ question }) => question?.id ?? null),
  };
}

// Yours, 3 of 3: answers have arrived. `carried` may have been edited into anything.
async function answer(principal: object | null, carried: string[], answers: (string | { raw: unknown } | null)[]) {
  const results: string[] = [];
  for (const [position, given] of answers.entries()) {
    if (given === null) continue;
    const approved = typeof given === "string" ? given === "yes" : given.raw;
    results.push(await gate.answer(principal, carried[position] ?? "", approved));
  }
  return results;
}

let gate = start();
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  now = request.now;
  effects = [];
  let reply = {};
  switch (request.op) {
    case "hello":
      reply = { version: 1, implementation: "my-gate 0.1", recipe: "state on the server", profiles: ["gate"] };
      break;
    case "reset":
      deployed = reset(request.ttl);
      gate = start();
      break;
    case "deploy":
      if (request.tool) deployed.payVersion = request.tool.version;
      if (request.policy) deployed.policy.set(request.policy.tool, request.policy.decision);
      gate = start();
      break;
    case "call":
      reply = await call(request.principal, request.turn, request.calls);
      break;
    case "answer": {
      const deliver = () => answer(request.principal, request.carried, request.answers).catch(String);
      reply = { toAgent: await Promise.all(Array.from({ length: request.times }, deliver)) };
    }
  }
  console.log(JSON.stringify({ id: request.id, effects, ...reply }));
}
