import { type Extension, pass } from "countersign-protocol/extensions";
import { z } from "zod";
import { alice, billingGate, payment } from "./billing.ts";

// #region extension
const paying = z.object({ payee: z.string() });

/** Asks before a tenant's first payment to anyone. */
const newPayee: Extension = {
  name: "new-payee",

  async check({ tool, args, principal }, { memory }) {
    if (tool !== "payInvoice") return pass;
    const paid = await memory.entries(JSON.stringify([principal.tenant, paying.parse(args).payee]));
    return paid.length > 0 ? pass : { verdict: "confirm", warnings: ["This payee has never been paid."] };
  },

  // Not in `check`: a payment that is only proposed must not make its payee known.
  async beforeRun({ tool, args, principal }, { memory }) {
    if (tool !== "payInvoice") return pass;
    await memory.claim(JSON.stringify([principal.tenant, paying.parse(args).payee]), "approved", "");
    return pass;
  },
};
// #endregion

const gate = billingGate([newPayee]); // createGate({ ..., extensions: [newPayee] })
const first = payment(alice);
console.log((await gate.agent.dispatch(first)).status); // confirmation_required

for (const { id, digest, warnings } of await gate.human.pending(alice)) {
  console.log(warnings[0]?.text); // This payee has never been paid.
  await gate.human.respond({ id, digest, by: alice, response: "affirmative" });
}
console.log((await gate.agent.dispatch(first)).status); // succeeded
console.log((await gate.agent.dispatch(payment(alice, { invoice: "1043" }))).status); // succeeded
