/** The world of the stories and the explorer, with times in seconds as a real Host would set them. */
import { payment } from "../../../models/fixtures.ts";
import { scope } from "../../../models/tools.ts";
import type { World } from "../../../models/world.ts";
import { choices } from "../../../models/worlds.ts";
import { initialSettings } from "../../protocol/lifecycle-tools.ts";

const terms = {
  authorizationId: ["authorization-1"],
  replayId: ["replay-1"],
  generation: [1],
  expiresAt: [900],
  maxLifetime: [300],
};
const { pay_invoice } = initialSettings;

/** Where each worker stands in the office's list. */
export const cast = { payment: 0, twin: 1, fraud: 2, foreign: 3, reading: 4 } as const;

/** Alice's payment on two workers, a payment that she would never approve, another Host, and a harmless call. */
export const office: World = {
  name: "office",
  summary: "Alice's agent pays invoice 1042.",
  workers: [
    { name: "a", call: payment },
    { name: "b", call: payment },
    { name: "c", call: { ...payment, key: "turn-2", arguments: '{"cents":9900000,"invoice":"6666"}' } },
    { name: "d", call: { ...payment, host: "shipping" } },
    { name: "e", call: { ...payment, key: "turn-3", tool: "read_invoice", arguments: '{"invoice":"1042"}' } },
  ],
  times: [0, 120, 600, 900],
  clock: "unsteady",
  deployments: [
    initialSettings,
    { ...initialSettings, pay_invoice: { ...pay_invoice, version: "2" } },
    { ...initialSettings, pay_invoice: { ...pay_invoice, verdict: "deny" } },
    { ...initialSettings, pay_invoice: { ...pay_invoice, approver: "bob" } },
  ],
  forks: true,
  forgeries: true,
  choices: {
    ...choices,
    propose: { escalation: ["confirm", "deny"] },
    freeze: { ...terms, windowStart: [0], windowEnd: [900] },
    challenge: { challengeId: ["challenge-1"], expiresAt: [600] },
    authorizeDirect: terms,
    validate: { scope: [scope("pay_invoice", "invoice/1042+invoice/6666")] },
    consume: { escalation: ["confirm", "deny"] },
    settle: { outcome: ["failed", "unknown"] },
    invalidate: { escalation: ["confirm", "deny"] },
  },
};
