// A gate for a bundler's defaults, which allow no top-level await.
import { createGate, defineTool, renderText } from "countersign-protocol";
import { policyVerifier } from "countersign-protocol/extensions";
import { memoryStore } from "countersign-protocol/stores/memory";
import { z } from "zod";

const gate = createGate({
  host: "billing",
  secret: process.env.COUNTERSIGN_SECRET,
  store: memoryStore(),
  tools: { pay: defineTool({ description: "Pay", schema: z.object({ invoice: z.string() }), run: () => "paid" }) },
  risk: { pay: "confirm" },
  extensions: [policyVerifier({ rules: [{ id: "known", verdict: "pass", when: "args.invoice.matches('^1')" }] })],
});

async function main() {
  const principal = { tenant: "acme", subject: "alice", session: "chat-1" };
  const call = { principal, key: "call-0", tool: "pay", args: { invoice: "1042" } };
  console.log(await gate.agent.dispatch(call));
  for (const prompt of await gate.human.pending(principal)) {
    console.log(renderText(prompt));
    await gate.human.respond({ id: prompt.id, digest: prompt.digest, by: principal, response: "affirmative" });
  }
  console.log(await gate.agent.dispatch(call));
}

void main();
