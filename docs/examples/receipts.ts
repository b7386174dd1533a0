import { createWriteStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { createGate } from "countersign-protocol";
import { receiptVerifier } from "countersign-protocol/receipts";
import { memoryStore } from "countersign-protocol/stores/memory";
import { z } from "zod";

const payInvoice = {
  description: "Pay an invoice",
  schema: z.object({ invoice: z.string(), cents: z.int() }),
  run: () => "paid",
};
const gate = createGate({
  host: "billing",
  secret: process.env.COUNTERSIGN_SECRET,
  store: memoryStore(),
  tools: { payInvoice },
  risk: { payInvoice: "confirm" },
});

const principal = { tenant: "acme", subject: "alice", session: "chat-1" };
await gate.agent.dispatch({ principal, key: "turn-1", tool: "payInvoice", args: { invoice: "1042", cents: 125000 } });
for (const { id, digest } of await gate.human.pending(principal)) {
  await gate.human.respond({ id, digest, by: principal, response: "affirmative" });
  await gate.host.resume(id);
  const receipt = await gate.host.receipt(id);
  const verify = receiptVerifier({ keys: gate.host.keys() });
  if (receipt) console.log(verify(receipt).ok); // true
}

// #region export
const yesterday = Math.floor(Date.now() / 1000) - 24 * 60 * 60;
await pipeline(gate.host.receipts({ from: yesterday }), createWriteStream("receipts.jsonl"));
await writeFile("keys.json", JSON.stringify(gate.host.keys()));
// #endregion
