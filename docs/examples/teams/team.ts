import { createGate, defineTool, renderText, ToolError } from "countersign-protocol";
import { memoryStore } from "countersign-protocol/stores/memory";
import { z } from "zod";

const day = 24 * 60 * 60;

// #region grantable
const payInvoice = defineTool({
  description: "Pay an invoice",
  schema: z.object({ payee: z.string(), cents: z.int().positive() }),
  // With no label, this call offers no grant.
  grant: { label: ({ payee, cents }) => (cents <= 10_000 ? `up to $100 to ${payee}` : undefined), uses: 5, ttl: day },
  run: pay,
});
// #endregion

function pay({ payee, cents }: { payee: string; cents: number }): string {
  if (payee === "Slow Ltd") throw new ToolError("the bank did not reply", { outcome: "unknown" });
  return `paid ${cents} cents to ${payee}`;
}

const gate = createGate({
  host: "billing",
  secret: process.env.COUNTERSIGN_SECRET,
  store: memoryStore(),
  tools: { payInvoice },
  // #region risk
  risk: {
    payInvoice: ({ args }) =>
      args.cents <= 100_000
        ? "confirm"
        : { verdict: "confirm", approvers: ["bob", "carol", "dan"], quorum: 2, ttl: 3 * day, yesTtl: day },
  },
  // #endregion
});

const alice = { tenant: "acme", subject: "alice", session: "chat-1" };
const bob = { tenant: "acme", subject: "bob" };
const carol = { tenant: "acme", subject: "carol" };

/** Dispatches a payment as Alice's agent, and gives the call and its prompt. */
async function ask(key: string, payee: string, cents: number) {
  const call = { principal: alice, key, tool: "payInvoice", args: { payee, cents } };
  await gate.agent.dispatch(call);
  const prompt = await gate.human.prompt(call);
  if (!prompt) throw new Error("expected a question");
  return { call, id: prompt.id, digest: prompt.digest };
}

{
  const { call, id, digest } = await ask("turn-1", "Initech", 500_000);
  console.log(await gate.human.respond({ id, digest, by: bob, response: "affirmative" })); // endorsed
  for (const prompt of await gate.human.pending(carol)) console.log(renderText(prompt)); // 1 more must
  console.log(await gate.human.respond({ id, digest, by: carol, response: "affirmative" })); // affirmed
  console.log(await gate.agent.dispatch(call)); // paid 500000 cents to Initech
}

{
  const { call, id, digest } = await ask("turn-2", "Initech", 90_000);
  // #region reason
  await gate.human.respond({ id, digest, by: alice, response: "negative", reason: "Wait for the credit note" });
  console.log((await gate.agent.dispatch(call)).message); // "alice" wrote: "Wait for the credit note"
  // #endregion
}

{
  const { call, id, digest } = await ask("turn-3", "Initech", 90_000);
  // #region edit
  const edited = await gate.human.edit({ id, digest, by: alice, args: { payee: "Initech", cents: 45_000 } });
  if (edited.ok === false) throw new Error(edited.message);
  await gate.human.respond({ id: edited.id, digest: edited.digest, by: alice, response: "affirmative" });
  console.log(await gate.agent.dispatch(call)); // paid 45000 cents to Initech
  // #endregion
}

{
  const { call, id, digest } = await ask("turn-4", "Courier Co", 2_500);
  // #region grant
  await gate.human.respond({ id, digest, by: alice, response: "affirmative", grant: true });
  const next = { ...call, key: "turn-5", args: { payee: "Courier Co", cents: 4_000 } };
  console.log(await gate.agent.dispatch(next)); // paid 4000 cents to Courier Co

  for (const grant of await gate.human.grants(alice)) {
    console.log(await gate.human.revoke({ id: grant.id, by: alice })); // revoked
  }
  // #endregion
}

{
  const { id, digest } = await ask("turn-6", "Slow Ltd", 20_000);
  await gate.human.respond({ id, digest, by: alice, response: "affirmative" });
  console.log(await gate.host.resume(id)); // the bank did not reply
  const { calls } = await gate.host.calls({ status: "unknown", tenant: "acme" });
  for (const { id } of calls) {
    console.log(await gate.host.resolve(id, { outcome: "failed", by: bob, note: "Not on the statement" })); // failed
  }
}
