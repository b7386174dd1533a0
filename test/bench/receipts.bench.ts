// What verifying a receipt costs, beside the signature checks that it holds.
import { createPublicKey, hash, verify } from "node:crypto";
import { receiptVerifier } from "../../src/receipts/index.ts";
import { application, call } from "../host/gate/application.ts";
import { signingTeam } from "../receipts/team.ts";
import { compare, cpuTime } from "./measure.ts";

const bytes = (text: string) => Buffer.from(text, "base64url");

/** The Host's signature and each passkey's, on bytes and keys that are ready. */
function bareChecks(receipt: string, hostKey, passkeys) {
  const [head, payload, signature] = receipt.split(".");
  const keyOf = (key) => createPublicKey({ key, format: "jwk" });
  const checks = [[null, Buffer.from(`${head}.${payload}`), keyOf(hostKey), bytes(signature)]];
  for (const { signature: made } of JSON.parse(bytes(payload).toString()).yeses.filter((yes) => yes.signature)) {
    const signed = Buffer.concat([bytes(made.authenticatorData), hash("sha256", bytes(made.clientDataJSON), "buffer")]);
    checks.push([
      "sha256",
      signed,
      keyOf(passkeys.find(({ kid }) => kid === made.credentialId)),
      bytes(made.signature),
    ]);
  }
  return () => checks.every((check) => verify(...check));
}

const sizes = {
  "two fields": { to: "Initech", n: 5 },
  "a mail of 4 KB": { to: "Initech", more: "Dear customer, your invoice is attached.\n".repeat(100) },
  "500 rows": { to: "Initech", more: Array.from({ length: 500 }, (_, row) => ({ sku: `A-${row}`, count: row })) },
};

for (const [size, args] of Object.entries(sizes)) {
  const [app, team, sent] = [application(), signingTeam(), call({ args })];
  const { id } = await app.ask(sent);
  await app.approve(sent);
  await app.status(sent);
  const receipts = { "one yes": await app.host.receipt(id), "two signed yeses": await team.complete(sent) };
  const ours = receiptVerifier({ keys: app.host.keys(), approvers: { keys: team.keys } });
  for (const [yeses, receipt] of Object.entries(receipts)) {
    const bare = bareChecks(receipt, app.host.keys().keys[0], team.keys);
    if (!ours(receipt).ok || !bare()) throw new Error("expected a receipt that verifies");
    await compare(`Verify: ${size}, ${yeses} / its bare signature checks`, { atMost: 2 }, "µs", async () => [
      await cpuTime(() => ours(receipt)),
      await cpuTime(bare),
    ]);
  }
}
